"""Leaving out single firings. Each has its row in the history from the moment that it is chosen."""

import math
from collections.abc import Sequence
from itertools import islice
from zoneinfo import ZoneInfo

from tockwork_server.advice import Action, warning
from tockwork_server.errors import Conflict, Invalid, TooLarge
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Tx
from tockwork_tasks.clockwork import run_queries
from tockwork_tasks.clockwork.model import Schedule, has_time, moment
from tockwork_tasks.clockwork.new_runs import NewRuns
from tockwork_tasks.clockwork.rules import parse_time
from tockwork_tasks.clockwork.rules.times import end_of, with_date
from tockwork_tasks.clockwork.rules.units import END

MOST = 100
OFFERED = 3


def ahead(schedule: Schedule, now: float) -> list[float]:
    """The skipped times that have yet to pass."""
    return [each for each in schedule.skips or () if each > now]


def choose(schedule: Schedule, text: str | None, now: float) -> float:
    """The firing that a caller means: the next, the one at a time, or the only one of a day."""
    edge = schedule.fired_until(now)
    if text is None or text.strip().lower() == "next":
        if following := schedule.next or _first_after(schedule, edge):
            return following
        raise Conflict(f"{schedule.name!r} has no time left to skip.", code="finished")
    zone = ZoneInfo(schedule.zone)
    text = with_date(text, moment(now).astimezone(zone).date(), step=1)
    first, last = parse_time(text, zone, field="time").timestamp(), end_of(text, zone, field="time")
    if last <= edge:
        message = f"That time has passed: it is {schedule.local(math.floor(now))}."
        raise Invalid(message, field="time", code="passed")
    after, rule = moment(max(math.ceil(first) - 1, edge)), schedule.read_whole_rule()
    near = [each.timestamp() for each in islice(rule.between(after, moment(END)), OFFERED)]
    meant = [each for each in near if each <= last]
    if len(meant) == 1:
        return meant[0]
    actions = [_skip(schedule, each) for each in meant or near]
    if meant:
        message = "It fires more than once on that day. Give the time too, or pause it."
        raise Invalid(message, field="time", code="several_times", actions=actions)
    hint = f"The next time after that is {schedule.local(near[0])}." if near else "Nor later."
    message = f"{schedule.name!r} does not fire then. {hint}"
    raise Invalid(message, field="time", code="no_such_time", actions=actions)


def add(schedule: Schedule, time: float, now: float) -> None:
    """Times that have passed go, unless a catch-up has yet to leave them out."""
    kept = ahead(schedule, schedule.fired_until(now))
    if len(kept) >= MOST:
        message = (
            f"A schedule can skip {MOST} times. For more, end its rule with 'except' and days."
        )
        raise TooLarge(message, field="time")
    schedule.skips = sorted([*kept, time])


def change(schedule: Schedule, given: Sequence[str] | None, now: float) -> None:
    """Take the times that a put gives. Of the stored ones, keep those that its rule still has."""
    rule, stored = schedule.read_whole_rule(), schedule.skips or []
    if given is None:
        wanted = {each for each in stored if has_time(rule, each)}
    else:
        wanted = {parse_time(text, rule.zone, field="skips").timestamp() for text in given}
    coming = {each for each in wanted if each > now}
    for each in coming:
        if not has_time(rule, each):
            message = f"The rule has no time {schedule.local(each)} to skip."
            raise Invalid(message, field="skips", code="no_such_time")
    schedule.skips = sorted(coming.union(each for each in stored if each <= now)) or None


def record(hub: Parts, tx: Tx, old: Schedule, new: Schedule) -> None:
    """Bring the history in line with a change of the skipped times."""
    edge, new_runs = old.fired_until(tx.now), NewRuns(hub, tx)
    was, now = set(old.skips or ()), set(new.skips or ())
    run_queries.remove_skips(tx, new.id, [each for each in was - now if each > tx.now])
    for time in sorted(each for each in now - was if each > edge):
        new_runs.leave_out(new, time)
    new_runs.write()


def too_late_to_undo(old: Schedule, new: Schedule, now: float) -> list[str]:
    warnings: list[str] = []
    for time in sorted(set(old.skips or ()).difference(new.skips or ())):
        if time <= now:
            args = {"name": new.name, "start": new.local(time), "end": new.local(time)}
            message = f"The skipped time {new.local(time)} has passed, so only a backfill runs it."
            warnings.append(
                warning("passed", message, Action("Backfill", "clockwork.backfill", args))
            )
    return warnings


def _first_after(schedule: Schedule, after: float) -> float | None:
    following = schedule.read_rule().next_after(moment(after))
    return following.timestamp() if following else None


def _skip(schedule: Schedule, time: float) -> Action:
    args = {"name": schedule.name, "time": schedule.local(time)}
    return Action(f"Skip {schedule.local(time)}", "clockwork.skip", args)
