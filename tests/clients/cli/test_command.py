import json
import re
from importlib.metadata import version

import pytest

from tockwork_cli.output import print_json, print_table

HEAVY = {"aiohttp", "asyncio", "jsonschema", "rich", "sqlalchemy"}
PROFILED = {"PYTHONPROFILEIMPORTTIME": 1}


def imported(done):
    return set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))


def test_a_call_prints_its_result_and_imports_nothing_heavy(served):
    done = served.cli("call", "job.submit", '{"command": "noop"}', env=PROFILED)
    assert json.loads(done.stdout)["command"] == "noop"
    assert imported(done) & {*HEAVY, "click"} == {"click"}


def test_help_lists_the_commands_and_imports_nothing_heavy(cli):
    done = cli("--help", env=PROFILED)
    assert {"call", "job", "serve"} <= set(re.findall(r"^  (\w+) ", done.stdout, re.MULTILINE))
    assert imported(done) & {*HEAVY, "click"} == {"click"}


def test_version(cli):
    assert cli("--version").stdout == f"tockwork {version('tockwork')}\n"


@pytest.mark.parametrize("position", range(3))
def test_home_stands_anywhere_and_beats_the_environment(served, cli, position):
    args = ["queue", "list"]
    args[position:position] = ["--home", served.home]
    assert cli.json(*args, env={"TOCKWORK_TOKEN": "wrong"})["next"] is None


def test_arguments_saved_by_a_windows_editor_come_from_standard_input(served):
    typed = '\ufeff{"command": "noop",\r\n "args": {"name": "Größe"}}\r\n'
    assert served.cli.json("call", "job.submit", "-", input=typed)["args"] == {"name": "Größe"}


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["job.gett"], "Did you mean 'job.get'?"),
        (["job.get", "{id: 1}"], "ARGS_JSON is not JSON"),
        (["job.get", "[1]"], "must be a JSON object"),
        (["job.get", '{"id": 1, "id": 2}'], "'id' is repeated"),
        (["job.get", '{"id": NaN}'], "are not JSON: Out of range"),
    ],
)
def test_a_refusal_is_one_line_and_the_status_2(served, args, cause):
    refused = served.cli("call", *args, status=2)
    assert refused.stdout == ""
    assert refused.stderr.count("\n") == refused.stderr.count(cause) == 1


def test_with_json_a_refusal_is_json_too(served):
    error = served.cli.json("job", "get", 0, status=2)["error"]
    assert (error["code"], error["data"]["kind"], error["data"]["field"]) == (
        -32602,
        "invalid",
        "id",
    )


def test_without_a_hub_it_says_how_to_start_one_and_makes_no_folder(cli):
    assert "'tockwork serve'" in cli("job", "list", status=1).stderr
    assert not cli.home.exists()


def test_a_mistyped_command_gets_the_nearest_name(cli):
    assert "Did you mean 'serve'?" in cli("sreve", status=2).stderr


def test_control_characters_are_spelled_out(capsys):
    text = "a\x1b[2J\x9b\u202e\ud800\nü"
    print_table([{"text": text}], {"text": "text"})
    assert capsys.readouterr().out == "TEXT\n" + r"a\x1b[2J\x9b\u202e\ud800\nü" + "\n"
    print_json(text)
    assert capsys.readouterr().out == r'"a\u001b[2J\u009b\u202e\ud800\nü"' + "\n"
