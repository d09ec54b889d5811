"""The kinds of days that `on` and `except` name, besides public holidays."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from tockwork_tasks.clockwork.rules import english
from tockwork_tasks.clockwork.rules.days import (
    FIRST_WEEKDAY,
    LAST_WEEKDAY,
    Days,
    Pick,
    calendar_of,
)
from tockwork_tasks.clockwork.rules.every_days import LEAP_YEAR
from tockwork_tasks.clockwork.rules.public_holidays import Holidays
from tockwork_tasks.clockwork.rules.units import date_of, days_of_year, month_of, weekday_of

# The picks that a holiday moves, and the way that they go.
BUSINESS_PICKS = {FIRST_WEEKDAY: 1, LAST_WEEKDAY: -1}


@dataclass(frozen=True)
class Picked:
    """Days of each week or month. With `places`, a month's first or last weekday is no holiday."""

    picks: frozenset[Pick]
    places: tuple[Holidays, ...] = ()

    def days_in(self, year: int) -> list[int]:
        moving = self.picks.intersection(BUSINESS_PICKS) if self.places else frozenset()
        days = _picked_in(self.picks - moving, year)
        closed = {day for place in self.places for day in place.days_in(year)}
        for pick in moving:
            for day in _picked_in(frozenset({pick}), year):
                onwards = range(day, day + 31 * BUSINESS_PICKS[pick], BUSINESS_PICKS[pick])
                month = (each for each in onwards if month_of(each) == month_of(day))
                days += [each for each in month if weekday_of(each) < 5 and each not in closed][:1]
        return days

    @property
    def words(self) -> str:
        words = english.listed(english.day_phrases(self.picks, business=bool(self.places)))
        return words if all(pick.is_weekly for pick in self.picks) else f"{words} of the month"


def _picked_in(picks: frozenset[Pick], year: int) -> list[int]:
    calendar, days = calendar_of(Days((picks,))), days_of_year(year)
    return list(map(calendar.at, range(calendar.rank(days.start), calendar.rank(days.stop))))


@dataclass(frozen=True)
class Dates:
    first: int
    last: int

    def days_in(self, year: int) -> range:
        days = days_of_year(year)
        return range(max(self.first, days.start), min(self.last + 1, days.stop))

    @property
    def words(self) -> str:
        return " to ".join(map(english.long_date, sorted({self.first, self.last})))


class MonthDay(NamedTuple):
    month: int  # January is 1.
    day: int

    @classmethod
    def of(cls, day: date) -> "MonthDay":
        return cls(day.month, day.day)

    @property
    def words(self) -> str:
        return f"{self.day} {english.MONTHS[self.month - 1]}"


@dataclass(frozen=True)
class EachYear:
    """It runs over New Year if `last` comes before `first`."""

    first: MonthDay
    last: MonthDay

    def days_in(self, year: int) -> list[int]:
        return [day for day in days_of_year(year) if self._holds(MonthDay.of(date_of(day)))]

    def _holds(self, day: MonthDay) -> bool:
        if self.first <= self.last:
            return self.first <= day <= self.last
        return not self.last < day < self.first

    @property
    def words(self) -> str:
        if self.first.day == 1 and self.last.day == monthrange(LEAP_YEAR, self.last.month)[1]:
            months = dict.fromkeys(english.MONTHS[end.month - 1] for end in (self.first, self.last))
            return f"the days of {' to '.join(months)}"
        ends = dict.fromkeys((self.first.words, self.last.words))
        return f"{' to '.join(ends)} of each year"


NamedDays = Picked | Dates | EachYear | Holidays
