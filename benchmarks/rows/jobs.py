"""No-op Python jobs, on tockwork and on the queues."""

import json
import statistics
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from benchmarks.bench import PEERS, Bench, answer_of, pid_of
from benchmarks.queues.driver import Trial
from benchmarks.report import Figure

Found = dict[str, float]  # seconds and CPU seconds, for each job

STORES = ("SQLite", "PostgreSQL")
NO_TARGET = None, None  # a target is a ratio for each store
# The processes and the width of each peer's workers. The first round tries all, and the best goes on.
SETTINGS = {
    "pgqueuer": [(1, 10), (1, 100), (2, 100)],
    "procrastinate": [(1, 8), (2, 32)],
    "dbos": [(1, 0), (2, 0)],
    "huey": [(1, 1), (1, 4)],
}


def single(bench: Bench) -> Iterator[Figure]:
    """Jobs from 64 producers, one a call, from submit to recorded end"""
    targets = {"pgqueuer": (1.5, 1), "procrastinate": (3, 3), "dbos": (3, 3), "huey": NO_TARGET}
    yield from _rates(bench, targets, bench.size(2000), 1)


def batched(bench: Bench) -> Iterator[Figure]:
    """The same, 100 a call"""
    yield from _rates(
        bench, {"pgqueuer": (1.2, 0.8), "procrastinate": NO_TARGET}, bench.size(7000), 100
    )


def latency(bench: Bench) -> Iterator[Figure]:
    """From submit to start, when idle"""
    targets = {"pgqueuer": 1.25, "procrastinate": None}
    found = _contest(bench, list(targets), 50, 0)
    for name, each in found.items():
        yield Figure(_title(name), each["seconds"] * 1000, "ms")
    for store in STORES:
        for peer, target in targets.items():
            ratio = found[store]["seconds"] / found[peer]["seconds"]
            yield Figure(f"time of {_title(store)} to {peer}'s", ratio, "x", at_most=target)


def on_hub(hub: Any, jobs: int, per_call: int, *servers: int) -> Found:
    trial = Trial(str(hub.home), [pid_of(hub), *servers], jobs, per_call, 0, 0)
    return _run(sys.executable, "tockwork", trial)


def _rates(
    bench: Bench, targets: Mapping[str, tuple[float | None, ...]], jobs: int, per_call: int
) -> Iterator[Figure]:
    found = _contest(bench, list(targets), jobs, per_call)
    for name, each in found.items():
        yield Figure(_title(name), 1 / each["seconds"], "/s")
        yield Figure("  CPU time for a job", each["cpu"] * 1000, "ms")
    for number, store in enumerate(STORES):
        for peer, by_store in targets.items():
            target, ratio = by_store[number], found[peer]["seconds"] / found[store]["seconds"]
            yield Figure(f"rate of {_title(store)} to {peer}'s", ratio, "x", at_least=target)


def _contest(bench: Bench, peers: list[str], jobs: int, per_call: int) -> dict[str, Found]:
    """Medians by name. The rounds take turns, so a slow spell of the machine hits all alike."""
    entrants: dict[str, list[Callable[[], Found]]] = {
        store: [partial(_ours, bench, store, jobs, per_call)] for store in STORES
    }
    for peer in peers:
        entrants[peer] = [
            partial(_theirs, bench, peer, Trial("", [], jobs, per_call, *each))
            for each in SETTINGS[peer]
        ]
    results: dict[str, list[Found]] = {name: [] for name in entrants}
    for _ in range(bench.rounds):
        for name, ways in entrants.items():
            found, best = min(((way(), way) for way in ways), key=lambda each: each[0]["seconds"])
            results[name].append(found)
            entrants[name] = [best]
    return {
        name: {key: statistics.median(each[key] for each in rounds) for key in rounds[0]}
        for name, rounds in results.items()
    }


def _ours(bench: Bench, store: str, jobs: int, per_call: int) -> Found:
    with bench.hub(None if store == "SQLite" else bench.postgres.new_database()) as hub:
        return on_hub(hub, jobs, per_call, bench.postgres_pid)


def _theirs(bench: Bench, peer: str, trial: Trial) -> Found:
    store = str(bench.folder()) if peer == "huey" else bench.postgres.new_database()
    return _run(PEERS / "python", peer, trial._replace(store=store, servers=[bench.postgres_pid]))


def _run(python: object, queue: str, trial: Trial) -> Found:
    found: Found = answer_of(python, "-m", f"benchmarks.queues.on_{queue}", json.dumps(trial))
    return found


def _title(name: str) -> str:
    return f"tockwork on {name}" if name in STORES else name
