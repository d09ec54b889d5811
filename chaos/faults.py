"""The kinds of fault, how a seed draws them, and how they are dealt. Several hold at once."""

import signal
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from random import Random
from typing import Any, NamedTuple

from chaos import ledger, setbacks
from chaos.machines import Clock, Database, Disk, Part, Server
from chaos.stages import Link, Sshd, Stage

LOOK = 0.2
GAP = 0.5  # mean seconds from one fault to the next
LONG = 0.05  # the share of faults that outlast a lease
YEAR = 365 * 86_400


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


def _cut(sshd: Sshd, seconds: float) -> None:
    """Again and again, so that some cuts fall within a submission."""
    for _ in range(1 + int(seconds * 4)):
        sshd.host.cut()
        time.sleep(0.25)


def _restart_sshd(sshd: Sshd, seconds: float) -> None:
    sshd.host.down()
    time.sleep(seconds)
    sshd.host.up()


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


def _leap(clock: Clock, seconds: float) -> None:
    """Years ahead, and back."""
    away, distance = clock.now(), YEAR * (1 + seconds)
    clock.step(distance)
    time.sleep(1 + seconds)
    clock.step(-distance)
    if clock.ledger:
        ledger.write(clock.ledger, ledger.Entry("leap", "-", details=(str(away), str(clock.now()))))


class Kind(NamedTuple):
    part: type[Part] | None  # None for a fault of the whole stage, which has no other meanwhile
    weight: float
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
    "cut ssh connections": Kind(Sshd, 6, _cut),
    "sshd restart": Kind(Sshd, 3, _restart_sshd),
    "full disk": Kind(Disk, 7, partial(_fill, of_files=False)),
    "full disk with no inodes": Kind(Disk, 7, partial(_fill, of_files=True)),
    "clock step forward": Kind(Clock, 6, _step_forward),
    "clock step back": Kind(Clock, 6, _step_back),
    "clock leap": Kind(Clock, 1.5, _leap),
    "restore of a backup": Kind(None, 0.3, setbacks.restore),
}


class Fault(NamedTuple):
    gap: float  # seconds after the one before
    kind: str
    part: Part | None
    seconds: float


def draw(random: Random, parts: Sequence[Part], kinds: Sequence[str], count: int) -> list[Fault]:
    """Each kind that is possible comes at least once, if there are enough faults for that."""
    targets = {kind: _targets(KINDS[kind], parts) for kind in kinds}
    possible = [kind for kind in kinds if targets[kind]]
    weights = [KINDS[kind].weight for kind in possible]
    drawn = possible + random.choices(possible, weights, k=max(count - len(possible), 0))
    return [
        Fault(
            random.expovariate(1 / GAP),
            kind,
            random.choice(targets[kind]),
            random.uniform(3, 9) if random.random() < LONG else random.uniform(0.05, 1),
        )
        for kind in random.sample(drawn, count)
    ]


def _targets(kind: Kind, parts: Sequence[Part]) -> Sequence[Part | None]:
    return [part for part in parts if isinstance(part, kind.part)] if kind.part else [None]


def deal(faults: Sequence[Fault], stage: Stage) -> None:
    """Return when the last is over. One whose part still has a fault waits, and the others go on."""
    parts, dealt = stage.parts, list[Future[None]]()

    def happen(fault: Fault) -> None:
        name = fault.part.name if fault.part else "the Hub"
        with (stage.folder / "faults").open("a", encoding="utf-8") as file:
            print(f"{time.time():.3f} {fault.kind}, {name}, {fault.seconds:.2f} s", file=file)
        KINDS[fault.kind].happen(fault.part or stage, fault.seconds)

    def happen_in_turn(fault: Fault, part: Part) -> None:
        with part.busy:
            happen(fault)
            time.sleep(fault.gap)

    def wait_until_at_most(count: int) -> None:
        revive(parts)
        while sum(not each.done() for each in dealt) > count:
            time.sleep(LOOK)
            revive(parts)

    with ThreadPoolExecutor(len(parts) + 2) as threads:
        for fault in faults:
            time.sleep(fault.gap)
            if fault.part:
                wait_until_at_most(len(parts))
                dealt.append(threads.submit(happen_in_turn, fault, fault.part))
            else:
                wait_until_at_most(0)
                revive(parts)
                happen(fault)
        wait_until_at_most(0)
    for each in dealt:
        each.result()


def revive(parts: Sequence[Part]) -> None:
    for part in parts:
        if part.busy.acquire(blocking=False):
            try:
                part.revive()
            finally:
                part.busy.release()
