"""Measures the rows that are asked for, and prints each figure with its target."""

import argparse
import os
import platform
from collections.abc import Callable, Iterator

from benchmarks.bench import Bench
from benchmarks.report import Figure
from benchmarks.rows import contention, far_hosts, growth, jobs, schedules, workflows

ROWS: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "single": jobs.single,
    "batched": jobs.batched,
    "latency": jobs.latency,
    "firing": schedules.firing,
    "queues": contention.many_queues,
    "big-commands": contention.big_commands,
    "nodes": contention.nodes,
    "chain": workflows.chain,
    "graphs": workflows.graphs,
    "ssh": far_hosts.over_ssh,
    "validate": workflows.validate,
    "broadcast": workflows.broadcast,
    "more-schedules": growth.more_schedules,
    "more-tasks": growth.more_tasks,
    "more-history": growth.more_history,
    "idle": schedules.idle,
    "memory": workflows.memory,
    "soak": growth.soak,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"{', '.join(ROWS)}; by default all but soak")
    parser.add_argument("--quick", action="store_true", help="a tenth of the size, and one round")
    args = parser.parse_args()
    if unknown := [name for name in args.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}; the rows are {', '.join(ROWS)}")
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.system()}")
    if args.quick:
        print("The quick form: sizes are a tenth of those named, so the figures prove nothing.")
    missed = 0
    with Bench(quick=args.quick) as bench:
        for name in args.rows or [name for name in ROWS if name != "soak"]:
            print(f"\n{name}: {ROWS[name].__doc__}", flush=True)
            for figure in ROWS[name](bench):
                print(figure, flush=True)
                missed += figure.is_missed
    print(f"\nTargets missed: {missed}")


if __name__ == "__main__":
    main()
