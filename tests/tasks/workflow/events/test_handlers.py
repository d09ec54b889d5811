"""Handlers of workflow and task events."""

import socket

import pytest

from tests.support.cases import on_one_hub
from tests.support.events import TELL, Eventful, script, with_events
from tests.support.sites import write_site
from tests.support.waiting import PATIENCE, eventually, until
from tests.support.workflows import one_line
from tockwork_server.errors import Forbidden, Invalid
from tockwork_server.roles import Caller

ALL = "handlers = tell %(event)s; handler events = startup, stall, shutdown, abort"


async def test_the_manuals_startup_handler_writes_into_the_run_folder(live):
    handler = script("my-handler", 'echo "Workflow $1 is running on $2:$3" > info')
    events = "startup handlers = my-handler %(workflow)s %(host) %(port)"
    flow = await Eventful(live).begin(events, files=[handler])
    await flow.settled()
    port = live.hub.node.url.rpartition(":")[2]
    words = f"Workflow flow is running on {socket.gethostname()}:{port}\n"
    assert (flow.folder / "info").read_text() == words


async def test_handlers_run_in_order_and_the_last_after_the_end(live_on_each):
    runtime = "[[a]]; [[[events]]]; succeeded handlers = sleep 0.2 && tell"
    events = "startup handlers = tell; shutdown handlers = tell %(title)s %(workflow_url)s"
    meta = "; [meta]; title = A  b; URL = http://wiki/a%20b/%(workflow)s"
    flow = await Eventful(live_on_each).begin(events + meta, "a", runtime)
    assert await flow.outcome() == "completed"
    *earlier, last = await flow.told()
    assert sorted(earlier) == ["startup|flow|The run begins.", "succeeded|flow|1/a|It succeeded."]
    assert last == "A  b|http://wiki/a%20b/flow"


async def test_the_site_gives_defaults_and_the_workflow_overrides_them(live):
    site = "startup handlers = tell site %(event)s; shutdown handlers = tell site %(event)s"
    tasks = "[task events]; handlers = tell site %(id)s; handler events = succeeded"
    write_site(live, f"[scheduler]; [[events]]; {site}; {tasks}")
    runtime = (
        "[[b]]; [[[events]]]; succeeded handlers = tell own %(id)s; [[c]]; [[[events]]]; handlers ="
    )
    flow = await Eventful(live).begin(
        "shutdown handlers = tell own %(event)s", "a & b & c", runtime
    )
    await flow.outcome()
    assert sorted(await flow.told()) == ["own|1/b", "own|shutdown", "site|1/a", "site|startup"]


async def test_each_event_of_a_task_reaches_its_handlers_in_order(live):
    says = "cylc message -- $CYLC_WORKFLOW_ID $CYLC_TASK_JOB half WARNING:w CUSTOM:c CRITICAL:x;"
    says += "echo oops >&2;false"
    heard = "submitted, started, halfway, warning, custom, critical, retry, submission retry"
    runtime = (
        f"[[root]]; [[[events]]]; handlers = tell %(name)s %(event)s %(try_num)s; "
        f"handler events = {heard}, submission failed; "
        'failed handlers = tell a "$(tail -n1 log/job/%(id)s/NN/job.err)" %(submit_num)02d %(who)s; '
        f"[[a]]; script = test $CYLC_TASK_TRY_NUMBER = 2 && {says}; execution retry delays = PT0S; "
        "[[[outputs]]]; halfway = half; [[[meta]]]; who = me; [[root]]; [[[meta]]]; who = all; "
        "[[b]]; platform = nowhere; submission retry delays = PT0S"
    )
    flow = await Eventful(live).begin("", "a & b", runtime)
    assert await flow.outcome() == "stalled"
    told = await flow.told()
    second = ("submitted", "started", "halfway", "warning", "custom", "critical")
    assert [line for line in told if line[0] == "a"] == [
        *("a|submitted|1", "a|started|1", "a|retry|1"),
        *(f"a|{event}|2" for event in second),
        "a|oops|02|me",
    ]
    assert [line for line in told if line[0] == "b"] == [
        "b|submission retry|1",
        "b|submission failed|1",
    ]


async def test_a_failing_handler_is_recorded_and_tried_again_after_its_delay(live):
    events = "succeeded handlers = tell %(id)s && echo no >&2 && false; handler retry delays = PT1M"
    flow = await Eventful(live).begin("", "a", f"[[a]]; [[[events]]]; {events}")
    assert (await flow.hears("handler failed")).endswith("status 1. no The next try is in 60 s.")
    flow.step_clock(60)
    assert (await flow.hears("handler failed", 2)).endswith("status 1. no")
    assert (await flow.told(), await flow.outcome()) == (["1/a", "1/a"], "completed")


