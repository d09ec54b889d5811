"""What a broadcast does to a workflow's tasks, and how long it lasts."""

import pytest

from tests.support.cases import on_one_hub
from tests.support.waiting import PATIENCE
from tests.support.workflows import Broadcasts, Workflow, cycles, source
from tockwork_server.errors import Invalid, NotFound, TooLarge

FAMILIES = "[[root]]; script = echo $X; [[[environment]]]; X = defined; "
FAMILIES += "[[A]]; [[B]]; [[a]]; inherit = A, B"
YEARS = "initial cycle point = 2000; final cycle point = 2006"


async def paused(live, graph=None, runtime=FAMILIES, scheduling=None):
    flow = Workflow(live)
    await flow.start(graph or {"P1": "a"}, runtime, scheduling or cycles(2), play={"paused": True})
    return flow, Broadcasts(flow)


async def test_the_narrowest_broadcast_wins_and_cancelling_uncovers_the_next(live_on_each):
    flow, cast = await paused(live_on_each)
    strongest_first = [(point, name) for point in "1*" for name in ("a", "A", "B", "root")]
    for point, name in strongest_first:
        await cast.put(f"[environment]X={point}{name}", points=[point], namespaces=[name])
    assert (await flow.runtime(id="2/a"))["settings"]["[environment]X"]["value"] == "*a"
    assert len(await cast.in_force(id="2/a")) == 4
    for point, name in strongest_first:
        found = (await flow.runtime(id="1/a"))["settings"]["[environment]X"]
        assert (found["value"], found["source"]) == (point + name, f"broadcast to {point}/{name}")
        await cast.cancel("[environment]X", points=[point], namespaces=[name])
    found = (await flow.runtime(id="1/a"))["settings"]["[environment]X"]
    assert (found["value"], found["source"]) == ("defined", "root")


async def test_a_tasks_own_variables_can_refer_to_broadcast_ones(live):
    flow, cast = await paused(live, runtime="[[a]]; script = echo $X; [[[environment]]]; X = <$Z>")
    await cast.put("[environment]Y=old", "[environment]Z=$Y-$CYLC_TASK_CYCLE_POINT")
    await cast.put("[environment]Y = a # b")
    await flow.play()
    assert await flow.outcome() == "completed"
    assert await flow.printed("2/a") == "<a # b-2>"


async def test_a_retry_sees_the_broadcasts_of_its_own_moment(live):
    flow, cast = await paused(live, {"R1": "a"}, "[[a]]; script = false")
    await cast.put("execution retry delays=2*PT1H")
    await flow.play()
    await flow.reaches("1/a", "waiting", waits_for="retry")
    await cast.put("script=echo mended")
    flow.step_clock(3601)
    assert await flow.outcome() == "completed"
    assert await flow.printed("1/a") == "mended"


async def test_a_job_passes_a_value_to_the_tasks_that_follow(live):
    sender = (
        'cylc broadcast -q "$CYLC_WORKFLOW_ID" -n b -s "[environment]FILE=/data/$CYLC_TASK_NAME"'
    )
    flow = await Workflow(live).start(
        "a => b", f"[[a]]; script = {sender}; [[b]]; script = echo $FILE"
    )
    assert await flow.outcome() == "completed"
    assert await flow.printed("1/b") == "/data/a"
    assert (await Broadcasts(flow).history())["items"][0]["by"] == "flow//1/a"


@pytest.fixture
async def paused_cast(live):
    return (await paused(live))[1]


@on_one_hub(
    ("args", "words"),
    [
        ({"namespaces": ["a", "roto"]}, "Did you mean 'root'"),
        ({"points": ["1", "soon"]}, "soon"),
        ({"settings": ["script=true", "scirpt=true"]}, "Did you mean 'script'"),
        ({"settings": ["script=true", "inherit=A"]}, "inheritance"),
        ({"settings": ["script=true", "execution time limit=soon"]}, "soon"),
        ({"settings": ["[directives]--mem=1G\necho hi"]}, "one line"),
        ({"settings": ["[directives]--mem\necho hi=1G"]}, "one line"),
        ({"env": {"A=B": "1"}}, "cannot name"),
    ],
)
async def test_one_fault_refuses_the_whole_call(paused_cast, args, words):
    with pytest.raises(Invalid, match=words):
        await paused_cast.put(**{"settings": ["script=true"], **args})
    assert await paused_cast.in_force() == (await paused_cast.history())["items"] == []


