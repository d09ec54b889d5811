"""Work that would start itself again is refused, through whatever it comes back."""

import pytest

from tests.support import plans
from tests.support.plans import listed, step
from tests.support.waiting import eventually
from tests.support.workflows import Workflow


def fire(name):
    return step("clockwork.fire", name=name)


def as_job(call):
    return {"command": call["task"], "args": call["args"]}


def submit(call):
    return step("job.submit", **as_job(call))


def run(*steps):
    return step("plan.run", plan=list(steps))


async def schedule(live, name, call, **options):
    await live.call("clockwork.put", name=name, rule="@yearly", **as_job(call), **options)


async def refusal_once_all_has_ended(live):
    async def look():
        jobs = await listed(live, "job.list")
        everything = [*jobs, *await listed(live, "plan.history")]
        errors = [each["error"] for each in everything if "itself" in (each["error"] or "")]
        return errors and all(each["ended"] for each in everything) and (errors[-1], len(jobs))

    error, jobs = await eventually(look)
    assert jobs < 10
    return error


@pytest.mark.parametrize(
    "work",
    [
        run(fire("a")),
        step("plan.run", name="fires a"),
        run(submit(fire("a"))),
        run(submit(run(submit(run(fire("a")))))),
        run(step("clockwork.backfill", name="a", start="2020-01-01", end="2020-02-01", again=True)),
        run(
            step("clockwork.list", step_id="all"),
            step("clockwork.fire", for_each="${steps.all.items}", name="${each.item.name}"),
        ),
    ],
    ids=["plan", "stored plan", "job", "jobs and plans", "backfill", "reference"],
)
async def test_a_schedule_cannot_fire_itself(live, work):
    await live.call("plan.put", name="fires a", plan=[fire("a")])
    await schedule(live, "a", work)
    await live.call("clockwork.fire", name="a")
    assert "'a'" in await refusal_once_all_has_ended(live)
    assert len(await listed(live, "clockwork.history", name="a")) == 1


async def test_a_loop_is_seen_through_a_run_that_waited_and_a_restart(live_on_each):
    live = live_on_each
    await live.call("clockwork.put", name="b", rule="@yearly", command="never offered")
    blocker = (await live.call("clockwork.fire", name="b"))["job"]
    await schedule(live, "b", run(fire("a")))
    await schedule(live, "a", run(fire("b")))
    await live.ended((await live.call("clockwork.fire", name="a"))["job"])
    await live.restart()
    await live.call("job.cancel", id=blocker)
    assert "'a' > 'b' > 'a'" in await refusal_once_all_has_ended(live)


async def test_a_job_cannot_retry_itself_for_ever(live):
    wait = step("job.wait", id=1, go_on=True)
    retry = submit(run(wait, step("job.retry", id=1)))
    await live.call("job.submit", **as_job(run(retry, step("job.get", id=10**6))))
    assert "'1' > '1'" in await refusal_once_all_has_ended(live)


async def test_two_workflows_cannot_play_each_other_for_ever(live):
    for name, other in ("a", "b"), ("b", "a"):
        play = run(
            submit(
                run(step("workflow.wait", name=name), step("workflow.play", name=other, fresh=True))
            )
        )
        await Workflow(live, name).put(definition={"graph": "t", "tasks": {"t": as_job(play)}})
    await Workflow(live, "a").play()
    assert "'a' > 'b' > 'a'" in await refusal_once_all_has_ended(live)


async def test_the_same_schedule_twice_in_a_row_is_no_loop(live):
    await live.call("clockwork.put", name="b", rule="@yearly", command="noop")
    await schedule(live, "a", run(fire("b"), fire("b"), step("clockwork.put", name="a", jitter=1)))
    for _ in range(2):
        job = await live.ended((await live.call("clockwork.fire", name="a"))["job"])
        assert job["state"] == "succeeded"
    assert len(await plans.listed(live, "clockwork.history", name="b")) == 4
