"""What ages away, and what never does."""

import pytest
import sqlalchemy as sa

from tests.support.waiting import eventually
from tockwork_server import settings, tables
from tockwork_server.errors import Invalid
from tockwork_server.namespace import Namespace, Retention
from tockwork_server.roles import Caller
from tockwork_tasks.retention import pruner, queries, trusted_time
from tockwork_tasks.retention.pruner import Pruner

kept = sa.Table("kept", sa.MetaData(), sa.Column("job", sa.Integer, primary_key=True))
DAY = 86400
KEEPER = Namespace("keeper", retention=Retention(job_columns=[kept.c.job]))


async def prune(live, days=0):
    live.clock.step(days * DAY)
    await live.hub.service(Pruner).prune()


async def column(live, column):
    return await live.hub.store.read(lambda db: sorted(db.scalars(sa.select(column))))


async def noops(live, count):
    ids = (await live.call("job.submit_many", jobs=[{"command": "noop"}] * count))["ids"]
    for id in ids:
        await live.ended(id)
    return ids


def names(folder):
    return sorted(path.name for path in folder.rglob("*.*"))


async def test_history_goes_after_thirty_days_and_unfinished_work_stays(live_on_each, gate):
    live = live_on_each
    await live.run("shell", {"script": "exit 1"}, retries=1, retry_delay=0, idempotency_key="k")
    running = await live.shell(f"echo begun; {gate.wait}")
    await live.printed(running, "begun")
    read, unread = [(await live.run("notify", {"message": text}))["result"] for text in "ab"]
    await live.call("inbox.ack", ids=[read["notice"]])
    for name in ("gone", "live"):
        await live.call("token.create", name=name, role="read")
    await live.call("token.revoke", name="gone")
    (live.home / "attempts/1.1.0.5").touch()

    await prune(live, 29)
    assert len(await column(live, tables.jobs.c.id)) == 4
    assert names(live.home / "logs") == ["1.1.log", "1.2.log", "2.1.log"]
    assert len(await column(live, tables.events.c.id)) == 1
    queued = (await live.call("job.submit", command="nobody.offers"))["id"]
    await prune(live, 31)
    assert await column(live, tables.jobs.c.id) == [running, queued]
    assert names(live.home / "logs") == ["2.1.log"]
    assert [name[:4] for name in names(live.home / "attempts")] == ["2.1."]
    notices = await column(live, tables.notices.c.id)
    assert (read["notice"] in notices, unread["notice"] in notices) == (False, True)
    assert (await column(live, tables.tokens.c.name))[1:] == ["live"]
    for each in (tables.attempts.c.job, tables.audit.c.id, tables.first_results.c.key):
        assert await column(live, each) == []
    gate.open()
    assert (await live.ended(running))["state"] == "succeeded"
    assert (await live.run("noop"))["id"] > queued


async def test_kept_jobs_cost_a_pass_one_batch_and_go_once_they_are_let_go(
    start_hub, database, monkeypatch
):
    monkeypatch.setattr(queries, "BATCH", 5)
    live = await start_hub(database=database, extra=[KEEPER])
    store = live.hub.store
    ids = await noops(live, 40)
    await store.write(lambda tx: kept.create(tx.connection))
    await store.write(lambda tx: tx.run(kept.insert(), [{"job": id} for id in ids[:30]]))
    await prune(live, 31)
    assert await column(live, tables.jobs.c.id) == ids[:30]

    looked_at, ended_jobs = [], queries.ended_jobs

    def spy(*args):
        looked_at.extend(rows := ended_jobs(*args))
        return rows

    monkeypatch.setattr(queries, "ended_jobs", spy)
    await prune(live)
    assert len(looked_at) == 5
    await store.write(lambda tx: tx.run(kept.delete().where(kept.c.job != ids[12])))
    for _ in range(2):
        await prune(live)
    assert await column(live, tables.jobs.c.id) == [ids[12]]


async def test_a_job_retried_between_the_look_and_the_delete_stays(live):
    job = await live.call("job.submit", command="nobody.offers")
    await live.call("job.cancel", id=job["id"])
    await live.call("job.retry", id=job["id"])
    store = live.hub.store
    assert await store.write(lambda tx: queries.delete_jobs(tx, [job["id"]], tx.now + 1, [])) == []


@pytest.mark.logs_errors
async def test_each_namespace_is_drained_even_if_another_fails(start_hub):
    ages = []

    def three_batches(hub, tx, before):
        ages.append(round((tx.now - before) / DAY))
        return len(ages) < 3

    extra = [
        Namespace("broken", retention=Retention(lambda *_: 1 / 0)),
        Namespace("sound", retention=Retention(three_batches)),
    ]
    live = await start_hub(extra=extra, settings="[retention]\ndays = 7")
    await noops(live, 1)
    await prune(live, 8)
    assert (ages, await column(live, tables.jobs.c.id)) == ([7, 7, 7], [])


async def test_it_runs_by_itself_but_not_on_a_temporary_hub(start_hub, monkeypatch):
    monkeypatch.setattr(pruner, "EVERY", 0)
    monkeypatch.setattr(trusted_time, "PROBATION", 0)
    hubs = [await start_hub("temporary", temporary=True), await start_hub("lasting")]
    for live in hubs:
        await noops(live, 1)
        live.clock.step(31 * DAY)

    async def is_empty():
        return not await column(hubs[1], tables.jobs.c.id)

    await eventually(is_empty)
    assert await column(hubs[0], tables.jobs.c.id) == [1]


async def test_the_longest_retention_holds_and_each_node_removes_its_own_logs(start_hub, postgres):
    database = postgres.new_database()
    a = await start_hub("a", node="a", database=database, settings="[retention]\ndays = 5")
    b = await start_hub("b", node="b", database=database, settings="[retention]\ndays = 1")
    await a.run("shell", {"script": "echo hi"}, node="a")
    await prune(b, 3)
    assert await column(a, tables.jobs.c.id) == [1]
    await prune(b, 3)
    assert (await column(a, tables.jobs.c.id), names(a.home / "logs")) == ([], ["1.1.log"])
    await prune(a, 6)
    assert names(a.home / "logs") == []


async def test_an_owners_revoked_token_is_never_forgotten_and_so_never_comes_back(live):
    old = live.token
    await live.token_of(Caller("admin", "admin"))
    await prune(live, 31)
    await live.restart()
    assert live.token != old


@pytest.mark.parametrize("days", ["0", "-1", '"30"', "nan"])
def test_a_bad_retention_is_refused(days):
    with pytest.raises(Invalid, match=r"retention\.days"):
        settings.parse(f"[retention]\ndays = {days}")
