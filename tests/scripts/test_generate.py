import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

PROGRAM = """\
from tockwork import AsyncClient, Client
hub = Client()
id: int = hub.job.submit(command="noop", retries=2)["id"]
hub.job.submit(comand="noop")  # wrong
hub.job.list(state="done")  # wrong
hub.job.get(id=1)["stat"]  # wrong
hub.plugin.anything(at=1)["all"]
async def main(hub: AsyncClient) -> None:
    text: str = (await hub.job.log(id=1))["text"]
    await hub.job.log(id="1")  # wrong
    (await hub.plugin.anything(at=1))["all"]
"""

ODD = {
    "type": "object",
    "properties": {
        "try": {"oneOf": [{"type": "null"}, {"const": 1}], "description": "One | none."},
        "self": True,
        "list": {"type": "array", "items": {"type": "object", "properties": {"a b": {}}}},
        "by": {"type": "object", "additionalProperties": {"type": ["number", "null"]}},
    },
    "required": ["try"],
}
TASK = {
    "description": 'Ends in \\ and "',
    "role": "read",
    "args": ODD,
    "result": ODD,
    "example": {},
}


@pytest.fixture
def generate(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return import_module("generate")


def test_the_generated_files_are_up_to_date():
    subprocess.run([sys.executable, ROOT / "scripts/generate.py", "--check"], check=True)


def test_a_changed_schema_makes_them_stale(generate, monkeypatch):
    monkeypatch.setattr("tockwork_schemas.task_names", lambda: ["job.get"])
    monkeypatch.setattr("sys.argv", ["generate.py", "--check"])
    with pytest.raises(SystemExit, match=r"stubs/queue\.pyi.*docs/tasks\.md"):
        generate.main()


def test_names_that_python_cannot_spell_still_give_sound_types(generate):
    made = generate.generate({"odd.list": TASK, "odd.import": TASK})
    files = {str(path.relative_to(ROOT)): text for path, text in made.items()}
    results = {}
    exec(files["clients/tockwork/results/odd.py"], results)
    assert results["OddList"].__required_keys__ == {"try"}
    stub = files["clients/tockwork/stubs/odd.pyi"]
    compile(stub, "odd.pyi", "exec")
    assert "by: Mapping[str, float | None] = ..." in stub
    assert "**_others: Any" in stub
    assert r"| `try` | null or `1` | One \| none. |" in files["docs/tasks.md"]


def test_mypy_finds_the_wrong_calls_in_a_users_program(whole_system, tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    # Reading aiohttp's own types would take several times as long.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nstrict = True\n[mypy-aiohttp.*]\nfollow_imports = skip"
    )
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "program.py"], cwd=tmp_path, capture_output=True, text=True
    )
    found = {int(line) for line in re.findall(r"program\.py:(\d+): error", checked.stdout)}
    wrong = {number for number, line in enumerate(PROGRAM.split("\n"), 1) if "# wrong" in line}
    assert found == wrong, checked.stdout
