"""Playing from a later point or from given tasks, with other ends, and in dummy mode.

What runs in the first three tests is what Cylc 8.7.0 ran.
"""

import pytest

from tests.support.cases import on_one_hub
from tests.support.workflows import Workflow, another_workflow, cycles, source
from tockwork_server.errors import Invalid, NotFound

GRAPH = {"R1": "install", "P1": "install[^] => a => b => c; b[-P1] => b; x => c; s"}
SCHEDULING = cycles(4, "[[special tasks]]; sequential = s")


async def skipped(live, graph=GRAPH, scheduling=SCHEDULING, **play):
    return await Workflow(live).start(graph, scheduling=scheduling, play={"mode": "skip", **play})


async def succeeded(flow):
    return " ".join(await flow.states(state="succeeded"))


async def test_a_later_start_counts_all_before_it_as_done(live_on_each):
    flow = await skipped(live_on_each, start="3")
    assert await flow.outcome() == "completed"
    assert await succeeded(flow) == "3/a 3/b 3/c 3/s 3/x 4/a 4/b 4/c 4/s 4/x"
    workflow = await flow.get()
    assert (workflow["initial"], workflow["played_with"]) == ("1", {"start": "3"})


async def test_another_workflow_may_accept_what_lies_before_the_start(live):
    await skipped(live, start="3")
    call = 'workflow_state("flow//%(point)s/c", accept_pre_start_tasks=True):PT1S'
    other = await Workflow(live, "other").start(
        {"P1": "@up => a"}, "", cycles(2, f"[[xtriggers]]; up = {call}"), play={"mode": "skip"}
    )
    assert await other.outcome() == "completed"


async def test_a_start_task_waits_for_no_other_and_starts_no_other_root(live):
    flow = await skipped(live, start_tasks=["3/b"])
    assert await flow.outcome() == "stalled"
    assert await flow.states() == {"3/b": "succeeded", "3/c": "waiting", "4/b": "waiting"}


async def test_the_earliest_start_task_gives_the_start_point(live):
    flow = await skipped(live, start_tasks=["3/a", "2/x", "3/s"])
    assert await flow.outcome() == "stalled"
    assert await succeeded(flow) == "2/x 3/a 3/s 3/x 4/a 4/s 4/x"


async def test_a_future_trigger_makes_nothing_before_the_start(live):
    flow = await skipped(live, {"P1": "a; a[+P1] => b"}, cycles(4), start="3")
    assert await flow.outcome() == "completed"
    assert await succeeded(flow) == "3/a 3/b 4/a"


async def test_tasks_from_before_the_start_run_in_order_if_triggered_and_lead_nowhere(live):
    flow = await skipped(live, start="4")
    await flow.outcome()
    await flow.trigger("2/a", "2/b")
    assert await flow.outcome() == "completed"
    assert await succeeded(flow) == "2/a 2/b 4/a 4/b 4/c 4/s 4/x"
    events = [(each["id"], each["event"]) for each in (await flow.events(limit=1000))["items"]]
    assert events.index(("2/a", "succeeded")) < events.index(("2/b", "submitted"))


async def test_downstream_from_before_the_start_fills_in_that_cycle_alone(live):
    flow = await skipped(live, start="4")
    await flow.outcome()
    preview = await flow.trigger("2/a", downstream=True, dry_run=True)
    done = await flow.trigger("2/a", downstream=True)
    assert preview["downstream"] == done["downstream"] == ["2/b", "2/c"]
    assert preview["warnings"] == done["warnings"]
    assert done["warnings"][0].endswith("leaves out 3/b.")
    assert await flow.outcome() == "completed"
    assert await succeeded(flow) == "2/a 2/b 2/c 4/a 4/b 4/c 4/s 4/x"


async def test_downstream_from_before_the_start_repeats_nothing_after_it(live):
    flow = await skipped(live, start="4")
    await flow.outcome()
    assert (await flow.trigger("3/b", downstream=True))["downstream"] == ["3/c"]
    assert await flow.outcome() == "completed"
    assert {task["submits"] for task in (await flow.instances()).values()} == {1}


async def test_jobs_see_the_given_ends_and_a_fresh_run_forgets_them(live):
    script = "echo $CYLC_WORKFLOW_INITIAL_CYCLE_POINT $CYLC_WORKFLOW_FINAL_CYCLE_POINT"
    flow = await Workflow(live).start(
        {"R1/$": "last"},
        f"[[last]]; script = {script}",
        "initial cycle point = 2030; final cycle point = 2031",
        play={"initial": "2040-06-01T06", "final": "+P1D"},
    )
    assert await flow.outcome() == "completed"
    assert await flow.printed("20400602T0600Z/last") == "20400601T0600Z 20400602T0600Z"
    assert (await flow.play(fresh=True, mode="skip"))["initial"] == "20300101T0000Z"


async def test_the_points_outlast_a_stop_and_a_reload(live):
    graph = {"P1": "a[-P1] => a"}
    flow = await skipped(live, graph, cycles(9), start="3", final="5", stop_after="3")
    assert (await flow.outcome(), await succeeded(flow)) == ("stopped", "3/a")
    await flow.put(source=source(graph, "[[a]]; script = true", cycles(8)))
    await flow.play()
    assert (await flow.outcome(), await succeeded(flow)) == ("completed", "3/a 4/a 5/a")
    await flow.play(final="6", paused=True)
    await flow.play(final="reload")
    await flow.reaches("8/a", "succeeded")
    assert await succeeded(flow) == "3/a 4/a 5/a 6/a 7/a 8/a"


