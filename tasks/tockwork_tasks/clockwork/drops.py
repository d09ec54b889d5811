"""Times that got no job. A row of them stays outstanding until they are made up or dismissed."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from tockwork_server.advice import Action
from tockwork_server.errors import counted
from tockwork_server.notices.inbox import Notice
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.clockwork import run_queries, words
from tockwork_tasks.clockwork.model import RunRecord, RunRow, Schedule, has_time
from tockwork_tasks.clockwork.tables import DROPPED, OF_SCHEDULE, runs

NAMED = 5  # rows in one answer or notice

_OUTSTANDING = OF_SCHEDULE, DROPPED, runs.c.outstanding > 0
_NEWEST_OUTSTANDING = (
    sa.select(runs).where(*_OUTSTANDING).order_by(runs.c.nominal.desc()).limit(NAMED)
)
_TOTAL = sa.select(sa.func.sum(runs.c.outstanding)).where(*_OUTSTANDING)
_WITHIN = (
    sa.select(runs)
    .where(OF_SCHEDULE, DROPPED, runs.c.nominal + 0 <= sa.bindparam("last"))
    .where(runs.c.through >= sa.bindparam("first"))
)
_AT = sa.select(runs).where(OF_SCHEDULE, runs.c.nominal == sa.bindparam("at"))
_MAKE_UP = (
    runs.update()
    .where(OF_SCHEDULE, runs.c.number == sa.bindparam("which"), runs.c.outstanding > 0)
    .values(outstanding=runs.c.outstanding - 1)
)


class Outstanding(NamedTuple):
    """A schedule's dropped runs that are still open."""

    words: str
    actions: list[Action]


def outstanding(db: Reader, schedule: Schedule) -> Outstanding | None:
    rows = [RunRow(*row) for row in db.all(_NEWEST_OUTSTANDING, {"of": schedule.id})]
    if not rows:
        return None
    sentences, causes = [], set()
    for run in rows:
        sentences.append(words.of_run(schedule, RunRecord(run), with_cause=run.note not in causes))
        causes.add(run.note)
    named = sum(run.outstanding or 0 for run in rows)
    if older := int(db.scalar(_TOTAL, {"of": schedule.id})) - named:
        sentences.append(f"The history has {counted(older, 'older dropped run')}.")
    backfills = [each for run in rows for each in words.backfills(schedule, run)]
    dismissal = Action("Dismiss the dropped runs", "clockwork.dismiss", {"name": schedule.name})
    return Outstanding(" ".join(sentences), [*backfills, dismissal])


def notice(db: Reader, schedule: Schedule) -> Notice:
    """It names the earlier outages too, since it takes the place of their unread notice."""
    found = outstanding(db, schedule)
    assert found
    message = f"{schedule.name!r}: {found.words} {words.HOW_TO_BACKFILL}"
    return words.notice(schedule, "dropped", message, actions=found.actions)


def within(db: Reader, schedule: int, first: float, last: float) -> list[RunRow]:
    """The dropped rows that reach into a span, oldest first."""
    rows = db.all(_WITHIN, {"of": schedule, "first": first, "last": last})
    return sorted((RunRow(*row) for row in rows), key=lambda run: run.nominal)


def make_up(tx: Tx, done: RunRow) -> None:
    """A backfill's run has succeeded."""
    alike = [RunRow(*row) for row in tx.all(_AT, {"of": done.schedule, "at": done.nominal})]
    if any(run.outcome == "succeeded" and run.number != done.number for run in alike):
        return
    rows = [run for run in alike if run.outcome == "skipped"]
    for run in within(tx, done.schedule, done.nominal, done.nominal):
        if (rule := run.readable_rule()) and has_time(rule, done.nominal):
            rows.append(run)
    tx.run(_MAKE_UP, [{"of": run.schedule, "which": run.number} for run in rows if run.outstanding])


def end_at(tx: Tx, now: float) -> None:
    """The clock is back from a leap. The times after this are still to come, so none was dropped."""
    for row in tx.all(sa.select(runs).where(DROPPED, runs.c.through > now)):
        run = RunRow(*row)
        left = 0
        if run.nominal <= now and (rule := run.readable_rule()):
            run.cover(rule, now)
            left = min(run.count, run.outstanding or 0)
        run_queries.change_run(tx, run, count=run.count, through=run.through, outstanding=left)


def dismiss(tx: Tx, schedule: int, number: int | None) -> int:
    """Of one row, or of all. Counts the times that were outstanding."""
    chosen: Sequence[sa.ColumnElement[bool]] = [runs.c.number == number] if number else []
    count = tx.scalar(_TOTAL.where(*chosen), {"of": schedule})
    tx.run(runs.update().where(*_OUTSTANDING, *chosen).values(outstanding=0), {"of": schedule})
    return int(count or 0)
