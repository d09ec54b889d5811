"""Work beside other work: many queues, a big command, and several nodes."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import datetime
from functools import partial
from itertools import cycle
from typing import Any

from benchmarks import flows
from benchmarks.bench import Bench, timed
from benchmarks.report import Figure
from benchmarks.rows.jobs import STORES
from tests.support.relay import Relay

WAITING, QUEUES = 50_000, 10_000
TASKS, PUTS = 50_000, 10_000
ROUND_TRIP = 0.002  # seconds that are added to each
CHAINED = 720  # tasks, in all chains together


def many_queues(bench: Bench) -> Iterator[Figure]:
    """A job beside 50,000 that wait in 10,000 queues, against the same in one queue"""
    one, many = (_beside_backlog(bench, queues) for queues in (1, bench.size(QUEUES)))
    yield Figure("beside one queue", one * 1000, "ms")
    yield Figure("beside many queues", many * 1000, "ms")
    yield Figure("time beside many to time beside one", many / one, "x", at_most=2)


def big_commands(bench: Bench) -> Iterator[Figure]:
    """How late a schedule for every second fires during one big command"""
    for store in STORES:
        with bench.hub(None if store == "SQLite" else bench.postgres.new_database()) as hub:
            for name, command in _big_commands(bench, hub.client):
                yield Figure(f"{name}, on {store}", _lateness(hub.client, command), "s", at_most=2)


def nodes(bench: Bench) -> Iterator[Figure]:
    """Workflows on three nodes and on one, with 2 ms added to each round trip to PostgreSQL"""
    # Few chains wait for their own links, which no further node can hurry.
    for chains, target in (36, 2), (6, None):
        one, three = (_chains(bench, chains, count) for count in (1, 3))
        yield Figure(f"{chains} chains: one node", one, "s")
        yield Figure(f"{chains} chains: three nodes", three, "s")
        yield Figure(f"{chains} chains: speed of three to one's", one / three, "x", at_least=target)


def _beside_backlog(bench: Bench, queues: int) -> float:
    """The backlog waits for a job type that no node offers."""
    with bench.hub() as hub:
        client = hub.client
        backlog = [{"command": "a", "queue": f"q{n % queues}"} for n in range(bench.size(WAITING))]
        for start in range(0, len(backlog), 5000):
            client.job.submit_many(jobs=backlog[start : start + 5000])

        def run_jobs() -> None:
            for _ in range(100):
                client.job.wait(id=client.job.submit(command="job")["id"])

        run_jobs()
        return bench.median(lambda: timed(run_jobs)) / 100


def _big_commands(bench: Bench, client: Any) -> Iterator[tuple[str, Callable[[], object]]]:
    graph: flows.Graph = dict.fromkeys(f"t{n}" for n in range(bench.size(TASKS)))
    client.workflow.put(name="big", source=flows.source(graph))
    client.workflow.play(name="big", paused=True)
    client.workflow.release(name="big", ids=["1/t0"])  # which first makes every instance
    yield "workflow.hold", partial(client.workflow.hold, name="big", ids=["1/*"])
    yield "workflow.set", partial(client.workflow.set, name="big", ids=["1/*"])
    steps = [
        {"task": "clockwork.put", "args": {"name": f"s{n}", "rule": "@yearly", "command": "noop"}}
        for n in range(bench.size(PUTS))
    ]
    yield "an atomic plan", partial(_run_plan, client, {"steps": steps, "atomic": True})


def _run_plan(client: Any, plan: dict[str, Any]) -> None:
    run = client.plan.run(plan=plan)
    while run["state"] == "running":
        run = client.plan.wait(id=run["id"], timeout=20)
    if run["state"] != "succeeded":
        raise SystemExit(f"The plan is {run['state']}.")


def _lateness(client: Any, command: Callable[[], object]) -> float:
    client.clockwork.put(name="pulse", rule="every second", command="noop", while_busy="parallel")
    time.sleep(1.5)
    command()
    time.sleep(2)
    runs = [run for run in client.items("clockwork.history", name="pulse") if run["started"]]
    client.clockwork.delete(name="pulse")
    read = datetime.fromisoformat
    return max((read(run["started"]) - read(run["nominal"])).total_seconds() for run in runs)


def _chains(bench: Bench, chains: int, count: int) -> float:
    source = flows.source(flows.chain(bench.size(CHAINED) // chains))
    url, port = bench.postgres.new_database(), bench.postgres.port
    with closing(Relay(port, delay=ROUND_TRIP)) as relay, ExitStack() as stack:
        far = url.replace(f":{port}/", f":{relay.port}/")
        hubs = [stack.enter_context(bench.hub(far, node=f"node{n}")) for n in range(count)]
        client, names = hubs[0].client, [f"chain{n}" for n in range(chains)]
        for name, hub in zip(names, cycle(hubs)):  # a run goes to the node that is asked to play it
            hub.client.workflow.put(name=name, source=source)
            hub.client.workflow.play(name=name, mode="skip", paused=True)
        began = time.monotonic()
        with ThreadPoolExecutor(chains) as callers:  # or the first would end before the last began
            list(
                callers.map(lambda name, it: it.client.workflow.play(name=name), names, cycle(hubs))
            )
        for name in names:
            while (state := client.workflow.wait(name=name, timeout=20)["state"]) != "completed":
                if state != "running":
                    raise SystemExit(f"The workflow {name} is {state}.")
        return time.monotonic() - began