async def test_a_start_can_count_from_the_clock(live):
    daily = "initial cycle point = 2000; final cycle point = 2999"
    flow = await skipped(live, {"P1D": "a"}, daily, start="previous(T00)", paused=True)
    first = min(await flow.states())
    assert first.startswith((await flow.get())["started"][:4])


@on_one_hub(
    ("play", "words"),
    [
        ({"start": "5"}, "after the final point"),
        ({"start": "0"}, "before the initial point"),
        ({"initial": "soon"}, "initial point"),
        ({"initial": "3", "final": "2"}, "before the initial"),
        ({"stop_after": "never"}, "never"),
        ({"start_tasks": ["b"]}, "POINT/NAME"),
        ({"start_tasks": ["2/install"]}, "no instance"),
        ({"start_tasks": ["2/b"], "start": "2"}, "not both"),
    ],
)
async def test_a_wrong_point_is_refused_and_starts_nothing(live, play, words):
    flow = another_workflow(live)
    with pytest.raises((Invalid, NotFound), match=words):
        await flow.start(GRAPH, scheduling=SCHEDULING, play={"mode": "skip", **play})
    assert (await flow.get())["state"] == "new"


async def test_a_run_that_has_begun_keeps_its_start(live):
    flow = await skipped(live, start="3", paused=True)
    with pytest.raises(Invalid, match="has begun"):
        await flow.play(start="2")
    await flow.play(start="3")
    assert await flow.outcome() == "completed"


async def test_a_put_that_does_not_fit_the_runs_start_is_not_reloaded_and_does_no_harm(live):
    flow = await skipped(live, start="3", paused=True)
    await flow.put(source=source(GRAPH, scheduling=cycles(2)))
    with pytest.raises(Invalid, match="after the final point"):
        await flow.reload()
    await flow.play()
    assert await flow.outcome() == "completed"


async def test_dummy_mode_runs_real_jobs_but_nothing_of_the_tasks_own(live, tmp_path):
    touch = f"touch {tmp_path}/ran"
    runtime = (
        f"[[root]]; init-script = {touch}; script = {touch}; platform = elsewhere; "
        f"[[[environment]]]; X = $({touch}); [[[simulation]]]; default run length = PT0S; "
        "[[a]]; [[[outputs]]]; half = it's half done; "
        "[[b]]; execution retry delays = PT0S; [[[simulation]]]; fail cycle points = 1"
    )
    flow = await Workflow(live).start("a:half => b", runtime, play={"mode": "dummy"})
    assert await flow.outcome() == "completed"
    assert "it's half done" in await flow.printed("1/a")
    assert (await flow.instances())["1/b"]["try"] == 2
    assert not (tmp_path / "ran").exists()


MISTYPED = "050101T0000Z"  # as ISO 8601, the next 1 January of a year that ends in 05


@on_one_hub(
    ("verb", "args"),
    [
        ("clean", {"before": MISTYPED}),
        ("hold", {"after": MISTYPED}),
        ("stop", {"after": MISTYPED}),
        ("trigger", {"ids": [f"{MISTYPED}/a"]}),
        ("play", {"final": MISTYPED}),
        ("play", {"stop_after": MISTYPED}),
        ("play", {"start_tasks": [f"{MISTYPED}/a"], "fresh": True}),
    ],
)
async def test_no_call_takes_a_point_that_has_lost_its_century(live, verb, args):
    flow, play = another_workflow(live), {"mode": "skip", "paused": True}
    await flow.start({"P1D": "a"}, "", "initial cycle point = 2005", play=play)
    with pytest.raises(Invalid, match="Begin with the whole year"):
        await live.call(f"workflow.{verb}", name=flow.name, **args)


async def test_a_final_point_may_be_a_time_of_day(live):
    flow = await skipped(live, {"PT12H": "a"}, "initial cycle point = 2005", final="T18")
    assert await flow.outcome() == "completed"
    assert await succeeded(flow) == "20050101T0000Z/a 20050101T1200Z/a"


@on_one_hub(
    ("scheduling", "initial"),
    [
        ("", "20300101T0000Z"),
        ("initial cycle point = 2005", "20050101T0000Z"),
        ("cycling mode = integer", "1"),
    ],
)
async def test_a_variable_stands_in_for_a_missing_initial_point_only(live, scheduling, initial):
    flow, text = another_workflow(live), source({"R1/^": "a"}, "", scheduling)
    await flow.put(source=text, vars={"CYLC_WORKFLOW_INITIAL_CYCLE_POINT": "2030"})
    await flow.put(source=text + "# edited")
    await flow.play(mode="skip")
    assert await flow.outcome() == "completed"
    assert await succeeded(flow) == f"{initial}/a"


async def test_seven_expanded_digits_hold_every_year_that_they_can_spell(live_on_each):
    text = source(
        {"P90000000000Y": "a[-P90000000000Y] => a"},
        scheduling="initial cycle point = -90000000000; final cycle point = +99999999999",
    ).replace("[scheduler]", "[scheduler]\ncycle point num expanded year digits = 7")
    flow = Workflow(live_on_each)
    await flow.put(source=text)
    await flow.play(mode="skip", paused=True)
    await flow.put(source=text + "# edited")
    await flow.reload()
    await flow.play()
    assert await flow.outcome() == "completed"
    years = ("-90000000000", "+00000000000", "+90000000000")
    assert list(await flow.states(state="succeeded")) == [f"{each}0101T0000Z/a" for each in years]
