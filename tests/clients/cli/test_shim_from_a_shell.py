"""`tockwork cylc`, and the commands that look. The formats are those that Cylc 8.7.0 prints."""

import json
import subprocess

import pytest

from tests.support.flows import write_flow
from tests.support.processes import TOCKWORK
from tests.support.waiting import PATIENCE, until
from tockwork_cli.shim.main import main

GRAPH = "a:x & b => c\nc[-P1] => c\na => d"
MORE = """
[[a]]
execution retry delays = PT0S
[[[meta]]]
title = the a
[[[outputs]]]
x = x is done
[meta]
title = A day
[scheduling]
cycling mode = integer
final cycle point = 2
"""
SCRIPTS = {
    "a": "echo try $CYLC_TASK_TRY_NUMBER; ((CYLC_TASK_TRY_NUMBER > 1)); cylc message 'x is done'",
    "b": "((CYLC_TASK_CYCLE_POINT == 1))",
}


@pytest.fixture(scope="module")
def day(served, tmp_path_factory):
    """Stalled: 2/b has failed, and 2/c waits for it."""
    folder = tmp_path_factory.mktemp("flows") / "day"
    served.cli("workflow", "put", write_flow(folder, GRAPH, SCRIPTS, more=MORE, recurrence="P1"))
    served.client.workflow.play(name="day")
    assert served.client.workflow.wait(name="day", timeout=PATIENCE)["state"] == "stalled"
    return folder


@pytest.fixture
def cylc(served, day, monkeypatch, capsys):
    monkeypatch.setenv("TOCKWORK_HOME", str(served.home))

    def cylc(*args):
        main(list(map(str, args)))
        return capsys.readouterr().out.splitlines()

    return cylc


@pytest.mark.parametrize(
    ("args", "lines"),
    [
        ("dump -t day", ["2/b:failed", "2/c:waiting"]),
        ("dump -ti day/runN", ["day//2/b", "day//2/c"]),
        (
            "dump -tls day",
            [
                f"2, {each}, not-held, not-queued, not-runahead"
                for each in ("b, failed", "c, waiting")
            ],
        ),
        ("get-cylc-version day/run1", ["8.7.0"]),
        ("poll day//*", ["Done"]),
        ("reload -g day", ["Done"]),
        ("workflow-state day//*/b", ["1/b:succeeded", "2/b:failed"]),
        ("workflow-state day//2:failed --old-format", ["b, 2, failed"]),
        ("workflow-state day/run1//2/c:succeeded --offset=-P1", ["1/c:succeeded"]),
        ("workflow-state day --task=b --point=2 --status=failed", ["2/b:failed"]),
        (
            "workflow-state day//2/b:finished --triggers",
            ["2/b:{'submitted': 'submitted', 'started': 'started', 'failed': 'failed'}"],
        ),
        ("workflow-state day//0/c:succeeded --accept-pre-start-tasks", []),
        ("show day", ["title: A day", "description: (not given)", "URL: (not given)"]),
        ("show day --task-def=a", ["title: the a", "description: (not given)", "URL: (not given)"]),
        ("show day//2/c --list-prereqs", ["2/a x is done", "2/b succeeded", "1/c succeeded"]),
        ("config day -i [runtime][a][outputs]", ["x = x is done"]),
        ("config day -o -i [meta]title -i [runtime][a][meta]title", ["A day the a"]),
        ("config day -d -i [runtime][a]platform -n none", ["none"]),
        ("cat-log day//1/a/01", ["try 1"]),
        ("cycletime --print-hour 20300101T12", ["12"]),
        ("cycle-p --print-hour 20300101T12", ["12"]),
    ],
)
def test_it_prints_what_scripts_read(cylc, args, lines):
    assert cylc(*args.split()) == lines


def test_a_default_that_is_a_list_is_printed_as_a_file_would_have_it(cylc):
    items = "[install]source dirs", "[platforms][any]execution time limit polling intervals"
    lines = cylc("config", "-d", *(f"--item={item}" for item in items))
    assert lines == ["~/cylc-src", "PT60S, PT120S, PT420S"]


