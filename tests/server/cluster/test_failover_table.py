"""Each row of the table in docs/nodes.md, with real processes and a real PostgreSQL."""

from tests.support.clusters import (
    assert_it_ticks_on,
    begun,
    ended,
    holders,
    is_gone,
    job,
    listed,
    log,
    shell,
    start_nodes,
    tick,
    why,
)
from tests.support.waiting import until


def test_with_no_master_a_job_waits_for_its_own_node_whether_full_or_down(serve, postgres, gate):
    alpha, beta = start_nodes(
        serve, postgres.new_store(), alpha="master = false", beta="master = false\nslots = 1"
    )
    assert holders(alpha, "master") == []
    first = shell(alpha, gate.wait, node="beta")
    waiting = shell(alpha, "true", node="beta", transfer=True)
    until(lambda: job(alpha, first)["state"] == "running")
    assert "no free slot" in why(alpha, waiting)

    beta.stop()
    assert alpha.client.job.wait(id=waiting, timeout=2)["state"] == "queued"
    assert "'beta', which is down" in why(alpha, waiting)
    assert "no node is the master" in why(alpha, waiting)

    gate.open()
    beta.start()
    assert ended(alpha, waiting)["node"] == "beta"


def test_one_of_several_masters_leads_and_fires_and_another_follows_it(serve, postgres):
    names = ("alpha", "beta", "gamma")
    started = start_nodes(serve, postgres.new_store(), **dict.fromkeys(names, "lease = 4"))
    nodes = dict(zip(names, started, strict=True))
    tick(started[0])
    for end in ("kill", "stop"):
        [master] = {name for node in nodes.values() for name in holders(node, "master")}
        getattr(nodes.pop(master), end)()
        witness = next(iter(nodes.values()))
        until(lambda witness=witness: set(holders(witness, "master")) & set(nodes))
        assert len(holders(witness, "master")) == len(holders(witness, "fires")) == 1
        assert_it_ticks_on(witness)

    orphan = shell(witness, "true", node=master, transfer=True)
    assert ended(witness, orphan)["node"] in nodes


def test_the_master_moves_what_may_be_moved_off_an_overloaded_node(serve, postgres, gate):
    alpha, _ = start_nodes(serve, postgres.new_store(), alpha="", beta="slots = 1")
    first = shell(alpha, gate.wait, node="beta")
    until(lambda: job(alpha, first)["state"] == "running")
    stays = shell(alpha, "true", node="beta")
    assert ended(alpha, shell(alpha, "true", node="beta", transfer=True))["node"] == "alpha"
    assert "Transfer is off" in why(alpha, stays)

    alpha.cli("node", "settings", "beta", "-s", "slots=8", "-s", "max_memory=0")
    until(lambda: listed(alpha)["beta"]["overloaded"])
    assert "above its max_memory of 0%" in why(alpha, stays)
    refuses = shell(alpha, "true", node="beta", transfer=False)
    alpha.client.node.settings(name="beta", settings={"transfer": True})
    assert ended(alpha, stays)["node"] == "alpha"

    alpha.client.node.settings(name="beta", settings={"max_memory": None})
    assert ended(alpha, refuses)["node"] == "beta"


def test_a_stopped_node_interrupts_nothing_and_posts_the_result_when_back(serve, postgres, gate):
    alpha, beta = start_nodes(
        serve, postgres.new_store(), alpha="", beta="slots = 1\nlease = 4\nlost_after = 1"
    )
    id, process = begun(alpha, f"{gate.wait}; echo done", node="beta", transfer=True, retries=1)
    beta.stop()
    assert not is_gone(process)
    gate.open()
    until(lambda: is_gone(process))
    assert alpha.client.job.wait(id=id, timeout=5)["state"] == "running"
    assert "Start that node again" in alpha.client.job.why(id=id)["advice"]

    beta.start()
    found = ended(alpha, id)
    assert (found["state"], found["node"], found["attempt"]) == ("succeeded", "beta", 1)
    assert log(alpha, id).endswith("done\n")

    id, process = begun(alpha, "sleep 120", node="beta")
    alpha.cli("node", "stop", "beta", "--force")
    assert ended(alpha, id)["error"] == "Killed by a forced stop of the node 'beta'."
    assert is_gone(process)
    assert beta.process.wait() == 0
    assert log(alpha, id).startswith(f"{process.pid}\n")


def test_the_queued_jobs_of_a_stopped_node_go_elsewhere_if_they_may(serve, postgres):
    alpha, beta = start_nodes(serve, postgres.new_store(), alpha="slots = 0", beta="slots = 0")
    stays = shell(alpha, "true", node="beta")
    moves = [shell(alpha, "true", node="beta", transfer=True) for _ in range(3)]
    beta.stop()
    assert "The master moves it once another node" in why(alpha, moves[0])
    alpha.client.node.settings(settings={"slots": 1})
    assert [ended(alpha, id)["node"] for id in moves] == ["alpha"] * 3
    assert job(alpha, stays)["state"] == "queued"


def test_a_crashed_nodes_jobs_are_lost_late_and_retried_elsewhere_only_with_transfer(
    serve, postgres, gate
):
    alpha, beta = start_nodes(
        serve, postgres.new_store(), alpha="slots = 0", beta="lease = 3\nlost_after = 7"
    )
    script = f'[ "$TOCKWORK_ATTEMPT" = 2 ] || {gate.wait.replace("for _", "{ for _")}; }}'
    retry = {"retries": 1, "retry_delay": 0}
    jobs = [begun(alpha, script, **options) for options in ({}, retry, retry | {"transfer": True})]
    (once, stays, moves), processes = zip(*jobs, strict=True)
    beta.kill()
    alpha.client.node.settings(settings={"slots": 4})
    until(lambda: listed(alpha)["beta"]["lost_at"])
    assert "It becomes lost unless that node is back by" in why(alpha, once)

    assert ended(alpha, once)["error"] == "Its node, 'beta', was silent for 7 s."
    assert ended(alpha, moves)["node"] == "alpha"
    assert "may still be running" in why(alpha, stays)
    assert not any(map(is_gone, processes))

    beta.start()
    found = ended(alpha, stays)
    assert (found["state"], found["node"], found["attempt"]) == ("succeeded", "beta", 2)
    assert all(map(is_gone, processes))
    assert job(alpha, once)["state"] == "lost"
