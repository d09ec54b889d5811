"""tockwork.toml, and the job types that it declares."""

import json
import sys

import pytest

from tests.support.hubs import OPERATOR
from tests.support.job_types import declared_types
from tests.support.waiting import eventually
from tockwork_server import settings
from tockwork_server.errors import Forbidden, Invalid

SHOW = """
[job_types.show]
role = "operate"
argv = ["printf", "<%s>", "{value}", "--depth={depth}", "{{value}}", "${HOME}", "{}"]
args.properties = { value = {}, depth = { type = "integer", default = 1 } }
"""


async def test_a_value_is_one_argument_whatever_it_holds(start_hub, tmp_path):
    live = await start_hub(settings=SHOW)
    canary = tmp_path / "canary"
    texts = [
        "",
        "a  b",
        "*",
        "~",
        "'\"\\",
        "a\nb",
        "{depth}",
        "\\1",
        "é😀",
        f"$(touch {canary});`id`",
    ]
    for value in [*texts, 1.5, True, None, ["a", "b"]]:
        job = await live.run("show", {"value": value}, by=OPERATOR)
        shown = value if isinstance(value, str) else json.dumps(value)
        assert await live.log_of(job["id"]) == f"<{shown}><--depth=1><{{value}}><${{HOME}}><{{}}>"
    assert not canary.exists()


async def test_arguments_are_checked_when_the_job_is_stored(start_hub):
    live = await start_hub(settings=SHOW)
    for args, field, words in [
        ({}, "args.value", "is missing"),
        ({"value": 1, "dept": 2}, "args.dept", "Did you mean 'depth'"),
        ({"value": 1, "depth": "2"}, "args.depth", "whole number"),
    ]:
        with pytest.raises(Invalid, match=words) as refusal:
            await live.call("job.submit", command="show", args=args)
        assert refusal.value.field == field


@pytest.mark.parametrize(
    ("declared", "cause"), [('role = "admin"', "role"), ('args.required = ["n"]', "arguments")]
)
async def test_role_and_arguments_are_checked_again_at_the_start(live, tmp_path, declared, cause):
    job = await live.call("job.submit", command="late", retries=3, by=OPERATOR)
    assert "No node offers" in job["warnings"][0]
    live.configure(f'[job_types.late]\nargv = ["touch", "{tmp_path}/ran"]\n{declared}')
    job = await live.ended(job["id"])
    assert (job["state"], job["attempt"], (tmp_path / "ran").exists()) == ("failed", 1, False)
    assert (await live.call("job.why", id=job["id"]))["cause"] == cause
    with pytest.raises((Forbidden, Invalid)):
        await live.call("job.retry", id=job["id"], by=OPERATOR)


async def test_a_program_that_cannot_start_fails_its_job_in_words(start_hub):
    live = await start_hub(
        settings="""[job_types]
        absent.argv = ["no-such-program"]
        keyword.argv = ["exit", "0"]
        long.argv = ["true", "{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}"]"""
    )
    assert "'no-such-program' was not found" in (await live.run("absent"))["error"]
    assert (await live.run("keyword"))["exit_code"] == 127
    assert "too long" in (await live.run("long", {"x": "x" * 119_000}))["error"]


async def test_a_script_may_have_a_path_without_bash_on_it(live):
    job = await live.run("shell", {"script": "echo $PATH", "env": {"PATH": "/opt/tools"}})
    assert await live.log_of(job["id"]) == "/opt/tools\n"


async def test_a_process_gets_its_arguments_as_json_with_their_defaults(start_hub):
    program = [sys.executable, "-Sc", "import os; print(os.environ['TOCKWORK_ARGS'])"]
    declared = f"argv = {json.dumps(program)}\nargs.properties.n.default = 1"
    live = await start_hub(settings=f"[job_types.args]\n{declared}")
    assert json.loads(await live.log_of((await live.run("args"))["id"])) == {"n": 1}


@pytest.mark.logs_errors
async def test_a_bad_edit_leaves_the_last_good_settings_and_a_good_one_takes_effect(live):
    async def says():
        return await live.log_of((await live.run("say"))["id"])

    async def notices():
        return (await live.call("inbox.list"))["items"]

    live.configure('job_types.say.argv = ["echo", "one"]')
    assert await says() == "one\n"
    live.configure('job_types.say.argv = ["echo", "two"]\nnode.slot = 2')
    assert await says() == "one\n"
    assert "'node.slot'. Did you mean 'slots'?" in (await eventually(notices))[0]["message"]
    live.configure('job_types.say.argv = ["echo", "three"]')
    assert await says() == "three\n"


