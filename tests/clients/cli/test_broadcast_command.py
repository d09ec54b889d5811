"""tockwork broadcast, against a real Hub."""

import json
import subprocess
import sys

import pytest

from tests.support.processes import Command
from tests.support.waiting import PATIENCE, until
from tests.support.workflows import source

RUNTIME = "[[FOO]]; [[a]]; inherit = FOO; script = echo ${ANSWER:-none}"


@pytest.fixture
def tockwork(served):
    return Command(served.home)


def put(served, name, graph="a"):
    text = source({"P1Y": graph}, RUNTIME, "initial cycle point = 2000; final cycle point = 2004")
    served.client.workflow.put(name=name, source=text)


def test_settings_are_set_shown_and_taken_back(served, tockwork):
    put(served, "myworkflow")
    done = tockwork("broadcast", "myworkflow", "-s", "[environment]ANSWER=42")
    assert done.stdout == "Broadcast set:\n+ [*/root] [environment]ANSWER=42\n"
    tockwork("broadcast", "myworkflow", "-p", "2000", "-s", "[directives]--memory=2GB")
    tockwork("broadcast", "myworkflow", "-n", "FOO", "-s", "platform=my-hpc")
    assert json.loads(tockwork("broadcast", "myworkflow", "-d", "--format=json").stdout) == {
        "*": {"root": {"environment": {"ANSWER": "42"}}, "FOO": {"platform": "my-hpc"}},
        "20000101T0000Z": {"root": {"directives": {"--memory": "2GB"}}},
    }
    assert "2GB" in tockwork("broadcast", "myworkflow", "--expire", "2001").stdout
    assert "=42" in tockwork("broadcast", "myworkflow", "--cancel", "[environment]ANSWER").stdout
    assert "my-hpc" in tockwork("broadcast", "myworkflow", "--clear").stdout
    assert tockwork("broadcast", "myworkflow", "--history").stdout.count("cancelled") == 2
    assert "Give one of" in tockwork("broadcast", "myworkflow", "-C", "-d", status=2).stderr


def test_raw_and_json_give_seconds_and_lists_as_cylc_does(served, tockwork):
    put(served, "typed")
    settings = ["execution retry delays=PT1M, 2*PT5M", "[events]handler events=failed, retry"]
    served.client.broadcast.put(workflow="typed", settings=settings)
    assert tockwork("broadcast", "typed", "-d", "--format=raw").stdout == (
        "{'*': {'root': {'execution retry delays': [60.0, 300.0, 300.0], "
        "'events': {'handler events': ['failed', 'retry']}}}}\n"
    )


def test_a_file_as_windows_saves_it_sets_and_cancels(served, tockwork, tmp_path):
    put(served, "filed")
    text = 'script = """\n  echo one # kept\n  echo two\n"""\n[environment]\n  A = 1 # a remark\n'
    (file := tmp_path / "cast.cylc").write_text(text, encoding="utf-8-sig", newline="\r\n")
    items = tockwork.json("broadcast", "filed", "-F", file)["items"]
    assert [each["value"] for each in items] == ["echo one # kept\necho two", "1"]
    assert len(tockwork.json("broadcast", "filed", "-G", "-", input=text)["items"]) == 2


def test_pause_broadcast_trigger_and_play_run_an_old_task_again(served, tockwork):
    hub, name = served.client, "my-workflow"
    put(served, name, "a[-P1Y] => a")
    hub.workflow.hold(name=name, ids=["2004/a"])
    hub.workflow.play(name=name)
    until(lambda: hub.workflow.get(name=name)["counts"].get("succeeded") == 4)
    tockwork("pause", name)
    assert "Name the tasks" in tockwork("trigger", name, status=2).stderr
    tockwork("broadcast", name, "-p", "2000", "--env", "ANSWER=$42")
    assert tockwork("trigger", name).stdout == "20000101T0000Z/a\n"
    tockwork("play", name)
    job = hub.workflow.tasks(name=name, point="2000")["items"][0]["job"]
    hub.job.wait(id=job, timeout=PATIENCE)
    assert hub.job.log(id=job)["text"] == "$42\n"
    until(lambda: not hub.broadcast.list(workflow=name)["items"])


def test_the_command_loads_nothing_heavy():
    code = "import sys, tockwork_cli.main, tockwork_cli.commands.broadcast; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"asyncio", "sqlalchemy", "rich", "jsonschema", "tockwork_tasks"} & set(loaded)
