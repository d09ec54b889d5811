"""One Hub's campaign: set the work going, deal the faults, let it all end, and gather the evidence."""

import itertools
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

import sqlalchemy as sa

from chaos import faults, ledger, records, work
from chaos.callers import ERRANDS, Caller
from chaos.evidence import Evidence
from chaos.stages import STAGES, Stage
from tockwork_server.store.database import Database
from tockwork_server.store.urls import open_database

RECOVERY = 90  # seconds, from the last fault until all must have ended


class Terms(NamedTuple):
    seed: int
    faults: int  # for each Hub
    kinds: Sequence[str]
    mounts: bool
    plant: str


class Result(NamedTuple):
    faults: Counter[str]
    evidence: Evidence
    recovery: float


def run(folder: Path, terms: Terms) -> Result:
    """The folder's name says on which stage."""
    seed = f"{terms.seed} {folder.name}"
    with ExitStack() as cleanup:
        stage = Stage(folder, cleanup, mounts=terms.mounts, plant=terms.plant)
        STAGES[folder.name](stage)
        for server in stage.servers:
            server.wait_until_up()
        owner, calm, numbers = Caller(stage, seed, cleanup), threading.Event(), itertools.count(1)
        owner.set_up()
        callers = [
            _in_background(Caller(stage, f"{seed} {n}", cleanup).repeat, errand, numbers, calm)
            for n, errand in enumerate(ERRANDS + [Caller.submit_far_jobs] * stage.has_far_host)
        ]
        drawn = faults.draw(Random(seed), stage.parts, terms.kinds, terms.faults)
        faults.deal(drawn, stage)
        calm.set()
        began = time.monotonic()
        store = cleanup.enter_context(closing(open_database(stage.url)))
        _recover(stage, store, owner, callers)
        recovery = time.monotonic() - began
        logs = {each.log.name: each.log.read_text("utf-8") for each in stage.servers}
        evidence = Evidence(ledger.read(stage.ledger), records.read(store), logs)
    return Result(Counter(fault.kind for fault in drawn), evidence, recovery)


def _recover(stage: Stage, store: Database, owner: Caller, callers: list[threading.Thread]) -> None:
    deadline = time.monotonic() + RECOVERY

    def expect(what: str, has_happened: Callable[[], object]) -> None:
        while time.monotonic() < deadline:
            faults.revive(stage.parts)
            with suppress(sa.exc.OperationalError):  # the database may still be starting
                if has_happened():
                    return
            time.sleep(0.5)
        ledger.write(stage.ledger, ledger.Entry("stuck", "-", details=("never:", *what.split())))

    def fire_again() -> bool:
        counts.append(Counter(run.schedule for run in records.read(store).firings))
        return all(counts[-1][name] > counts[0][name] for name in work.SCHEDULES)

    counts: list[Counter[str]] = []
    expect("each schedule fires again", fire_again)
    callers = [*callers, _in_background(owner.pause_schedules)]
    expect("each caller gets its answer", lambda: not any(each.is_alive() for each in callers))
    expect("nothing is under way", lambda: not records.read(store).under_way())


def _in_background(function: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=args, daemon=True)
    thread.start()
    return thread