async def test_a_hub_does_not_start_on_bad_settings(start_hub):
    with pytest.raises(Invalid, match=r"tockwork\.toml: 'node\.slots' must be at least 0"):
        await start_hub(settings="node.slots = -1")


@pytest.mark.parametrize(
    ("text", "field", "words"),
    [
        ("[node", None, "not valid TOML"),
        ("[nodes]", "nodes", "Did you mean 'node'"),
        ("node.slots = '8'", "node.slots", "whole number"),
        ("node.kill_grace = nan", "node.kill_grace", "finite"),
        ("job_types = 1", "job_types", "an object"),
        ("job_types.a = {}", "job_types.a", "either argv or python"),
        ("job_types.a = {argv = ['x'], python = 'm:f'}", "job_types.a", "not both"),
        ("job_types.a.argv = 'ls -l'", "job_types.a.argv", "a list"),
        ("job_types.a.argv = ['{x}']", "job_types.a.argv", "choose the program"),
        ("job_types.a.python = 'm.f'", "job_types.a.python", "module:function"),
        ("job_types.shell.argv = ['x']", "job_types.shell", "built-in"),
        ("[job_types.a.b.c]\nargv = ['x']", "job_types.a", r'write \[job_types."a.b.c"\]'),
        (SHOW.replace("{depth}", "{dept}"), "job_types.show.argv", "Did you mean 'depth'"),
        (SHOW + "args.type = 'dict'", "job_types.show.args.type", "not valid JSON Schema"),
        (SHOW + "args.requird = []", "job_types.show.args.requird", "Did you mean 'required'"),
        (SHOW + "args.colour.type = 'string'", "job_types.show.args.colour", "under 'properties'"),
        (SHOW + "args.'$ref' = '#/nowhere'", "job_types.show.args", "not in it"),
        (SHOW + "args.'$ref' = 'other.json'", "job_types.show.args", "not in it"),
    ],
)
def test_a_fault_in_the_settings_names_its_key(text, field, words):
    with pytest.raises(Invalid, match=words) as refusal:
        declared_types(settings.parse(text)["job_types"])
    assert refusal.value.field == field


def test_a_misplaced_password_is_not_repeated():
    with pytest.raises(Invalid) as refusal:
        settings.parse('job_types.a.env = "PASSWORD=hunter2"')
    assert refusal.value.message == "'job_types.a.env' must be an object."


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "tockwork.toml"
    path.write_text(SHOW, encoding="utf-8-sig", newline="\r\n")
    assert settings.LiveSettings(path).read_if_changed() == settings.parse(SHOW)
    path.write_text(SHOW, encoding="utf-16")
    with pytest.raises(Invalid, match="Save it as UTF-8"):
        settings.LiveSettings(path).read_if_changed()


@pytest.mark.parametrize(
    ("rules", "role"),
    [
        *((rules, "admin") for rules in ({}, True, {"type": "string"}, {"pattern": "^[a-z]+$"})),
        *(({"type": kind}, "admin") for kind in ("array", "object", ["integer", "string"])),
        *(({"type": kind}, "operate") for kind in ("integer", "number", ["boolean", "null"])),
        ({"enum": ["a b", "c"]}, "operate"),
        ({"const": "a"}, "operate"),
    ],
)
def test_free_text_in_any_programs_argv_needs_an_admin_by_default(rules, role):
    args = {"properties": {"x": rules, "unused": {"type": "string"}}}
    entry = {"argv": ["tar", "-c", "--file={x}", "{{y}}", "${z}"], "args": args}
    types = declared_types({"a": entry, "opened": entry | {"role": "operate"}})
    assert (types["a"].role, types["opened"].role) == (role, "operate")


async def test_an_operator_who_is_refused_learns_the_line_to_add(live):
    declared = '[job_types."say.it"]\nargv = ["echo", "{words}"]\n'
    live.configure(declared)
    job = {"command": "say.it", "args": {"words": "hi"}}
    for task, args in [
        ("job.submit", job),
        ("clockwork.put", {"name": "a", "rule": "@daily", **job}),
        ("plan.put", {"name": "a", "plan": {"task": "job.submit", "args": job}}),
    ]:
        with pytest.raises(Forbidden, match=r'role = "operate" under \[job_types."say.it"\]'):
            await live.call(task, **args, by=OPERATOR)
    live.configure(declared + 'role = "operate"')
    assert (await live.run(**job, by=OPERATOR))["state"] == "succeeded"


def test_a_default_that_its_schema_refuses_is_named():
    args = {"properties": {"depth": {"type": "integer", "default": "1"}}}
    with pytest.raises(Invalid, match="'depth' must be a whole number"):
        declared_types({"a": {"argv": ["ls"], "args": args}})
