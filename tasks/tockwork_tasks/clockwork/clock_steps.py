"""What a large step back of the clock means for schedules."""

from dataclasses import replace
from itertools import islice

import sqlalchemy as sa

from tockwork_server import events
from tockwork_server.clock_steps import Correction
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import store_state
from tockwork_tasks.clockwork import drops, queries
from tockwork_tasks.clockwork.editing import aim_anew
from tockwork_tasks.clockwork.model import Schedule, moment
from tockwork_tasks.clockwork.rules.units import END
from tockwork_tasks.clockwork.tables import BUSY_SINCE, runs, schedules

ROUNDING = 1  # seconds between an anchor and the time that it was taken from

_REACHED = sa.select(store_state.c.clock_reached)


def go_on_from_now(hub: Parts, tx: Tx, correction: Correction) -> None:
    now = correction.now
    early = runs.update().where(runs.c.by_rule, runs.c.nominal > now, runs.c.fired > now)
    if correction.undoes_a_leap:
        note = "The clock was wrong, and its time has not come."
        waiting = early.where(runs.c.outcome == "waiting")
        tx.run(waiting.values(outcome="skipped", ended=now, note=note))
        drops.end_at(tx, now)
    else:
        reached = max(tx.scalar(_REACHED) or 0, correction.last)
        tx.run(store_state.update().values(clock_reached=reached))
    tx.run(early.values(by_rule=None))
    ahead = _all(tx, schedules.c.next.is_(None) | (schedules.c.next > now))
    for schedule in ahead:
        _move_anchor(schedule, correction)
        schedule.reached = min(schedule.reached, now)
        aim_anew(schedule, now)
    queries.save(tx, ahead)
    _restart_watches(tx, now)
    events.emit(tx, "schedule.changed")


def pass_over_what_has_run(tx: Tx) -> None:
    """If the step back was the error, the times that it comes back over were not missed."""
    reached = tx.scalar(_REACHED)
    if reached is None or reached > tx.now:
        return
    tx.exclude_others()
    behind = _all(tx, schedules.c.next <= reached)
    for schedule in behind:
        schedule.aim(schedule.read_rule(), reached)
    queries.save(tx, behind)
    tx.run(store_state.update().values(clock_reached=None))


def _restart_watches(tx: Tx, now: float) -> None:
    """Else nothing would be overdue until the clock was where it had been."""
    tx.run(
        runs.update()
        .where(runs.c.ended.is_(None), now < BUSY_SINCE)
        .values(queued=now, warn_at=None)
    )
    latest = now + schedules.c.success_within
    tx.run(schedules.update().where(schedules.c.success_due > latest).values(success_due=latest))


def _all(db: Reader, where: sa.ColumnElement[bool]) -> list[Schedule]:
    found = (Schedule(*row) for row in db.all(sa.select(schedules).where(where)))
    return [schedule for schedule in found if schedule.readable_rule()]


def _move_anchor(schedule: Schedule, correction: Correction) -> None:
    """A rule such as `every 5 minutes` counts from when it was stored, and has no time before that."""
    if not correction.now < schedule.anchor <= correction.last + ROUNDING:
        return
    if correction.undoes_a_leap:
        if schedule.anchor >= correction.first - ROUNDING:  # or else its caller chose it
            schedule.anchor -= round(correction.seconds)
        return
    # The clock may come back, so the anchor moves only by whole periods, which changes no time.
    times = _times_after(schedule, correction.last)
    if len(times) > 1:
        period = times[1] - times[0]
        anchor = schedule.anchor + (correction.now - schedule.anchor) // period * period
        if _times_after(replace(schedule, anchor=anchor), correction.last) == times:
            schedule.anchor = anchor


def _times_after(schedule: Schedule, after: float) -> list[float]:
    rule = schedule.readable_rule()
    times = rule.between(moment(after), moment(END)) if rule else ()
    return [time.timestamp() for time in islice(times, 5)]
