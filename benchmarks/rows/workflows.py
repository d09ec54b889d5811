"""Workflows, beside Cylc and make."""

import os
import subprocess
import time
from collections.abc import Iterator
from typing import Any

from benchmarks import flows
from benchmarks.bench import PEERS, Bench, answer_of, pid_of, timed
from benchmarks.flows import Graph
from benchmarks.report import Figure
from benchmarks.usage import megabytes
from tests.support.processes import Command
from tests.support.waiting import until


def chain(bench: Bench) -> Iterator[Figure]:
    """A chain of 20 tasks, the whole command"""
    graph = flows.chain(bench.size(20))
    ours = bench.median(lambda: command(bench, "run", graph))
    yield from _beside_cylc(ours, _cylc(bench, "play", graph), 40)


def graphs(bench: Bench) -> Iterator[Figure]:
    """A chain of 200 tasks and a fan-out of 1,000, on a running Hub"""
    with bench.hub() as hub:
        yield from _beside_make(bench, hub, "chain", flows.chain(bench.size(200)))
        yield from _beside_make(bench, hub, "fan-out", flows.fan(bench.size(1000)))


def validate(bench: Bench) -> Iterator[Figure]:
    """Validating 5,000 tasks, the whole command"""
    graph = flows.tree(bench.size(5000))
    ours = bench.median(lambda: command(bench, "validate", graph))
    yield from _beside_cylc(ours, bench.median(lambda: _cylc(bench, "validate", graph)), 3)


def broadcast(bench: Bench) -> Iterator[Figure]:
    """One broadcast from the command line"""
    graph = flows.chain(2)
    with bench.hub() as hub:
        hub.client.workflow.put(name="flow", source=flows.source(graph))
        hub.client.workflow.play(name="flow", paused=True)
        ours = min(timed(hub.cli, "broadcast", "flow", "-s", f"[environment]N={n}") for n in "012")
    yield from _beside_cylc(ours, _cylc(bench, "broadcast", graph), 2.5)


def memory(bench: Bench) -> Iterator[Figure]:
    """100 running workflows"""
    names = [f"flow{n}" for n in range(bench.size(100))]
    with bench.hub() as hub:
        client = hub.client
        for name in names:
            client.workflow.put(name=name, source=flows.source(flows.tree(20), "sleep 120"))
            client.workflow.play(name=name)
        time.sleep(2)
        yield Figure("memory of the Hub", megabytes(pid_of(hub)), "MB", at_most=250)
        for name in reversed(names):
            client.workflow.stop(name=name, mode="kill")
        until(lambda: not client.job.list(state="running")["items"])


def command(bench: Bench, verb: str, graph: Graph) -> float:
    folder = flows.write_flow(bench.folder() / "flow", graph)
    return timed(Command(bench.folder()), "workflow", verb, folder)


def play(hub: Any, name: str, **options: Any) -> None:
    state = hub.client.workflow.play(name=name, fresh=True, **options)["state"]
    while state == "running":
        state = hub.client.workflow.wait(name=name, timeout=20)["state"]
    if state != "completed":
        raise SystemExit(f"The workflow {name} is {state}.")


def _beside_make(bench: Bench, hub: Any, name: str, graph: Graph) -> Iterator[Figure]:
    hub.client.workflow.put(name=name, source=flows.source(graph))
    make = ["make", "-s", "-j2", "-C", flows.write_makefile(bench.folder(), graph)]
    # What the Hub's jobs get too, but for the flags of the make that runs this.
    alone = {name: it for name, it in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))}
    ours = bench.median(lambda: timed(play, hub, name))
    theirs = bench.median(lambda: timed(subprocess.run, make, env=alone, check=True))
    yield Figure(f"{name}: tockwork", ours, "s")
    yield Figure(f"{name}: make -j2", theirs, "s")
    yield Figure(f"{name}: time of tockwork to make's", ours / theirs, "x", at_most=8)


def _cylc(bench: Bench, what: str, graph: Graph) -> float:
    home = bench.folder()
    flows.write_flow(home / "cylc-run" / "flow", graph)
    unshared = "unshare", "--map-root-user", "--net", PEERS / "python"
    return float(answer_of(*unshared, "-m", "benchmarks.peers.time_cylc", home, what))


def _beside_cylc(ours: float, theirs: float, target: float) -> Iterator[Figure]:
    yield Figure("tockwork", ours, "s")
    yield Figure("Cylc", theirs, "s")
    yield Figure("speed of tockwork to Cylc's", theirs / ours, "x", at_least=target)