async def test_a_handler_that_overruns_is_killed_and_the_next_one_runs(live):
    write_site(live, "[scheduler]; process pool size = 1; process pool timeout = PT1S")
    flow = await Eventful(live).begin("startup handlers = sleep 999 && : %(event)s")
    assert await flow.outcome() == "completed"
    assert "process pool timeout, and was killed" in await flow.hears("handler failed")
    write_site(live, "")
    await flow.begin(ALL, play={"fresh": True})
    await flow.outcome()
    assert await flow.told() == ["startup", "shutdown"]


async def test_no_more_handlers_run_at_once_than_the_pool_takes(live, gate):
    write_site(live, "[scheduler]; process pool size = 2")
    slow = script("slow", f"tell in; {gate.wait}; tell out")
    flow = await Eventful(live).begin("startup handlers = slow, slow, slow", files=[slow])
    told = flow.folder / "told"
    await eventually(lambda: told.exists() and len(told.read_text().split()) >= 2)
    flow.step_clock(60)
    await flow.outcome()
    gate.open()
    assert (await flow.told())[:3] == ["in", "in", "out"]


async def test_a_handler_imports_from_cylc_pythonpath(start_hub, tmp_path, monkeypatch):
    monkeypatch.setenv("CYLC_PYTHONPATH", str(tmp_path))
    flow = await Eventful(await start_hub()).begin("startup handlers = tell %(event)s $PYTHONPATH")
    assert str(tmp_path) in (await flow.told())[0].split(":")


async def test_simulateed_tasks_run_no_handlers(live):
    runtime = "[[a]]; [[[events]]]; succeeded handlers = tell"
    flow = await Eventful(live).begin(ALL, "a", runtime, play={"mode": "skip"})
    await flow.outcome()
    assert await flow.told() == ["startup", "shutdown"]


async def test_a_broadcast_can_add_a_handler(live):
    flow = await Eventful(live).begin("", play={"paused": True})
    settings = ["[events]succeeded handlers = tell %(id)s"]
    await live.call("broadcast.put", workflow="flow", settings=settings)
    await flow.play()
    await flow.outcome()
    assert await flow.told() == ["1/a"]


@pytest.mark.parametrize(
    ("events", "runtime", "site"),
    [
        ("stall handlers = tell %(mesage)s", "", ""),
        ("mail footer = %(mesage)s", "", ""),
        ("", "[[a]]; [[[events]]]; failed handlers = tell %(mesage)s", ""),
        ("", "", "[scheduler]; [[events]]; handlers = tell %(mesage)s"),
        ("", "", "[task events]; handlers = tell %(mesage)s"),
    ],
)
async def test_an_unknown_variable_is_refused(live, events, runtime, site):
    write_site(live, site)
    with pytest.raises(Invalid, match=r"line \d+: 'mesage' is not a template variable.*'message'"):
        await live.call("workflow.validate", source=with_events(events, "a", runtime))


async def test_an_unknown_task_event_earns_a_warning(live):
    text = with_events("", "a", "[[a]]; [[[events]]]; mail events = faild")
    (warning,) = (await live.call("workflow.validate", source=text))["warnings"]
    assert "'faild' is no task event" in warning


@on_one_hub(
    "part",
    [
        {"events": {"handlers": ["true"]}},
        {"events": {"handler_events": ["stall"]}},
        {"mail": {"to": "me@example.org"}},
        {"tasks": {"a": {"command": "noop", "events": {"handlers": ["true"]}}}},
        {"tasks": {"a": {"command": "noop", "mail": {"to": "me@example.org"}}}},
    ],
)
async def test_an_operate_token_chooses_no_handler_and_no_recipient(live, part):
    definition = {"graph": "a", "tasks": {"a": {"command": "noop"}}} | part
    with pytest.raises(Forbidden):
        await live.call("workflow.put", by=Caller("op", "operate"), name="w", definition=definition)


def test_what_is_owed_at_a_kill_is_done_after_the_restart(serve, gate, tmp_path):
    begun = tmp_path / "begun"
    first = one_line(f"test -e {begun} || {{ touch {begun};{gate.wait};exit; }};tell %(event)s")
    hub = serve()
    text = with_events(f"{ALL}; startup handlers = {first}")
    hub.client.workflow.put(name="flow", source=text, files=[TELL])
    folder = hub.client.workflow.play(name="flow")["folder"]
    assert hub.client.workflow.wait(name="flow", timeout=PATIENCE)["owed"]["count"] == 2
    until(begun.exists)
    hub.kill()
    gate.open()
    hub.start()
    until(lambda: "owed" not in hub.client.workflow.get(name="flow"))
    assert (hub.home / folder / "told").read_text().split() == ["startup", "shutdown"]


def test_workflow_run_reports_a_stall_and_waits_for_its_handlers(cli, tmp_path):
    told = tmp_path / "told"
    events = f"{ALL}; handlers = sleep 0.2 && echo %(event)s >>{told}"
    (tmp_path / "w").mkdir()
    (tmp_path / "w/flow.cylc").write_text(with_events(events, "a", "[[a]]; script = false"))
    assert cli.json("workflow", "run", tmp_path / "w", status=1)["state"] == "stalled"
    assert told.read_text().split() == ["startup", "stall", "shutdown"]
