"""Frozen nodes, wrong clocks and a database that goes away, with real processes."""

from contextlib import closing
from datetime import UTC, datetime

import psycopg

from tests.support.clusters import (
    assert_it_ticks_on,
    begun,
    ended,
    holders,
    is_gone,
    job,
    listed,
    shell,
    start_nodes,
    tick,
)
from tests.support.relay import Relay
from tests.support.waiting import eventually, until
from tockwork import TockworkError
from tockwork_server.store.postgres import WRITE_LOCK


def test_a_frozen_node_loses_its_roles_and_jobs_and_kills_these_when_it_thaws(
    serve, postgres, gate
):
    database = postgres.new_store()
    [alpha] = start_nodes(serve, database, alpha="lease = 3\nlost_after = 3")
    id, process = begun(alpha, gate.wait, retries=1, retry_delay=0, transfer=True)
    tick(alpha)
    [beta] = start_nodes(serve, database, beta="")
    alpha.suspend()
    until(lambda: job(beta, id)["node"] == "beta")
    assert holders(beta, "fires") == ["beta"]

    alpha.resume()
    until(lambda: is_gone(process) and listed(alpha)["alpha"]["state"] == "up")
    assert holders(alpha, "fires") == holders(alpha, "master") == ["beta"]
    assert_it_ticks_on(alpha)
    gate.open()
    found = ended(alpha, id)
    assert (found["state"], found["node"], found["attempt"]) == ("succeeded", "beta", 2)


def test_a_node_whose_network_is_cut_loses_its_roles_and_posts_its_job_later(serve, postgres, gate):
    database = postgres.new_store()
    with closing(Relay(postgres.port)) as cable:
        far = database.replace(f":{postgres.port}/", f":{cable.port}/")
        [alpha] = start_nodes(serve, far, alpha="lease = 3")
        id, process = begun(alpha, gate.wait, retries=1, transfer=True)
        tick(alpha)
        [beta] = start_nodes(serve, database, beta="")
        cable.cut()
        gate.open()
        until(lambda: is_gone(process) and holders(beta, "fires") == ["beta"])
        assert_it_ticks_on(beta)
        assert job(beta, id)["state"] == "running"

        cable.mend()
        found = ended(beta, id)
        assert (found["state"], found["node"], found["attempt"]) == ("succeeded", "alpha", 1)
        until(lambda: listed(beta)["alpha"]["state"] == "up")
        assert holders(alpha, "fires") == ["beta"]
        assert_it_ticks_on(alpha)


async def test_a_node_that_is_back_in_time_keeps_its_processes_and_only_its_tasks_move(
    serve, start_hub, postgres, gate
):
    database = postgres.new_store()
    [beta] = start_nodes(serve, database, beta="lease = 3")
    id, _ = begun(beta, gate.wait, retries=1, transfer=True)
    plan = {"task": "job.wait", "args": {"id": id}}
    task = beta.client.job.submit(command="plan.run", args={"plan": plan})["id"]
    until(lambda: beta.client.plan.history()["items"])
    alpha = await start_hub(node="alpha", database=database)

    async def task_has_moved():
        return (await alpha.call("job.get", id=task))["node"] == "alpha"

    beta.suspend()
    await eventually(task_has_moved)
    assert [each["kind"] for each in (await alpha.call("inbox.list"))["items"]] == ["node.silent"]
    beta.resume()
    await eventually(lambda: listed(beta)["beta"]["state"] == "up")
    gate.open()
    found = await alpha.ended(id)
    assert (found["state"], found["node"], found["attempt"]) == ("succeeded", "beta", 1)
    assert (await alpha.ended(task))["state"] == "succeeded"
    assert len((await alpha.call("plan.history"))["items"]) == 1


def test_nodes_ride_out_a_restart_of_the_database_that_outlasts_their_leases(serve, postgres, gate):
    short = "lease = 4\nlost_after = 1"
    alpha, beta = start_nodes(serve, postgres.new_store(), alpha=short, beta=short)
    id, process = begun(alpha, "sleep 6", node="beta")
    tick(alpha)
    master = holders(alpha, "master")
    postgres.stop()
    try:
        until(lambda: is_gone(process))
        assert _refusal(alpha) == "unavailable"
    finally:
        postgres.start()

    until(lambda: not (_refusal(alpha) or _refusal(beta)))
    assert ended(alpha, id)["state"] == "succeeded"
    assert_it_ticks_on(beta)
    assert ended(beta, shell(beta, "true", node="alpha"))["state"] == "succeeded"
    assert holders(beta, "master") == master


def test_a_node_whose_clock_is_a_day_ahead_fires_nothing_early_and_outlaws_nobody(
    serve, postgres, tmp_path
):
    (tmp_path / "sitecustomize.py").write_text(
        "import time\nreal = time.time\ntime.time = lambda: real() + 86400\n"
    )
    database = postgres.new_store()
    wrong = serve("wrong", node="wrong", database=database, env={"PYTHONPATH": tmp_path})
    [right] = start_nodes(serve, database, right="")
    right.client.clockwork.put(name="later", rule="in 2 hours", command="noop")
    tick(right)
    assert_it_ticks_on(right)
    assert holders(right, "fires") == ["wrong"]
    assert right.client.clockwork.history(name="later")["items"] == []
    assert datetime.fromisoformat(ended(wrong, shell(wrong, "true"))["ended"]) < datetime.now(UTC)
    assert {node["state"] for node in listed(wrong).values()} == {"up"}


async def test_writers_frozen_between_statements_or_inside_one_are_cut_off(start_hub, postgres):
    database = postgres.new_store()
    live = await start_hub(database=database)
    with live.hub.store.database.writing() as connection:
        setting = connection.exec_driver_sql("SHOW idle_in_transaction_session_timeout").scalar()
    assert setting == "5s"

    frozen = psycopg.connect(database)
    frozen.execute(f"SELECT pg_advisory_xact_lock({WRITE_LOCK})")
    frozen.pgconn.enter_pipeline_mode()
    frozen.pgconn.send_query_params(b"SELECT 1", None)
    frozen.pgconn.send_flush_request()
    frozen.pgconn.flush()
    try:
        assert (await live.run("noop"))["state"] == "succeeded"
    finally:
        frozen.close()


def _refusal(node):
    try:
        node.client.queue.put(name="probe", limit=1)
    except TockworkError as error:
        return error.kind
    return None
