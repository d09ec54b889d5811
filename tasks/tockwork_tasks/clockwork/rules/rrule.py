"""RRULEs: times of day by arithmetic, sifted by the days that dateutil gives."""

import math
from array import array
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from zoneinfo import ZoneInfo

from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules.day_sets import Dates
from tockwork_tasks.clockwork.rules.rrule_days import (
    ByDay,
    DayParts,
    Frequency,
    RecurringDays,
    at_positions,
)
from tockwork_tasks.clockwork.rules.rrule_parts import RuleParts
from tockwork_tasks.clockwork.rules.rrule_words import rrule_words
from tockwork_tasks.clockwork.rules.rule import ClockKind, Rule
from tockwork_tasks.clockwork.rules.series import Series, Steps, Within
from tockwork_tasks.clockwork.rules.sieve import Sieve
from tockwork_tasks.clockwork.rules.units import DAY, END, HOUR, MINUTE, date_of, weekday_of
from tockwork_tasks.clockwork.rules.zones import offset_at

_UNITS = {Frequency.SECONDLY: 1, Frequency.MINUTELY: MINUTE, Frequency.HOURLY: HOUR}


@dataclass(frozen=True)
class Recurrence:
    parts: RuleParts

    def rule(self, zone: ZoneInfo, anchor: int) -> Rule:
        parts = self.parts
        if parts.start:
            return _rule(parts, zone, parts.start.instant(zone), parts.start.wall)
        if parts.frequency >= Frequency.HOURLY and (parts.hours or parts.minutes):
            # Nobody who writes BYHOUR=9;BYMINUTE=0 means the second at which it was stored.
            parts = replace(parts, seconds=parts.seconds or (0,))
        return _rule(parts, zone, anchor, anchor + offset_at(zone, anchor))

    def starting(self, zone: ZoneInfo, start: int) -> Rule:
        rule = self.rule(zone, start)
        return replace(rule, start=max(rule.start, start))


@lru_cache(maxsize=256)
def _rule(given: RuleParts, zone: ZoneInfo, start: int, wall: int) -> Rule:
    parts = _completed(given, wall)
    series, clock = _times(parts, start, wall)
    sieve = _days(parts, wall // DAY)
    rule = Rule(zone, series, clock, str, start=max(start, 1), sieve=sieve)
    if parts.until:
        rule.end = parts.until.last_instant(zone) + 1
    if parts.count:  # It counts what EXDATE takes away, too.
        rule.end = rule.end_after(parts.count)
    if parts.excluded:
        days = (
            Dates(each.wall // DAY, each.wall // DAY) for each in parts.excluded if each.is_date
        )
        holes = sorted(each.instant(zone) for each in parts.excluded if not each.is_date)
        rule.sieve = replace(sieve or Sieve(), drop=tuple(days), holes=tuple(holes))
    rule.describe = partial(rrule_words, parts, zone, start, rule.end)
    return rule


def _completed(parts: RuleParts, wall: int) -> RuleParts:
    """What the rule leaves open is taken from its start."""
    frequency, days, first = parts.frequency, parts.days, date_of(wall // DAY)
    if not (days.weeks or days.year_days or days.month_days or days.weekdays):
        if frequency is Frequency.WEEKLY:
            days = replace(days, weekdays=(ByDay(weekday_of(wall // DAY)),))
        if frequency >= Frequency.MONTHLY:
            days = replace(days, month_days=(first.day,))
        if frequency is Frequency.YEARLY:
            days = replace(days, months=days.months or (first.month,))
    return replace(
        parts,
        days=days,
        hours=parts.hours or ((wall % DAY // HOUR,) if frequency > Frequency.HOURLY else ()),
        minutes=parts.minutes
        or ((wall % HOUR // MINUTE,) if frequency >= Frequency.HOURLY else ()),
        seconds=parts.seconds or ((wall % MINUTE,) if frequency > Frequency.SECONDLY else ()),
    )


def _days(parts: RuleParts, first: int) -> Sieve | None:
    if parts.frequency > Frequency.DAILY:
        days = RecurringDays(parts.days, parts.frequency, parts.interval, parts.positions, first)
        return Sieve(keep=((days,),))
    is_any_day = parts.days == DayParts(week_start=parts.days.week_start)
    return None if is_any_day else Sieve(keep=((RecurringDays(parts.days),),))


def _times(parts: RuleParts, start: int, wall: int) -> tuple[Series, ClockKind]:
    """BY parts below the frequency add times to each step. The others leave steps out."""
    unit = _UNITS.get(parts.frequency, DAY)
    fields = (HOUR, 24, parts.hours), (MINUTE, 60, parts.minutes), (1, 60, parts.seconds)
    marks = [0]
    for size, _, values in fields:
        if size < unit:
            marks = [mark + value * size for mark in marks for value in values]
    if parts.frequency > Frequency.DAILY:
        if parts.positions and len(marks) > 1:
            message = "With a FREQ of a week or more, BYSETPOS is taken only for one time of day."
            raise Invalid(message, field="rule")
        return _series(DAY, marks, 0), ClockKind.FIXED
    marks, step = at_positions(marks, parts.positions), unit * parts.interval
    limits = [(size, count, set(kept)) for size, count, kept in fields if size >= unit and kept]
    if not limits and unit < DAY:
        return _series(step, marks, start - wall % unit), ClockKind.ELAPSED
    origin, period = wall - wall % unit, math.lcm(step, DAY)
    steps = list(range(0, period, step))
    for size, count, kept in limits:
        steps = [each for each in steps if (origin + each) // size % count in kept]
    series = _series(period, [each + mark for each in steps for mark in marks], origin)
    return series, ClockKind.FIXED if parts.hours else ClockKind.REAL


def _series(period: int, marks: list[int], origin: int) -> Series:
    if not marks:
        return Steps(-END, 3 * END)  # It has no member within our years.
    return Within(Steps(0, 1), period, array("q", marks), shift=origin)
