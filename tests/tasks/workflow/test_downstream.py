"""Running a past task again with all that follows from it."""

import random

from tests.support.cases import on_one_hub
from tests.support.workflows import Workflow, another_workflow, cycles


async def finished(live, graph, scheduling="", runtime=""):
    flow = await another_workflow(live).start(graph, runtime, scheduling, play={"mode": "skip"})
    await flow.outcome()
    return flow


async def rerun(flow):
    return " ".join(id for id, task in (await flow.instances()).items() if task["submits"] > 1)


async def last_order(flow):
    events = (await flow.events(limit=1000))["items"]
    return [each["id"] for each in events if each["event"] == "submitted" and each["submit"] > 1]


async def test_what_depends_on_it_runs_again_in_order_and_nothing_else(live_on_each):
    graph = {"P1": "fetch => model => post; model[-P1] => model; logo => post"}
    flow = await finished(live_on_each, graph, cycles(3))
    preview = await flow.trigger("2/model", downstream=True, dry_run=True)
    assert (await flow.get())["state"] == "completed"
    answer = await flow.trigger("2/model", downstream=True)
    assert answer["downstream"] == preview["downstream"] == ["2/post", "3/model", "3/post"]
    assert await flow.outcome() == "completed"
    assert await rerun(flow) == "2/model 2/post 3/model 3/post"
    order = await last_order(flow)
    assert (order[0], order[-1]) == ("2/model", "3/post")


async def test_it_follows_absolute_sequential_and_either_or_arrows(live):
    graph = {"R1": "build", "P1": "build[^] & data => use; build[^] => s; s | data => either"}
    flow = await finished(live, graph, cycles(2, "[[special tasks]]; sequential = s"))
    await flow.trigger("1/build", downstream=True)
    assert await flow.outcome() == "completed"
    assert await rerun(flow) == "1/build 1/either 1/s 1/use 2/either 2/s 2/use"
    order = await last_order(flow)
    assert order[0] == "1/build"
    assert order.index("1/s") < order.index("2/s") < order.index("2/either")


async def test_a_follower_still_waits_for_a_parent_that_has_not_run(live):
    flow = Workflow(live)
    await flow.start("a => b => c; slow => c", play={"mode": "skip", "paused": True})
    await flow.hold("1/slow")
    await flow.play()
    await flow.reaches("1/c", "waiting")
    assert (await flow.trigger("1/a", downstream=True))["downstream"] == ["1/b"]
    await flow.reaches("1/b", "succeeded", submits=2)
    assert (await flow.instances())["1/c"]["waits_for"] == "prerequisites"
    await flow.release(all=True)
    assert (await flow.outcome(), await rerun(flow)) == ("completed", "1/a 1/b")


async def test_only_the_branch_that_is_taken_now_runs(live):
    runtime = "[[a]]; script = (( CYLC_TASK_SUBMIT_NUMBER > 1 ))"
    flow = await Workflow(live).start("a? => good; a:fail? => mend; good | mend => end", runtime)
    await flow.outcome()
    await flow.trigger("1/a", downstream=True)
    assert await flow.outcome() == "completed"
    assert await flow.states() == dict.fromkeys(("1/a", "1/end", "1/good"), "succeeded")
    assert await rerun(flow) == "1/a 1/end"


async def test_an_external_trigger_that_was_met_stays_met(live):
    special = '[[special tasks]]; external-trigger = b("go")'
    flow = await Workflow(live).start("a => b", "", special, play={"mode": "skip"})
    await flow.ext_trigger(message="go", id="one")
    await flow.outcome()
    await flow.trigger("1/a", downstream=True)
    assert (await flow.outcome(), await rerun(flow)) == ("completed", "1/a 1/b")


async def test_a_named_task_waits_for_a_named_ancestor(live):
    flow = await finished(live, "a => b => c")
    answer = await flow.trigger("1/a", "1/c", downstream=True)
    assert (answer["ids"], answer["downstream"]) == (["1/a", "1/c"], ["1/b"])
    await flow.outcome()
    assert await last_order(flow) == ["1/a", "1/b", "1/c"]


async def test_a_glob_reaches_finished_cycles_but_a_lone_star_does_not(live):
    days = "initial cycle point = 20300108; final cycle point = 20300111"
    flow = await finished(live, {"P1D": "a[-P1D] => a"}, days)
    assert (await flow.trigger("*/a", dry_run=True))["ids"] == ["20300111T0000Z/a"]
    assert (await flow.trigger("2030010*/*"))["ids"] == ["20300108T0000Z/a", "20300109T0000Z/a"]
    await flow.outcome()
    assert await last_order(flow) == ["20300108T0000Z/a", "20300109T0000Z/a"]


@on_one_hub("seed", range(6))
async def test_in_any_graph_just_the_descendants_run_again_each_after_its_parents(live, seed):
    draw, names = random.Random(seed), "abcde"
    arrows = [
        f"{parent}{offset} => {child}"
        for parent in names
        for child in names
        for offset in ("", "[-P1]", "[^]")
        if (parent < child or offset == "[-P1]") and draw.random() < 0.15
    ]
    flow = await finished(
        live, {"P1": "; ".join([*names, *arrows])}, cycles(4, "runahead limit = P1")
    )
    edges = (await flow.graph())["edges"]
    reached = set(roots := draw.sample(sorted(await flow.states()), 2))
    while more := {child for parent, child in edges if parent in reached} - reached:
        reached |= more
    await flow.trigger(*roots, downstream=True)
    assert await flow.outcome() == "completed"
    assert sorted(await last_order(flow)) == sorted(reached)
    events = [each for each in (await flow.events(limit=1000))["items"] if each["submit"] == 2]
    place = {(each["id"], each["event"]): place for place, each in enumerate(events)}
    inside = [(parent, child) for parent, child in edges if parent in reached]
    assert all(place[parent, "succeeded"] < place[child, "submitted"] for parent, child in inside)
