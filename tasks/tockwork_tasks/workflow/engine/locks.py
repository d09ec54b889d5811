"""Locking a run's row, which lets nodes move different runs on side by side."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from tockwork_server.store.lists import among
from tockwork_server.store.transaction import Tx
from tockwork_tasks.workflow.engine import queries
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.tables import runs, tasks

_RUN = sa.select(runs).where(runs.c.id == sa.bindparam("id")).with_for_update(key_share=True)
# Locking the instances too gives them as they are after any wait for their run. The sums keep the
# planner from reading all of a run's instances.
_RUNS_OF_JOBS = (
    sa.select(runs, tasks)
    .where(among(tasks.c.job, "jobs"), runs.c.id == tasks.c.run + 0)
    .order_by(runs.c.id + 0, tasks.c.job)
    .with_for_update(key_share=True)
)


def run(tx: Tx, id: int) -> RunRow | None:
    row = tx.first(_RUN, {"id": id})
    return RunRow(*row) if row else None


def named(tx: Tx, name: str) -> RunRow:
    """A workflow's current run. Only an exclusive write makes another one current."""
    row = queries.get(tx, name)
    return row if tx.is_exclusive else RunRow(*tx.one(_RUN, {"id": row.id}))


def runs_of_jobs(tx: Tx, jobs: Sequence[int]) -> list[tuple[RunRow, dict[int, Sequence[Any]]]]:
    """Each run, with the rows of its instances that have these jobs, by job."""
    found: dict[int, tuple[RunRow, dict[int, Sequence[Any]]]] = {}
    for row in tx.all(_RUNS_OF_JOBS, {"jobs": jobs}):
        if row[0] not in found:
            found[row[0]] = RunRow(*row[: len(runs.c)]), {}
        found[row[0]][1][row.job] = row[len(runs.c) :]
    return list(found.values())
