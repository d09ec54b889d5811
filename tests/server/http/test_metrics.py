"""GET /metrics."""

from prometheus_client.parser import text_string_to_metric_families

from tests.support.hubs import READER


async def test_metrics_count_the_work_and_keep_a_queues_name_as_text(live_on_each, gate):
    live, odd = live_on_each, 'a "b" \\ {é}'
    await live.run("notify", {"message": "Hi"})
    await live.run("shell", {"script": "exit 1"})
    await live.call("queue.put", name=odd, limit=1)
    ids = [await live.shell(gate.wait, queue=odd) for _ in range(3)]
    live.clock.step(40)
    headers = {"Authorization": f"Bearer {await live.token_of(READER)}"}
    async with live.http.get("/metrics", headers=headers) as response:
        families = text_string_to_metric_families(await response.text())
    seen = {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}
    assert seen["tockwork_queue_wait_seconds", odd] >= 40
    assert {
        ("tockwork_jobs_running", odd): 1,
        ("tockwork_jobs_queued", odd): 2,
        ("tockwork_jobs_queued", "default"): 0,
        ("tockwork_jobs_ended_total", "succeeded"): 1,
        ("tockwork_jobs_ended_total", "failed"): 1,
        ("tockwork_jobs_ended_total", "lost"): 0,
        ("tockwork_nodes", "up"): 1,
        ("tockwork_notices_unread",): 1,
    }.items() <= seen.items()
    gate.open()
    await live.ended(ids[-1])
