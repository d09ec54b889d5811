"""Each schedule's series in /metrics."""

from collections.abc import Iterator

import sqlalchemy as sa

from tockwork_server.namespace import Gauge
from tockwork_server.store.transaction import Reader
from tockwork_server.tables import jobs
from tockwork_tasks.clockwork.model import ALWAYS_KEPT
from tockwork_tasks.clockwork.tables import SUCCEEDED, runs, schedules

MOST = 1000  # schedules that get series of their own

_c = schedules.c
_OVERDUE = _c.overdue_job.is_not(None) | (_c.success_within.is_not(None) & _c.success_due.is_(None))
_TOTALS = sa.select(sa.func.count(), sa.func.count().filter(_OVERDUE)).select_from(schedules)
_shown = (
    sa.select(_c.id, _c.name, _c.runs, _OVERDUE.label("overdue"))
    .order_by(_c.failing.desc(), _c.success_within.is_(None), _c.id)
    .limit(MOST)
    .subquery()
)
_ITS_OWN = runs.c.schedule == _shown.c.id
_SERIES = sa.select(
    _shown.c.name,
    sa.select(sa.func.max(runs.c.ended)).where(_ITS_OWN, SUCCEEDED).scalar_subquery(),
    sa.select(jobs.c.ended - jobs.c.started)
    .join_from(runs, jobs, jobs.c.id == runs.c.job)
    .where(_ITS_OWN, runs.c.number > _shown.c.runs - ALWAYS_KEPT)
    .where(runs.c.ended.is_not(None), jobs.c.started.is_not(None))
    .order_by(runs.c.number.desc())
    .limit(1)
    .scalar_subquery(),
    _shown.c.overdue,
)
_MEANINGS = {
    "last_success_timestamp_seconds": "When a run of the schedule last succeeded.",
    "last_duration_seconds": "How long the job of its last ended run ran.",
    "overdue": "1 while a run takes too long, or its success_within has passed.",
}


def collect(db: Reader) -> Iterator[Gauge]:
    total, overdue = db.one(_TOTALS)
    yield Gauge("schedules", "Stored schedules.", None, total)
    yield Gauge("schedules_overdue", "Schedules that are overdue.", None, overdue)
    rows = db.all(_SERIES)
    for column, (name, meaning) in enumerate(_MEANINGS.items(), 1):
        values = {row.name: float(row[column]) for row in rows if row[column] is not None}
        yield Gauge(f"schedule_{name}", meaning, "schedule", values)
