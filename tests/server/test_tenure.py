"""What a temporary Hub does about the work that an earlier Hub has left."""

from tests.support.workflows import Workflow
from tockwork_server.executor import executor

ONE_COMMAND = "lasts for one command"


async def test_an_older_job_keeps_no_place_in_a_queue_once_it_is_over(start_hub, gate, monkeypatch):
    monkeypatch.setattr(executor, "LOOK_AGAIN", 0.02)
    first = await start_hub()
    for name in ("needed", "other"):
        await first.call("queue.put", name=name, limit=1)
    older = [await first.shell(f"echo up; {gate.wait}", queue=name) for name in ("needed", "other")]
    for id in older:
        await first.printed(id, "up")
    await first.stop()
    live = await start_hub(temporary=True)
    own = await live.shell("true", queue="needed")
    assert await live.state_of(own) == "queued"
    gate.open()
    assert (await live.ended(own))["state"] == "succeeded"
    assert [await live.state_of(id) for id in older] == ["succeeded", "running"]


async def test_why_names_the_hub_that_is_missing(start_hub, gate):
    first = await start_hub(settings="node.slots = 1")
    running, queued = [await first.shell(f"echo up; {gate.wait}") for _ in range(2)]
    await Workflow(first).start("a")
    await first.printed(running, "up")
    await first.stop()
    live = await start_hub(temporary=True)
    answers = [await live.call("job.why", id=id) for id in (running, queued)]
    answers += [await Workflow(live).why(), await Workflow(live).why(id="1/a")]
    assert [each["code"] for each in answers] == ["node_down", "node_down", "stranded", "stranded"]
    assert all(ONE_COMMAND in it["reason"] and "tockwork serve" in it["advice"] for it in answers)


async def test_schedules_need_no_other_hub_if_one_stands_by(start_hub):
    live = await start_hub(temporary=True)
    await live.call("clockwork.put", name="it", rule="every day", command="noop")
    assert (await live.call("clockwork.why", name="it"))["code"] == "not_firing"
    await start_hub()
    assert (await live.call("clockwork.why", name="it"))["code"] == "not_due"
