"""The queries that add runs, and that find and change those that have not ended."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import bindparam

from tockwork_server.store.lists import among
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import jobs
from tockwork_tasks.clockwork import queries
from tockwork_tasks.clockwork.model import ALWAYS_KEPT, IN_LINE, Backlog, RunJob, RunRow
from tockwork_tasks.clockwork.tables import OF_SCHEDULE, runs

_OPEN = runs.c.ended.is_(None)
_IN_LINE = runs.c.reason.in_([sa.literal_column(f"'{reason}'") for reason in IN_LINE])
_WAITING = sa.and_(OF_SCHEDULE, _OPEN, runs.c.outcome == "waiting")
_RUNNING = sa.select(runs).where(OF_SCHEDULE, _OPEN, runs.c.outcome == "running")
_SKIP_WAITING = runs.update().where(_WAITING).values(outcome="skipped", outstanding=runs.c.count)
_SKIP_REPLACED = _SKIP_WAITING.where(runs.c.reason != "backfill", runs.c.number < bindparam("by"))
_FIRST_RUNNING = _RUNNING.order_by(runs.c.number).limit(1)
_RUNNING_IN_LINE = _FIRST_RUNNING.where(_IN_LINE)
_FIRST_WAITING = sa.select(runs).where(_WAITING).order_by(runs.c.number).limit(1)
_FIRST_NOT_IN_LINE = _FIRST_WAITING.where(~_IN_LINE)
_RUNNING_JOBS = sa.select(runs.c.schedule, runs.c.job).where(
    among(runs.c.schedule, "ids"), _OPEN, runs.c.outcome == "running"
)
_UNSTARTED = _RUNNING_JOBS.join(jobs, jobs.c.id == runs.c.job).where(jobs.c.attempt == 0)
_BACKLOGS = (
    sa.select(
        runs.c.schedule,
        sa.func.min(runs.c.fired),
        sa.func.min(runs.c.fired).filter(runs.c.outcome == "waiting", ~_IN_LINE),
        sa.func.count().filter(_IN_LINE),
    )
    .where(runs.c.schedule.in_(bindparam("ids", expanding=True)), _OPEN)
    .where(runs.c.outcome.in_(("waiting", "running")))  # or SQLite reads the whole history
    .group_by(runs.c.schedule)
)
_CHANGE_RUN = runs.update().where(OF_SCHEDULE, runs.c.number == bindparam("which"))


def add_runs(tx: Tx, new: Sequence[RunRow]) -> None:
    tx.insert(runs, [vars(run) for run in new])
    pushed_out = [
        {"of": run.schedule, "which": run.number - ALWAYS_KEPT, "spare": True}
        for run in new
        if run.number > ALWAYS_KEPT
    ]
    tx.run(_CHANGE_RUN, pushed_out)


def change_run(tx: Tx, run: RunRow, **values: Any) -> None:
    tx.run(_CHANGE_RUN, {"of": run.schedule, "which": run.number, **values})


def give_job(tx: Tx, run: RunRow, job: int) -> None:
    change_run(tx, run, outcome="running", job=job, queued=tx.now)
    queries.change(tx, run.schedule, last=run.number)


def backlogs(db: Reader, ids: Sequence[int]) -> dict[int, Backlog]:
    return {id: Backlog(*rest) for id, *rest in db.all(_BACKLOGS, {"ids": ids})} if ids else {}


def first_running(db: Reader, schedule: int, *, in_line: bool = False) -> RunRow | None:
    row = db.first(_RUNNING_IN_LINE if in_line else _FIRST_RUNNING, {"of": schedule})
    return RunRow(*row) if row else None


def first_waiting(db: Reader, schedule: int, *, not_in_line: bool = False) -> RunRow | None:
    row = db.first(_FIRST_NOT_IN_LINE if not_in_line else _FIRST_WAITING, {"of": schedule})
    return RunRow(*row) if row else None


def first_open(db: Reader, schedule: int, first: int, last: int) -> RunRow | None:
    query = sa.select(runs).where(OF_SCHEDULE, _OPEN, runs.c.number.between(first, last))
    row = db.first(query.order_by(runs.c.number).limit(1), {"of": schedule})
    return RunRow(*row) if row else None


def running_jobs(db: Reader, ids: Sequence[int]) -> list[RunJob]:
    return [RunJob(*row) for row in db.all(_RUNNING_JOBS, {"ids": ids})]


def unstarted_jobs(db: Reader, ids: Sequence[int]) -> list[RunJob]:
    return [RunJob(*row) for row in db.all(_UNSTARTED, {"ids": ids})] if ids else []


def skip(tx: Tx, run: RunRow, note: str) -> None:
    change_run(tx, run, outcome="skipped", ended=tx.now, note=note, outstanding=run.count)


def skip_waiting(tx: Tx, schedule: int, note: str) -> int:
    return tx.run(_SKIP_WAITING, {"of": schedule, "ended": tx.now, "note": note})


def skip_replaced(tx: Tx, by: Sequence[RunRow], note: str) -> None:
    same = {"ended": tx.now, "note": note}
    tx.run(_SKIP_REPLACED, [{"of": run.schedule, "by": run.number, **same} for run in by])


def remove_skips(tx: Tx, schedule: int, times: Sequence[float]) -> None:
    """The rows of times that were to be left out."""
    chosen = runs.c.schedule == schedule, runs.c.nominal.in_(times), runs.c.outcome == "skipped"
    if times:
        tx.run(runs.delete().where(*chosen, runs.c.by_rule.is_(None)))
