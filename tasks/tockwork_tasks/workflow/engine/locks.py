"""Locking a run's row, which lets nodes move different runs on side by side."""

from collections.abc import Sequence

import sqlalchemy as sa

from tockwork_server.store.lists import among
from tockwork_server.store.transaction import Row, Tx
from tockwork_tasks.workflow.engine import queries
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.tables import runs, tasks

_LOCKED = sa.select(runs).order_by(runs.c.id).with_for_update(key_share=True)
_RUN = _LOCKED.where(runs.c.id == sa.bindparam("id"))
_TASKS = sa.select(tasks).where(among(tasks.c.job, "jobs"))
_RUNS_OF_JOBS = _LOCKED.where(runs.c.id.in_(_TASKS.with_only_columns(tasks.c.run)))


def run(tx: Tx, id: int) -> RunRow | None:
    row = tx.first(_RUN, {"id": id})
    return RunRow(*row) if row else None


def named(tx: Tx, name: str) -> RunRow:
    """A workflow's current run. Only an exclusive write makes another one current."""
    row = queries.get(tx, name)
    return row if tx.is_exclusive else RunRow(*tx.one(_RUN, {"id": row.id}))


def runs_of_jobs(tx: Tx, jobs: Sequence[int]) -> list[tuple[RunRow, list[Row]]]:
    """Each run, with its instances that have these jobs. They are read once the lock is held."""
    locked = [RunRow(*row) for row in tx.all(_RUNS_OF_JOBS, {"jobs": jobs})]
    found = tx.all(_TASKS, {"jobs": jobs}) if locked else []
    return [(row, [task for task in found if task.run == row.id]) for row in locked]
