"""job.why, for each way of not running, and the notice for a job without a worker."""

from tests.support.waiting import eventually
from tockwork_tasks.job.watchdog import Watchdog


async def why(live, id):
    answer = await live.call("job.why", id=id)
    return answer["cause"], f"{answer['reason']} {answer['advice']}"


async def submitted(live, command, **options):
    return (await live.call("job.submit", command=command, **options))["id"]


async def test_no_node_offers_the_type(live):
    cause, words = await why(live, await submitted(live, "shel"))
    assert cause == "no_worker"
    assert "Did you mean 'shell'?" in words
    assert '[job_types."shel"]' in words


async def test_the_queue_is_full_and_of_which_jobs(live, gate):
    await live.call("queue.put", name="slow", limit=2)
    first, second, third = [await live.shell(gate.wait, queue="slow") for _ in range(3)]
    cause, words = await why(live, third)
    assert (cause, (await why(live, first))[0]) == ("queue_full", "running")
    assert f"jobs {first}, {second}" in words
    assert "raise the limit" in words


async def test_there_is_no_free_slot(start_hub, gate):
    live = await start_hub(settings="node.slots = 1")
    holder = await live.shell(gate.wait)
    cause, words = await why(live, await submitted(live, "noop"))
    assert (cause, f"runs job {holder}" in words, "slots" in words) == ("no_slot", True, True)


async def test_it_waits_to_retry_until_someone_cuts_that_short(live):
    id = await live.shell("exit $((2 - TOCKWORK_ATTEMPT))", retries=1, retry_delay=1000)

    async def waits():
        return (await why(live, id))[0] == "retry_wait"

    await eventually(waits)
    assert "(retry 1 of 1). Attempt 1: It exited with status 1." in (await why(live, id))[1]
    await live.call("job.retry", id=id)
    assert (await live.ended(id))["state"] == "succeeded"


async def test_its_node_is_down_or_has_never_joined(start_hub):
    await (await start_hub(node="attic")).stop()
    live = await start_hub(node="cellar")
    cause, words = await why(live, await submitted(live, "noop", node="attic"))
    assert (cause, "'attic', which is down" in words) == ("node_down", True)
    cause, words = await why(live, await submitted(live, "noop", node="atic"))
    assert (cause, "Did you mean 'attic'?" in words) == ("node_down", True)


async def test_it_has_ended(live):
    cancelled = await submitted(live, "absent")
    await live.call("job.cancel", id=cancelled)
    for id, state, said in [
        (cancelled, "cancelled", "Cancelled by admin"),
        (await live.shell("true"), "succeeded", "Nothing needs mending"),
        (await live.shell("exit 2"), "failed", "status 2"),
        (await live.shell("kill -9 $PPID 0"), "lost", "vanished"),
    ]:
        await live.ended(id)
        cause, words = await why(live, id)
        assert (cause, said in words) == (state, True)


async def notices_after(live, seconds):
    live.clock.step(seconds)
    await live.hub.service(Watchdog).look()
    items = (await live.call("inbox.list"))["items"]
    return [each for each in items if each["kind"] == "job.no_worker"]


async def test_a_minute_without_a_worker_brings_one_notice(live_on_each):
    live = live_on_each
    live.clock.freeze(live.clock())
    id = await submitted(live, "shel")
    await submitted(live, "shel")
    assert await notices_after(live, 59) == []
    (notice,) = await notices_after(live, 2)
    assert (notice["job"], "Did you mean 'shell'?" in notice["message"]) == (id, True)
    assert await notices_after(live, 600) == [notice]


async def test_the_minute_counts_from_the_loss_of_the_worker(start_hub):
    live = await start_hub(settings='node.slots = 0\njob_types.tidy.argv = ["true"]')
    live.clock.freeze(live.clock())
    id = await submitted(live, "tidy")
    assert await notices_after(live, 3600) == []
    live.configure("")

    async def is_stranded():
        return (await why(live, id))[0] == "no_worker"

    await eventually(is_stranded)
    assert await notices_after(live, 59) == []
    assert len(await notices_after(live, 2)) == 1