def test_show_marks_each_prerequisite(cylc):
    lines = cylc("show", "day//2/c")
    assert {"state: waiting", "  ✓ 2/a x is done", "  \u2a2f 2/b succeeded"} <= set(lines)
    shown = json.loads("".join(cylc("show", "day//2/c", "--json")))["2/c"]
    parts = [part for each in shown["prerequisites"] for part in each["conditions"]]
    assert [part["taskId"] for part in parts if not part["satisfied"]] == ["2/b"]


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("workflow-state day//2/c:succeeded --max-polls=2 --interval=0", "1"),
        ("workflow-state nowhere//1/a --max-polls=1", "1"),
        ("ping nowhere", "No workflow"),
        ("dump day/run2", "latest run"),
        ("stop day -w T06", "no time in ISO 8601"),
        ("config day -i [runtime][a]platform", "not set"),
        ("cat-log day//1/a/07", "No such file"),
        ("trigger --flow=none day//2/b", "has not succeeded"),
        ("trigger --flow=new day//1/a", "later cycles again too, such as 2/a"),
    ],
)
def test_it_fails_and_says_why(cylc, args, words):
    with pytest.raises(SystemExit, match=words):
        cylc(*args.split())


def test_a_new_flow_runs_what_follows_and_no_flow_the_task_alone(cylc, served, tmp_path):
    def submits():
        until(lambda: served.client.workflow.get(name="again")["state"] == "completed")
        return [task["submits"] for task in served.client.workflow.tasks(name="again")["items"]]

    served.cli("workflow", "put", write_flow(tmp_path / "again", "a => b => c"))
    cylc("play", "again", "--no-detach", "--start-task=1/b")
    with pytest.raises(SystemExit, match="not running"):
        cylc("ping", "again")
    with pytest.raises(SystemExit, match="has not come to 1/a"):
        cylc("trigger", "--flow=new", "again//1/a")
    assert cylc("trigger", "--flow=new", "again//1/b") == ["1/b", "1/c", "Done"]
    assert submits() == [2, 2]
    cylc("trigger", "--flow=none", "again//1/b")
    assert submits() == [3, 2]


def test_no_flow_is_refused_where_it_could_take_another_branch(cylc, served, tmp_path):
    served.cli("workflow", "run", write_flow(tmp_path / "fork", "a? => b\na:fail? => mend"))
    with pytest.raises(SystemExit, match="1/a may give the output failed"):
        cylc("trigger", "--flow=none", "fork//1/a")


def test_a_new_flow_fills_in_a_skipped_cycle_unless_it_would_lead_on(cylc, served, tmp_path):
    more = "[scheduling]\ncycling mode = integer\nfinal cycle point = 2"
    folder = write_flow(tmp_path / "late", "a => b\nc[-P1] => c", more=more, recurrence="P1")
    served.cli("workflow", "run", folder, "--start", "2", "--mode", "skip")
    with pytest.raises(SystemExit, match="leaves out 2/c"):
        cylc("trigger", "--flow=new", "late//1/c")
    assert cylc("trigger", "--flow=new", "late//1/a") == ["1/a", "1/b", "Done"]


def test_a_new_flow_kills_no_job_that_would_go_on_in_cylc(served, tmp_path):
    script = "if cylc trigger --flow=new busy//1/a 2>refusal; then false; fi; grep '1/b is' refusal"
    served.cli("workflow", "run", write_flow(tmp_path / "busy", "a => b", {"b": script}))
    tasks = served.client.workflow.tasks(name="busy")["items"]
    assert [task["submits"] for task in tasks] == [1, 1]


def test_a_link_named_cylc_is_the_same_command(served, day, tmp_path):
    (link := tmp_path / "cylc").symlink_to(TOCKWORK)
    done = subprocess.run(
        [link, "dump", "-t", "day"], env={"TOCKWORK_HOME": served.home}, capture_output=True
    )
    assert done.stdout == b"2/b:failed\n2/c:waiting\n"
    elsewhere = {"TOCKWORK_HOME": str(tmp_path)}
    assert "No Hub runs" in served.cli("cylc", "ping", "day", env=elsewhere, status=1).stderr
    served.cli("--home", served.home, "cylc", "ping", "day", env=elsewhere)


