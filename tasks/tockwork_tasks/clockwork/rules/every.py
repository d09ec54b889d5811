"""`every` rules: a period, whose phase comes from the anchor, and times within it."""

from dataclasses import dataclass
from enum import Enum
from functools import partial
from zoneinfo import ZoneInfo

from tockwork_tasks.clockwork.rules import english
from tockwork_tasks.clockwork.rules.days import Days, Pick, PickKind, calendar_of
from tockwork_tasks.clockwork.rules.rule import ClockKind, Rule
from tockwork_tasks.clockwork.rules.series import Series, Steps, Within
from tockwork_tasks.clockwork.rules.units import DAY, HOUR, date_of, month_of, weekday_of
from tockwork_tasks.clockwork.rules.zones import instant_of, offset_at, wall_reached

_FIRST_MONDAY = -weekday_of(0)
_ALL_DATES = frozenset(Pick(PickKind.DATE, number) for number in range(1, 32))


@dataclass(frozen=True)
class Elapsed:
    """Every so many seconds; with `marks`, at those seconds of a wall hour or minute (`unit`)."""

    seconds: int
    unit: int = 1
    marks: tuple[int, ...] = ()

    def rule(self, zone: ZoneInfo, anchor: int) -> Rule:
        origin = self._origin(zone, anchor + 1) if self.marks else anchor
        return Rule(zone, self._series(origin), ClockKind.ELAPSED, self.words, start=anchor + 1)

    def starting(self, zone: ZoneInfo, start: int) -> Rule:
        return Rule(
            zone, self._series(self._origin(zone, start)), ClockKind.ELAPSED, self.words, start
        )

    def in_windows(self, zone: ZoneInfo) -> Rule:
        """For a sieve with a window: the steps begin anew each time that it opens."""
        rule = Rule(zone, self._series(0), ClockKind.ELAPSED, self.words)
        rule.origin_in_window = lambda opened: self._origin(zone, instant_of(zone, opened))
        return rule

    def _origin(self, zone: ZoneInfo, start: int) -> int:
        """Where the steps are counted from, for the first to come as soon after `start` as it can."""
        if not self.marks:
            return start
        passed = (start + offset_at(zone, start)) % self.unit
        return start - passed + (self.unit if passed > self.marks[-1] else 0)

    def _series(self, origin: int) -> Series:
        if self.marks:
            return Within(Steps(0, 1), self.seconds, self.marks, shift=origin)
        return Steps(origin, self.seconds)

    def words(self) -> str:
        period = english.every_elapsed(self.seconds)
        if not self.marks:
            return period
        if self.unit == HOUR:
            return f"{period} at {english.listed(english.clock(mark)[2:] for mark in self.marks)}"
        return f"{period} at second {english.listed(map(str, self.marks))}"


class Unit(Enum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"


@dataclass(frozen=True)
class Periodic:
    """Every so many days, weeks or months. The anchor fills in missing `days` and `times`."""

    number: int
    unit: Unit
    times: tuple[int, ...] = ()
    days: frozenset[Pick] = frozenset()
    month: int | None = None  # January is 0. Only for a number of whole years.
    whole_months: bool = False  # Each day of its months counts, for a sieve to choose among.
    business: bool = False  # Its words call weekdays "business days".

    def rule(self, zone: ZoneInfo, anchor: int) -> Rule:
        rule = self._rule(zone, anchor, self.first_day(zone, anchor))
        if self._needs_anchor():
            rule.start = anchor + 1
        return rule

    def starting(self, zone: ZoneInfo, start: int) -> Rule:
        rule = self._rule(zone, start, self.first_day(zone, start, inclusive=True))
        rule.start = start
        return rule

    def _rule(self, zone: ZoneInfo, anchor: int, first: int) -> Rule:
        today, now = divmod(anchor + offset_at(zone, anchor), DAY)
        times, days = self.times or (now,), self.days or self._like(today)
        series = Within(self._days(_ALL_DATES if self.whole_months else days, first), DAY, times)
        rule = Rule(zone, series, ClockKind.FIXED, partial(self._words, days, times, first))
        if len(times) == 1 and self._is_every_day(days):
            rule.daily = english.time_of_day(times[0])
        return rule

    def first_day(self, zone: ZoneInfo, anchor: int, *, inclusive: bool = False) -> int:
        """The day from which the periods are counted."""
        today, now = divmod(anchor + offset_at(zone, anchor), DAY)
        if self.number == 1 or not (self.times or self.days):
            return today
        days = self._each_period(self.days or self._like(today), today)
        slots = Within(days, DAY, self.times or (now,))
        return slots.at(slots.rank(wall_reached(zone, anchor - inclusive) + 1)) // DAY

    def _needs_anchor(self) -> bool:
        each = 1 if self.month is None else 12
        return self.number != each or not self.times or not (self.days or self.unit is Unit.DAY)

    def _is_every_day(self, days: frozenset[Pick]) -> bool:
        if self.number > 1:
            return False
        if self.unit is Unit.MONTH:
            return calendar_of(Days((days,))).has_every_day
        return self.unit is Unit.DAY or len(days) == 7

    def _like(self, day: int) -> frozenset[Pick]:
        if self.unit is Unit.MONTH:
            return frozenset({Pick(PickKind.DATE_OR_LAST, date_of(day).day)})
        return frozenset({Pick(PickKind.WEEKDAY, weekday_of(day))})

    def _each_period(self, days: frozenset[Pick], today: int) -> Series:
        """The days on which the rule could begin."""
        if self.month is not None:
            return calendar_of(Days((days,), frozenset({self.month}), cycle=12))
        if self.unit is Unit.MONTH and self.number % 12 == 0 and not self.days:
            return Periodic(12, self.unit)._days(days, today)
        return Periodic(1, self.unit)._days(days, first=0)

    def _days(self, days: frozenset[Pick], first: int) -> Series:
        """The days on which the rule fires, if one of its periods holds the day `first`."""
        if self.unit is Unit.DAY:
            return Steps(first, self.number)
        if self.unit is Unit.WEEK:
            weeks = Steps((first - _FIRST_MONDAY) // 7, self.number)
            return Within(weeks, 7, sorted(pick.number for pick in days), shift=_FIRST_MONDAY)
        return calendar_of(Days((days,), frozenset({month_of(first) % self.number}), self.number))

    def _words(self, days: frozenset[Pick], times: tuple[int, ...], first: int) -> str:
        at = f"at {english.listed(map(english.clock, times))}"
        period = english.every(self.number, self.unit.value)
        if self.unit is Unit.DAY:
            return f"{period} {at}"
        on = english.listed(english.day_phrases(days, business=self.business))
        if self.unit is Unit.WEEK and self.number == 1:
            return f"Every {on} {at}"
        if self.unit is Unit.MONTH and self.number % 12 == 0:
            month = english.MONTHS[month_of(first) % 12]
            return f"{english.every(self.number // 12, 'year')} in {month} on {on} {at}"
        return f"{period} on {on} {at}"