async def test_a_call_that_is_too_large_or_for_no_workflow_is_refused(live):
    _, cast = await paused(live)
    with pytest.raises(TooLarge):
        await cast.put(*["script=true"] * 11, points=list(map(str, range(1000))))
    with pytest.raises(NotFound, match="Did you mean 'flow'"):
        await live.call("broadcast.list", workflow="flwo")


async def test_old_cycles_expire_but_not_while_paused(live_on_each):
    graph = {"P1Y": "a", "P2Y": "b", "P3Y": "c"}
    flow, cast = await paused(live_on_each, graph, scheduling=YEARS)
    await flow.hold(after="1999")
    await cast.put("script=true", points=["1996", "1997", "*"])
    assert len(await cast.in_force()) == 3
    await flow.play()
    assert await cast.in_force() == ["19970101T0000Z/root script=true", "*/root script=true"]
    late = await cast.put("script=true", points=["1995"])
    assert "19950101T0000Z expires at once" in late["warnings"][0]
    await flow.set("2000/root")
    assert await cast.in_force() == ["*/root script=true"]
    story = [(each["point"][:4], each["change"]) for each in (await cast.history())["items"]]
    assert story[3:] == [
        *(("1996", "expired"), ("1995", "set")),
        *(("1995", "expired"), ("1997", "expired")),
    ]


async def test_cancel_clear_and_expire_take_only_what_they_name(live):
    _, cast = await paused(live, {"P1Y": "a"}, scheduling=YEARS)
    await cast.put("script=true", points=["2001", "2002", "2005", "*"], namespaces=["a", "A"])
    again = await cast.put("script=true", points=["2005-01-01T00Z"], namespaces=["a"])
    assert (again["changed"], again["warnings"]) == (False, [])
    assert "It is broadcast to 20010101T0000Z/a" in (await cast.cancel("script"))["warnings"][0]
    await cast.clear(namespaces=["A"])
    await cast.cancel("script", points=["2005-01"], namespaces=["a"])
    await cast.expire(before="2002")
    assert await cast.in_force() == ["20020101T0000Z/a script=true", "*/a script=true"]
    await cast.clear(points=["*"])
    assert await cast.in_force() == ["20020101T0000Z/a script=true"]
    assert "no cycle at" in (await cast.put("script=true", points=["2003-02"]))["warnings"][0]


async def test_broadcasts_outlast_a_reload_and_a_stop_but_not_their_run(live):
    flow, cast = await paused(live)
    await cast.put("script=true", namespaces=["A", "root"])
    await flow.put(source=source({"P1": "a"}, scheduling=cycles(2)))
    await flow.reload()
    await flow.stop()
    await flow.play(paused=True)
    await cast.cancel("script", namespaces=["A"])  # which the reload took away
    assert await cast.in_force() == ["*/root script=true"]
    await flow.play(fresh=True, paused=True)
    assert await cast.in_force() == []


def test_broadcasts_outlast_a_kill(serve):
    hub = serve()
    hub.client.workflow.put(name="flow", source=source("a", "[[a]]; script = test $X = 42"))
    hub.client.workflow.play(name="flow", paused=True)
    hub.client.broadcast.put(workflow="flow", settings=["[environment]X=42"], points=["1"])
    hub.kill()
    hub.start()
    hub.client.workflow.play(name="flow")
    assert hub.client.workflow.wait(name="flow", timeout=PATIENCE)["counts"] == {"succeeded": 1}


async def test_a_broadcast_changes_an_outputs_message_and_adds_an_output(live):
    runtime = "[[a]]; script = cylc message new extra; [[[outputs]]]; x = old; [[b]]"
    flow, cast = await paused(live, "a:x => b", runtime, "")
    await cast.put("[outputs]x=new", "[outputs]y=extra", "completion=x and y", namespaces=["a"])
    await flow.play()
    assert await flow.outcome() == "completed"
    found = await flow.instances()
    assert ({"x", "y"} <= set(found["1/a"]["outputs"]), found["1/b"]["state"]) == (
        True,
        "succeeded",
    )


async def test_a_completion_frees_a_stalled_run_unless_it_names_an_unknown_output(live):
    flow = await Workflow(live).start("a", "[[a]]; script = false")
    assert await flow.outcome() == "stalled"
    cast = Broadcasts(flow)
    with pytest.raises(Invalid, match="Did you mean 'failed'"):
        await cast.put("completion=succeeded or faild")
    assert await cast.in_force() == []
    await cast.put("completion=succeeded or failed")
    assert await flow.outcome() == "completed"