def test_a_job_reads_the_states_of_another_workflow_and_nothing_more(served, day, tmp_path):
    script = """
        test "$(cylc workflow-state day//1/c:succeeded --max-polls=1)" = 1/c:succeeded
        if cylc config day || cylc show day//1/c; then false; fi
    """
    served.cli("workflow", "run", write_flow(tmp_path / "reader", "a", {"a": script}))


def test_the_verbs_show_run_times_an_earlier_try_and_the_definition(served, day, cli):
    listed = served.cli("workflow", "tasks", "day", "--task", "a", "--newest-first").stdout
    heading, *rows = map(str.split, listed.splitlines())
    assert "TOOK" in heading
    assert [(row[0], row[-1][-1]) for row in rows] == [("2/a", "s"), ("1/a", "s")]
    assert served.cli("workflow", "log", "day", "1/a/01").stdout == "try 1\n"
    assert "1/a/02" in served.cli("workflow", "log", "day", "1/a/03", status=2).stderr
    on_the_hub = served.cli("workflow", "config", "day").stdout
    assert "[runtime]\n    [[root]]\n    [[a]]\n" in on_the_hub
    assert cli("workflow", "config", day).stdout == on_the_hub


def test_clean_shows_what_it_would_delete_and_waits_for_a_yes(served, tmp_path):
    more = "[scheduling]\ncycling mode = integer\nfinal cycle point = 2"
    folder = write_flow(tmp_path / "old", "a", {"a": "touch data"}, more=more, recurrence="P1")
    work = served.home / served.cli.json("workflow", "run", folder)["folder"] / "work"
    shown = served.cli("workflow", "clean", "old", "--before", "2").stdout
    assert "work/1" in shown
    assert (work / "1/a/data").exists()
    served.cli("workflow", "clean", "old", "--before", "2", "--yes")
    assert [each.name for each in work.iterdir()] == ["2"]


def test_a_stop_with_polls_waits_for_the_end(cylc, served, tmp_path):
    script = f"until [ -e {tmp_path}/go ]; do sleep 0.1; done; sleep 0.3"
    served.cli("workflow", "put", write_flow(tmp_path / "slow", "a => b", {"a": script}))
    cylc("play", "slow")
    until(lambda: cylc("dump", "-t", "slow") == ["1/a:running"])
    with pytest.raises(SystemExit, match="has not stopped"):
        cylc("stop", "slow", "--max-polls=1", "--interval=0")
    (tmp_path / "go").touch()
    cylc("stop", "slow", "--max-polls=1")
    assert served.client.workflow.get(name="slow")["state"] == "stopped"


@pytest.mark.parametrize("time", ["20990102T04+01", "2099-002T03:00Z"])
def test_a_stop_takes_a_time_in_any_form_of_iso_8601(cylc, served, time):
    cylc("stop", "day", "--wall-clock", time)
    assert served.client.workflow.get(name="day")["stop_at"].startswith("2099-01-02T03:00:00")
    assert "stops at  2099-01-0" in served.cli("workflow", "get", "day").stdout


def test_a_play_can_fail_at_the_first_failure(cylc, served, tmp_path):
    served.cli("workflow", "put", write_flow(tmp_path / "strict", "a?", {"a": "false"}))
    with pytest.raises(SystemExit, match="1"):
        cylc("play", "strict", "--no-detach", "--abort-if-any-task-fails")
    assert served.client.workflow.get(name="strict")["state"] == "aborted"


def test_a_log_can_begin_with_its_path(cylc):
    [path] = cylc("cat-log", "day//1/a/01", "--prepend-path", "-m", "p")
    assert cylc("cat-log", "day//1/a/01", "--prepend-path") == [f"# localhost:{path}", "try 1"]


def test_the_long_version_begins_with_the_number(cylc):
    assert cylc("version", "--long")[0].startswith("8.7.0 (")


def test_config_takes_an_initial_point_for_a_folder_without_one(cylc, served, tmp_path):
    folder = write_flow(tmp_path / "open", "a", {"a": "date"}, recurrence="P1D")
    asked = ("--icp", "2030", folder)
    assert cylc("config", *asked, "-i", "[runtime][a]script") == ["date"]
    assert served.cli("workflow", "config", *asked, "[runtime][a]script").stdout == "date\n"
