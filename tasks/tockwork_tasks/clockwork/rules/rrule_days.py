"""The days of an RRULE. dateutil gives those of one year at a time, so no search is endless."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, TypeVar

from dateutil import rrule

from tockwork_tasks.clockwork.rules.units import date_of, day_of, month_of, weekday_of

T = TypeVar("T")

_ONE_YEAR_ONLY = 10_000  # An interval that leads past the last year that Python has.


class Frequency(IntEnum):
    SECONDLY = 0
    MINUTELY = 1
    HOURLY = 2
    DAILY = 3
    WEEKLY = 4
    MONTHLY = 5
    YEARLY = 6


class ByDay(NamedTuple):
    weekday: int  # Monday is 0.
    nth: int = 0  # Each if 0; from the end if negative.


@dataclass(frozen=True)
class DayParts:
    """The parts of an RRULE that choose days."""

    months: tuple[int, ...] = ()
    weeks: tuple[int, ...] = ()
    year_days: tuple[int, ...] = ()
    month_days: tuple[int, ...] = ()
    weekdays: tuple[ByDay, ...] = ()
    week_start: int = 0


@dataclass(frozen=True)
class RecurringDays:
    """Of each `interval`th period from that of the day `first`, those at `positions`, or all."""

    parts: DayParts
    frequency: Frequency = Frequency.DAILY
    interval: int = 1
    positions: tuple[int, ...] = ()
    first: int = 0

    def days_in(self, year: int) -> list[int]:
        is_monthly = self.frequency is Frequency.MONTHLY
        by_week = self.frequency is Frequency.WEEKLY and self.positions
        years = (year - 1, year, year + 1) if by_week else (year,)
        days = [day for each in years for day in _candidates(self.parts, is_monthly, each)]
        first = self._period(self.first)
        return [
            day
            for period, members in groupby(days, self._period)
            if (period - first) % self.interval == 0
            for day in at_positions(list(members), self.positions)
        ]

    def _period(self, day: int) -> int:
        if self.frequency is Frequency.WEEKLY:
            return (day + weekday_of(0) - self.parts.week_start) // 7
        if self.frequency is Frequency.MONTHLY:
            return month_of(day)
        return date_of(day).year if self.frequency is Frequency.YEARLY else day


def at_positions(members: list[T], positions: tuple[int, ...]) -> list[T]:
    """BYSETPOS: the first is 1 and the last is -1. Without positions, all."""
    if not positions:
        return members
    wanted = {position - 1 if position > 0 else len(members) + position for position in positions}
    return [member for index, member in enumerate(members) if index in wanted]


@lru_cache(maxsize=1024)
def _candidates(parts: DayParts, is_monthly: bool, year: int) -> list[int]:
    weekdays = parts.weekdays or tuple(map(ByDay, range(7)))
    days: set[int] = set()
    # Given MO and 1TU together, dateutil wants a day to be both.
    for _, alike in groupby(sorted(weekdays, key=_has_nth), _has_nth):
        expansion = rrule.rrule(
            rrule.YEARLY,
            datetime(year, 1, 1),  # noqa: DTZ001
            interval=_ONE_YEAR_ONLY,
            wkst=parts.week_start,
            # With months, the nth weekday is that of the month, and not of the year.
            bymonth=parts.months or (range(1, 13) if is_monthly else None),
            byweekno=parts.weeks or None,
            byyearday=parts.year_days or None,
            bymonthday=parts.month_days or None,
            byweekday=[rrule.weekday(each.weekday, each.nth or None) for each in alike],
        )
        days.update(map(day_of, expansion))
    return sorted(days)


def _has_nth(day: ByDay) -> bool:
    return day.nth != 0
