"""The kinds of fault, how a seed draws them, and how they are dealt. Several hold at once."""

import signal
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from chaos.machines import Clock, Database, Disk, Part, Server
from chaos.stages import Link

LOOK = 0.2
GAP = 0.7  # mean seconds from one fault to the next
LONG = 0.05  # the share of faults that outlast a lease


def _end(server: Server, seconds: float, *, by: signal.Signals) -> None:
    server.wait_until_up()
    server.end(by)
    time.sleep(seconds)
    server.wait_until_up()


def _freeze(server: Server, seconds: float) -> None:
    server.wait_until_up()
    server.send(signal.SIGSTOP)
    time.sleep(seconds)
    server.send(signal.SIGCONT)


def _restart(database: Database, seconds: float, *, mode: str) -> None:
    database.stop(mode)
    time.sleep(seconds / 2)
    database.revive()


def _silence(link: Link, seconds: float) -> None:
    link.relay.cut()
    time.sleep(seconds)
    link.relay.mend()


def _reset(link: Link, seconds: float) -> None:
    link.relay.cut()
    time.sleep(seconds / 4)
    link.relay.hang_up()
    link.relay.mend()


def _lose_answers(link: Link, seconds: float) -> None:
    link.relay.last_words = b"COMMIT"
    time.sleep(seconds)
    link.relay.last_words = None


def _fill(disk: Disk, seconds: float, *, of_files: bool) -> None:
    with disk.full(of_files=of_files):
        time.sleep(seconds)


def _step_forward(clock: Clock, seconds: float) -> None:
    clock.step(3 * seconds**2)


def _step_back(clock: Clock, seconds: float) -> None:
    """By a minute, of which all but a little is made good, so that schedules go on."""
    clock.step(-60)
    time.sleep(seconds)
    clock.step(60 - seconds)


class Kind(NamedTuple):
    part: type[Part]
    weight: int
    happen: Callable[[Any, float], None]


KINDS = {
    "kill -9": Kind(Server, 10, partial(_end, by=signal.SIGKILL)),
    "SIGTERM": Kind(Server, 2, partial(_end, by=signal.SIGTERM)),
    "SIGSTOP and SIGCONT": Kind(Server, 14, _freeze),
    "database restart": Kind(Database, 2, partial(_restart, mode="fast")),
    "database crash": Kind(Database, 2, partial(_restart, mode="immediate")),
    "silent connection": Kind(Link, 6, _silence),
    "reset connection": Kind(Link, 6, _reset),
    "commit without an answer": Kind(Link, 8, _lose_answers),
    "full disk": Kind(Disk, 7, partial(_fill, of_files=False)),
    "full disk with no inodes": Kind(Disk, 7, partial(_fill, of_files=True)),
    "clock step forward": Kind(Clock, 6, _step_forward),
    "clock step back": Kind(Clock, 6, _step_back),
}


class Fault(NamedTuple):
    gap: float  # seconds after the one before
    kind: str
    part: Part
    seconds: float


def draw(random: Random, parts: Sequence[Part], kinds: Sequence[str], count: int) -> list[Fault]:
    targets = {kind: [p for p in parts if isinstance(p, KINDS[kind].part)] for kind in kinds}
    possible = [kind for kind in kinds if targets[kind]]
    return [
        Fault(
            random.expovariate(1 / GAP),
            kind,
            random.choice(targets[kind]),
            random.uniform(3, 9) if random.random() < LONG else random.uniform(0.05, 1),
        )
        for kind in random.choices(possible, [KINDS[kind].weight for kind in possible], k=count)
    ]


def deal(faults: Sequence[Fault], parts: Sequence[Part], log: Path) -> None:
    """Return when the last is over. One whose part still has a fault waits, and the others go on."""

    def happen(fault: Fault) -> None:
        with fault.part.busy:
            with log.open("a", encoding="utf-8") as file:
                print(
                    f"{time.time():.3f} {fault.kind}, {fault.part.name}, {fault.seconds:.2f} s",
                    file=file,
                )
            KINDS[fault.kind].happen(fault.part, fault.seconds)
            time.sleep(fault.gap)

    with ThreadPoolExecutor(len(parts) + 2) as threads:
        dealt: list[Future[None]] = []
        for fault in faults:
            time.sleep(fault.gap)
            revive(parts)
            while sum(not each.done() for each in dealt) > len(parts):
                time.sleep(LOOK)
                revive(parts)
            dealt.append(threads.submit(happen, fault))
        while not all(each.done() for each in dealt):
            time.sleep(LOOK)
            revive(parts)
    for each in dealt:
        each.result()


def revive(parts: Sequence[Part]) -> None:
    for part in parts:
        if part.busy.acquire(blocking=False):
            try:
                part.revive()
            finally:
                part.busy.release()
