"""A mistyped queue would escape its limit, so the result says so."""

import pytest

WARNING = (
    "The queue 'backup' is not set up, so it has no limit. Did you mean 'backups'? "
    "If not, set it up."
)


@pytest.fixture
async def live(start_hub):
    live = await start_hub()
    for name, limit in ("backups", 1), ("backups2", 0), ("reports", 0):
        await live.call("queue.put", name=name, limit=limit)
    return live


async def test_each_way_to_make_a_job_warns_of_a_name_that_is_close_to_a_limited_queue(live):
    job = {"command": "noop", "queue": "backup"}
    results = [
        await live.call("job.submit", **job),
        await live.call("job.submit_many", jobs=[job, job, {"command": "noop"}]),
        await live.call("clockwork.put", name="nightly", rule="0 12 * * *", zone="UTC", **job),
    ]
    assert [each["warnings"] for each in results] == [[WARNING]] * 3


async def test_a_known_name_or_one_far_from_any_limited_queue_gets_no_warning(live):
    for queue in "backups", "backups2", "report", "default":
        assert (await live.call("job.submit", command="noop", queue=queue))["warnings"] == []
