import json

import pytest

from tockwork.errors import from_json
from tockwork_cli.plans.files import PlanFile, variables
from tockwork_server.errors import Invalid
from tockwork_server.validation import check_plain

STEPS = [{"task": "queue.put", "args": {"name": "é", "limit": 1}}, {"task": "job.list"}]
YAML = "- task: queue.put\n  args: {name: é, limit: 1}\n\n# then\n- task: job.list\n"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return PlanFile(name)

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.json", json.dumps({"steps": STEPS}, indent=1)),
        ("p.JSON", "\ufeff" + json.dumps(STEPS, indent="\t").replace("\n", "\r\n")),
        ("p.jsonl", "\n\n".join(map(json.dumps, STEPS))),
        ("p", "\n".join(map(json.dumps, STEPS))),
        ("p.yaml", YAML),
        ("p", "\ufeff---\r\n" + YAML.replace("\n", "\r\n") + "---\r\n"),
        ("p.yml", json.dumps(STEPS)),
    ],
)
def test_each_spelling_gives_the_same_plan(read, name, text):
    assert read(name, text).plan == {"steps": STEPS}


def test_yaml_is_read_as_version_1_2(read):
    words = "no, on, 12:30, 2027-06-15, 010, 0x10, 1e3, ~, True, '1', !!str 2"
    text = f"task: x\nargs: {{a: [{words}], 3: 1_0}}"
    values = ["no", "on", "12:30", "2027-06-15", 10, 16, 1000.0, None, True, "1", "2"]
    assert read("p.yaml", text).plan["steps"][0]["args"] == {"a": values, "3": "1_0"}


def test_aliases_and_merges_are_taken(read):
    text = "- {task: x, args: &usual {a: 1, b: 2}}\n- {task: x, args: {b: 3, <<: *usual}}"
    assert read("p.yaml", text).plan["steps"][1]["args"] == {"a": 1, "b": 3}


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
TOWER = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(2000))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.json", '[{"task": "a"},\n{"task": "a",\n"t\\u0061sk": "b"}]',
         "3: Step 2: The key 'task' is repeated from line 2"),
        ("p.jsonl", '{"task": "a"}\n\n{"task": "a" "args"}', "3: Step 2: This is not JSON"),
        ("p.json", '{"steps": [{"task": "a",\n"args": {"n": NaN}}]}', "2: Step 1: NaN"),
        ("p.json", "[" * 100_000, "1: Step 1: The plan is nested"),
        ("p.json", "[" + "9" * 5000 + "]", "1: A number has too many digits"),
        ("p.json", "// a note\n[]", "1: .* JSON has no comments"),
        ("p.json", '[{"task": "a"},\n]', r"\d: .* comma"),
        ("p.json", " \n", "1: There is no plan here"),
        ("p.json", b'{\n"task": "\xe9"}', "2: This is not UTF-8"),
        ("p.json", b'\xef\xbb\xbf{\n"\xe9": 1}', "2: This is not UTF-8"),
        ("p.yaml", "steps:\n- task: a\n  args: {}\n  args: {}", "4: Step 1: The key 'args' is repeated"),
        ("p.yaml", "- task: a\n  args:\n    rule: */5 * * * *", "3: Step 1: .* Put quotes"),
        ("p.yaml", "- task: a\n  args: {id: ${steps.a.id}}", "2: Step 1: .* Put quotes"),
        ("p.yaml", "task: !!python/name:os.system", "1: Step 1: A plan takes no tag"),
        ("p.yaml", "a: &a [*a]", "1: .* names no anchor"),
        ("p.yaml", "a: .inf", "1: A number must be finite"),
        ("p.yaml", "a: b\n\0", "2: YAML does not take control"),
        ("p.yaml", "[" * 100_000, "1: Step 1: The plan is nested"),
        ("p.yaml", BOMB, "8: Aliases may add at most 8 MiB"),
        ("p.yaml", TOWER, r"\d+: The plan is nested"),
    ],
    ids=lambda value: str(value)[:20],
)  # fmt: skip
def test_an_unreadable_plan_is_refused_with_its_line(read, name, text, message):
    with pytest.raises(Invalid, match=f"^{name}:{message}"):
        read(name, text)


def test_a_field_of_a_step_is_placed_on_its_line(read):
    file = read("p.json", json.dumps({"steps": STEPS}, indent=1))
    assert file.place(1, "args.limit") == "p.json:7"
    assert file.place(1, "args.absent") == "p.json:5"
    assert read("p.yaml", YAML).place(2, "task") == "p.yaml:5"


def test_a_workflows_folder_is_read_beside_the_plan_with_its_text_protected(read, tmp_path):
    (tmp_path / "team/flow").mkdir(parents=True)
    (tmp_path / "team/flow/flow.cylc").write_text("script = echo ${a.b} ${HOME}\n")
    file = read("team/p.yaml", "task: workflow.put\nargs: {name: w, folder: flow}")
    source = "script = echo $${a.b} ${HOME}\n"
    assert file.plan["steps"][0]["args"] == {"name": "w", "source": source, "files": []}


def test_a_variable_takes_the_kind_of_its_default():
    settings = ["text=3", "number=1.50", "n=3", "version=1.10", 'list=["a" ]', "url=a=b", "nan=NaN"]
    assert variables(settings, {"text": "1", "number": 1}) == {
        **{"text": "3", "number": 1.5, "n": 3, "version": "1.10"},
        **{"list": ["a"], "url": "a=b", "nan": "NaN"},
    }


def test_a_nul_is_reported_with_its_file_and_line(read):
    file = read("p.yaml", YAML.replace("job.list", '"job\\0"'))
    with pytest.raises(Invalid) as refusal:
        check_plain({"plan": file.plan})
    assert file.with_lines(from_json(refusal.value.as_json())).message.startswith("p.yaml:5: ")
    for name, text in {"p.yaml": YAML + "\0", "p.json": '\n\n\n\n\n["\0"]'}.items():
        with pytest.raises(Invalid, match=f"{name}:6: "):
            read(name, text)
