"""Gives a queue its work, and prints what that took as JSON.

The producers are coroutines of this process. A peer's workers are processes beside it.
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.usage import cpu_seconds

PRODUCERS = 64
WARM_UP = 2 * PRODUCERS  # jobs
IDLE = 0.02  # seconds before each job whose start is timed


class Trial(NamedTuple):
    store: str  # a database's URL, or a folder
    servers: list[int]  # the processes, besides this one and its own, whose CPU time counts
    jobs: int
    per_call: int  # 0 times the start of single jobs on an idle queue
    workers: int  # processes
    width: int  # how many jobs each takes at once


@dataclass
class Queue:
    submit: Callable[[dict[str, Any]], Awaitable[object]]
    is_busy: Callable[[], Awaitable[bool]]  # whether any job's end is not recorded yet
    succeeded: Callable[[], Awaitable[int]]
    submit_many: Callable[[int], Awaitable[object]] | None = None


Connect = Callable[[Trial], AbstractAsyncContextManager[Queue]]


def main(
    connect: Connect,
    work: Callable[[Trial], object] | None = None,
    run: Callable[[Any], Any] = asyncio.run,
) -> None:
    trial = Trial(*json.loads(sys.argv[1]))
    if work and sys.argv[2:] == ["work"]:
        work(trial)
    else:
        print(json.dumps(run(_measure(connect, trial))))


async def _measure(connect: Connect, trial: Trial) -> dict[str, float]:
    async with connect(trial) as queue:
        with _workers(trial.workers):
            await _push(queue, WARM_UP, 1)
            await asyncio.sleep(1)  # for the last worker to come up
            found = await (_rate if trial.per_call else _wait_to_start)(queue, trial)
            if (succeeded := await queue.succeeded()) != WARM_UP + trial.jobs:
                raise SystemExit(f"{succeeded} of {WARM_UP + trial.jobs} jobs succeeded.")
    return found


@contextmanager
def _workers(count: int) -> Iterator[None]:
    argv = [sys.executable, *sys.orig_argv[1:], "work"]
    workers = [subprocess.Popen(argv, stdout=subprocess.DEVNULL) for _ in range(count)]
    try:
        yield
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()


async def _rate(queue: Queue, trial: Trial) -> dict[str, float]:
    pids = [os.getpid(), *trial.servers]
    cpu, began = cpu_seconds(pids), time.monotonic()
    await _push(queue, trial.jobs, trial.per_call)
    seconds = time.monotonic() - began
    return {"seconds": seconds / trial.jobs, "cpu": (cpu_seconds(pids) - cpu) / trial.jobs}


async def _push(queue: Queue, jobs: int, per_call: int) -> None:
    calls = iter(range(jobs // per_call))

    async def produce() -> None:
        for _ in calls:
            if per_call == 1:
                await queue.submit({})
            else:
                assert queue.submit_many
                await queue.submit_many(per_call)

    await asyncio.gather(*(produce() for _ in range(PRODUCERS)))
    await _drain(queue)


async def _wait_to_start(queue: Queue, trial: Trial) -> dict[str, float]:
    with tempfile.NamedTemporaryFile() as stamps:
        for _ in range(trial.jobs):
            await asyncio.sleep(IDLE)
            await queue.submit({"stamps": stamps.name, "sent": time.monotonic()})
            await _drain(queue)
        waits = Path(stamps.name).read_text().split()
    return {"seconds": statistics.median(map(float, waits))}


async def _drain(queue: Queue) -> None:
    while True:
        await asyncio.sleep(0.01)
        if not await queue.is_busy():
            return
