"""The `cylc` command of a job: alone, and in real jobs."""

import io
import json
import sys

import pytest

from tests.support.flows import states, write_flow
from tests.support.waiting import until
from tockwork_cli.shim.ids import read_ids
from tockwork_cli.shim.main import main

INTEGERS = "[scheduling]\ncycling mode = integer\n"


@pytest.fixture
def sent(monkeypatch, tmp_path):
    """As in a job whose Hub is down."""
    job = {"CYLC_WORKFLOW_ID": "w", "CYLC_TASK_JOB": "1/a/01", "TOCKWORK_JOB_ID": "1"}
    for name, value in {**job, "TOCKWORK_MESSAGES": str(tmp_path / "sent")}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a\nb\n\n \nERROR:c\xff\n")))

    def sent(*args):
        main(["message", *args])
        records = map(json.loads, (tmp_path / "sent").read_text().splitlines())
        return [f"{record['severity']} {record['message']}" for record in records]

    return sent


@pytest.mark.parametrize(
    ("args", "messages"),
    [
        (["ready"], ["INFO ready"]),
        (["--", "-one", "WARNING: two"], ["INFO -one", "WARNING two"]),
        (["-p", "CUSTOM", "done at 12:00"], ["CUSTOM done at 12:00"]),
        (["--debug", "--", "w", "1/a/01", "x"], ["INFO x"]),
        (["--", "w", "1/a/01", "-"], ["INFO a\nb", "ERROR c\ufffd"]),
    ],
)
def test_a_message_is_kept_while_the_hub_is_down(sent, args, messages):
    assert sent(*args) == messages


def test_a_warning_is_printed_on_standard_error(sent, capsys):
    sent("fine", "WARNING:careful")
    out, err = capsys.readouterr()
    assert (out[19:], err[19:]) == ("Z INFO - fine\n", "Z WARNING - careful\n")


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("message three unquoted words", "Put quotes"),
        ("tui", "Use tockwork workflow watch"),
        ("re w", "no command"),
        ("triger", "Did you mean"),
        ("trigger w", "Name the tasks"),
        ("trigger w//1/a other//1/a", "another workflow"),
        ("pause w//1/a", "alone"),
        ("stop w//1/a //2/a", "not several"),
        ("workflow-state up//1/a:running", "Ask for :started"),
        ("trigger --flow=2 w//1/a", "several flows"),
        ("trigger --wait w//1/a", "several flows"),
        ("set --flow=new w//1/a", "several flows"),
        ("stop --flow=1 w", "several flows"),
        ("cycle-point tomorrow", "not an ISO 8601"),
    ],
)
def test_what_it_cannot_do_is_refused(sent, args, words):
    with pytest.raises(SystemExit, match=words):
        main(args.split())


@pytest.mark.parametrize(
    ("args", "printed"),
    [
        ("--offset -P1D", "20300229T0000Z"),
        ("--offset=P1D --offset=PT1H", "20300230T0100Z"),
        ("--offset-days=1 --print-month", "03"),
        ("--offset-hours -6 --template=FILE", "obs-2030022918.nc"),
        ("--time-zone=+0100 2020-01-01T00Z", "2020-01-01T00Z"),
    ],
)
def test_cycle_point_counts_on_the_calendar_of_the_job(monkeypatch, capsys, args, printed):
    monkeypatch.setenv("CYLC_TASK_CYCLE_POINT", "20300230T0000Z")
    monkeypatch.setenv("CYLC_CYCLING_MODE", "360day")
    monkeypatch.setenv("FILE", "obs-%Y%m%d%H.nc")
    main(["cycle-point", *args.split()])
    assert capsys.readouterr().out == f"{printed}\n"


@pytest.mark.parametrize(
    ("args", "ids"),
    [
        ("a/b//1/x //2/y/01 a/b//3/F:failed", ["1/x", "2/y", "3/F:failed"]),
        ("~me/a/b// //1 //*:failed", ["1/*", "*/*:failed"]),
        ("a/b x.20300101T00Z 1/y", ["20300101T00Z/x", "1/y"]),
    ],
)
def test_ids_are_read_as_cylc_reads_them(args, ids):
    target = read_ids(args.split())
    assert (target.workflow, target.ids) == ("a/b", ids)


def test_a_job_steers_its_own_workflow_and_no_other(served, tmp_path):
    served.cli("workflow", "put", write_flow(tmp_path / "other", "x"))
    script = """
        cylc hold "$CYLC_WORKFLOW_ID//1/later"
        cylc set --out=succeeded "$CYLC_WORKFLOW_ID//" //1/skipped
        cylc trigger "$CYLC_WORKFLOW_ID//1/extra" //1/no_such_task "//*/*:failed"
        cylc ext-trigger "$CYLC_WORKFLOW_ID" "data is in" batch7
        if cylc play other; then false; fi
        cylc release --all "$CYLC_WORKFLOW_ID"
    """
    scripts = {"a": script, "skipped": "false", "fed": "test $CYLC_EXT_TRIGGER_ID = batch7"}
    graph = "a? => later\na:fail? => extra & skipped\nfed"
    more = '[scheduling]\n[[special tasks]]\nexternal-trigger = fed("data is in")'
    ran = served.cli.json(
        "workflow", "run", write_flow(tmp_path / "own", graph, scripts, more=more)
    )
    names = "a", "later", "skipped", "extra", "fed"
    assert states(ran["tasks"]) == {f"1/{name}": "succeeded" for name in names}
    assert served.client.workflow.get(name="other")["state"] == "new"


def test_a_job_stops_its_endless_workflow_after_a_cycle(served, tmp_path):
    scripts = {"a": '(( CYLC_TASK_CYCLE_POINT > 1 )) || cylc stop "$CYLC_WORKFLOW_ID//2"'}
    folder = write_flow(tmp_path / "ends", "a[-P1] => a", scripts, more=INTEGERS, recurrence="P1")
    ran = served.cli.json("workflow", "run", folder)
    assert [task["id"] for task in ran["tasks"] if task["state"] == "succeeded"] == ["1/a", "2/a"]


def test_a_job_outlasts_its_hub_with_a_message_and_a_command(serve, tmp_path, gate):
    hub = serve()
    script = f"""
        touch {tmp_path}/began; {gate.wait}
        cylc message "half done"; touch {tmp_path}/sent
        cylc trigger "$CYLC_WORKFLOW_ID//1/extra"
    """
    graph, more = "a:half => b\na:fail? => extra", "[[a]]\n[[[outputs]]]\nhalf = half done"
    folder = write_flow(tmp_path / "flow", graph, {"a": script}, more=more)
    run = hub.cli.start("workflow", "run", folder)
    run.printed("flow: running")
    until((tmp_path / "began").exists)
    hub.kill()
    gate.open()
    until((tmp_path / "sent").exists)
    hub.restart()
    assert run.wait() == 0
    assert "flow: completed: 3 succeeded" in run.output
