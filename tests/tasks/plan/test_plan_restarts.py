from tests.support.plans import listed, noop, reached, shell, step, wait_for
from tests.support.waiting import PATIENCE, until
from tockwork_tasks.plan import queries, runs


def numbered(count):
    half = count // 2
    each = step(
        "job.submit", for_each=list(range(half, count)), command="noop", args={"n": "${each.item}"}
    )
    return [*(noop(n=n) for n in range(half)), each]


def test_no_step_takes_effect_twice_through_kill_9(serve):
    hub = serve()
    plan = [noop("it", n=-1), wait_for("it"), step("plan.run", plan=numbered(200))]
    id = hub.client.call("plan.run", plan=plan)["id"]
    for jobs in (20, 110):
        until(
            lambda n=jobs: any(
                job["id"] > n for job in hub.client.call("job.list", limit=1)["items"]
            )
        )
        hub.kill()
        hub.start()
    assert hub.client.call("plan.wait", id=id, timeout=PATIENCE)["state"] == "succeeded"
    numbers = [job["args"]["n"] for job in hub.client.items("job.list", limit=1000)]
    assert numbers[::-1] == list(range(-1, 200))
    assert len(hub.client.call("plan.history")["items"]) == 2


async def test_another_node_goes_on_with_the_run_of_one_that_stopped(start_hub, postgres):
    database = postgres.new_database()
    first = await start_hub("a", database=database, node="a")
    second = await start_hub("b", database=database, node="b")
    id = (await first.call("plan.run", plan=numbered(80)))["id"]
    await reached(second, id, 5)
    await first.stop()
    assert (await second.call("plan.wait", id=id, timeout=PATIENCE))["state"] == "succeeded"
    assert [job["args"]["n"] for job in await listed(second, "job.list")][::-1] == list(range(80))


async def test_nodes_that_take_a_run_from_each_other_repeat_no_step(start_hub, postgres):
    database = postgres.new_database()
    nodes = [await start_hub(name, database=database, node=name) for name in "ab"]
    id = (await nodes[0].call("plan.run", plan=numbered(80)))["id"]
    for turn in range(1, 5):
        await reached(nodes[0], id, turn * 5)
        nodes[turn % 2].clock.step(2 * runs.LEASE + 1 if turn > 1 else runs.LEASE + 1)
        nodes[turn % 2].hub.store.signals.wake([runs.TOPIC])
    assert (await nodes[1].call("plan.wait", id=id, timeout=PATIENCE))["state"] == "succeeded"
    assert [job["args"]["n"] for job in await listed(nodes[1], "job.list")][::-1] == list(range(80))


async def test_a_temporary_hub_takes_up_only_the_runs_that_it_starts(start_hub, gate):
    live = await start_hub()
    plan = [shell(gate.wait, "it"), wait_for("it", timeout=PATIENCE), noop()]
    id = (await live.call("plan.run", plan=plan))["id"]
    await reached(live, id, 1)
    await live.stop()
    gate.open()
    temporary = await start_hub(temporary=True)
    own = await temporary.call("plan.run", plan=[noop("it"), wait_for("it")], wait=PATIENCE)
    assert own["state"] == "succeeded"
    older = await temporary.call("plan.run", plan=step("job.wait", id=1), wait=PATIENCE)
    assert "only once `tockwork serve` runs" in older["error"]
    row = await temporary.hub.store.read(lambda db: queries.run(db, id))
    assert (row.done, row.epoch) == (1, 0)
    await temporary.stop()
    await live.start()
    assert (await live.call("plan.wait", id=id, timeout=PATIENCE))["state"] == "succeeded"


async def test_a_temporary_hub_does_not_wait_for_the_retry_of_an_older_job(start_hub, database):
    live = await start_hub(database=database)
    failed = await live.run("shell", {"script": "false"})
    await live.stop()
    temporary = await start_hub(database=database, temporary=True)
    plan = step("job.retry", id=failed["id"]) | {"wait": True}
    retried = await temporary.call("plan.run", plan=plan, wait=PATIENCE)
    assert "only once `tockwork serve` runs" in retried["error"]
