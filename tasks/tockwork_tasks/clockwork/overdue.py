"""Notices for a run that takes too long, and for a schedule that has had no success for too long.

Both are worked out from the history, so firing a run and recording its end do nothing for them.
"""

import asyncio
from collections.abc import Sequence

import sqlalchemy as sa

from tockwork_server.advice import cancel
from tockwork_server.jobs import queries as job_table
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader, Row, Tx
from tockwork_tasks.clockwork import history, output, queries, run_queries, why, words
from tockwork_tasks.clockwork.model import RunRow, Schedule, moment
from tockwork_tasks.clockwork.new_runs import announce
from tockwork_tasks.clockwork.tables import BUSY_SINCE, runs, schedules
from tockwork_tasks.job import why as job_why

PAUSE = 2  # seconds between two looks
AT_ONCE = 25  # of each kind, in one transaction
FACTOR = 3  # times the usual duration
# On top of that comes the time to the next firing, kept within these seconds.
LEAST_GRACE, MOST_GRACE = 60, 900
LEAST_PATIENCE = 5  # seconds, for a schedule with no history
WITHOUT_A_NEXT = 86400  # seconds, for one that has no further firing either

_NOW = sa.bindparam("now", type_=sa.Double)
# No run can be overdue sooner, so its `warn_at` is worked out only then.
_FIRST_LOOK = sa.case((schedules.c.runs > runs.c.number, LEAST_PATIENCE), else_=LEAST_GRACE)
_DEADLINE = sa.func.coalesce(
    BUSY_SINCE + schedules.c.warn_after, runs.c.warn_at, BUSY_SINCE + _FIRST_LOOK
)
_SLOW = (
    sa.select(runs)
    .where(runs.c.ended.is_(None), runs.c.outcome == sa.literal_column("'running'"))
    .where(
        sa.exists().where(
            schedules.c.id == runs.c.schedule, schedules.c.overdue_job.is_(None), _DEADLINE <= _NOW
        )
    )
    .limit(AT_ONCE)
)
_UNPROVEN = sa.select(schedules).where(schedules.c.success_due <= _NOW).limit(AT_ONCE)


class OverdueWatch:
    """Every node looks, since the cause may be that none fires."""

    def __init__(self, hub: Parts) -> None:
        self._hub = hub

    async def run(self) -> None:
        while True:
            await asyncio.sleep(PAUSE)
            await self.look()

    async def look(self) -> None:
        store = self._hub.store
        while any(await store.read(_due)):
            await store.write(self._check)

    def _check(self, tx: Tx) -> None:
        slow, unproven = _due(tx)
        for row in unproven:
            _check_success(self._hub, tx, Schedule(*row))
        for run in sorted((RunRow(*row) for row in slow), key=lambda run: run.number):
            schedule = queries.by_id(tx, run.schedule)
            if schedule and schedule.overdue_job is None:
                _check_run(self._hub, tx, schedule, run)


def _due(db: Reader) -> tuple[Sequence[Row], Sequence[Row]]:
    return db.all(_SLOW, {"now": db.now}), db.all(_UNPROVEN, {"now": db.now})


def _check_run(hub: Parts, tx: Tx, schedule: Schedule, run: RunRow) -> None:
    if schedule.warn_after:
        measure = f"It is to be reported after {words.duration(schedule.warn_after)}."
    else:
        deadline, measure = _deadline(tx, schedule, run.busy_since)
        if deadline > tx.now:
            run_queries.change_run(tx, run, warn_at=deadline)
            return
    assert run.job
    job = job_table.get(tx, run.job)
    found = job_why.explain(hub, tx, job)
    message = (
        f"{schedule.name!r} is overdue: {words.how_it_stands(schedule, run)} "
        f"after {words.duration(tx.now - run.busy_since)}. {measure} {found.reason} {found.advice}"
    )
    message += output.section(hub, tx, job, output.LAST_LINES)
    actions = [*found.actions, *([] if cancel(job.id) in found.actions else [cancel(job.id)])]
    hub.inbox.post(tx, words.notice(schedule, "overdue", message, job.id, actions))
    queries.change(tx, schedule.id, overdue_job=job.id, failing=True)
    announce(tx, [schedule.name])


def _deadline(db: Reader, schedule: Schedule, since: float) -> tuple[float, str]:
    """When a run that has been busy since then is overdue, and a sentence on why."""
    rule = schedule.readable_rule()
    following = rule and rule.next_after(moment(since))
    interval = following.timestamp() - since if following else WITHOUT_A_NEXT
    if durations := history.durations_of_successes(db, schedule.id):
        usual, grace = _usual(durations), min(max(interval, LEAST_GRACE), MOST_GRACE)
        return since + FACTOR * usual + grace, f"Its runs usually take {words.duration(usual)}."
    failures = _usual(history.durations_of_failures(db, schedule) or [0])
    patience = max(interval, FACTOR * failures, LEAST_PATIENCE)
    more = ", and its next time has come" if following else ""
    return since + patience, f"No run of it has succeeded yet{more}."


def _usual(durations: Sequence[float]) -> float:
    """What nine in ten do not exceed, so that a weekly full backup counts and one mishap does not."""
    return sorted(durations)[int(0.9 * (len(durations) - 1))]


def _check_success(hub: Parts, tx: Tx, schedule: Schedule) -> None:
    assert schedule.success_within
    last = history.last_success(tx, schedule.id)
    if last and last + schedule.success_within > tx.now:
        queries.change(tx, schedule.id, success_due=last + schedule.success_within)
        return
    schedule.success_due = None
    queries.change(tx, schedule.id, success_due=None, failing=True)
    found = why.explain(hub, tx, schedule)
    ask = words.ask_why(schedule.name)
    message = f"{schedule.name!r} is overdue: {found.reason} {found.advice}"
    hub.inbox.post(tx, words.notice(schedule, "overdue", message, actions=[*found.actions, ask]))
    announce(tx, [schedule.name])
