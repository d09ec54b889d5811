"""The four calendars, as arithmetic on days counted from their own 1 January 1970."""

from bisect import bisect_right
from calendar import isleap
from datetime import date
from itertools import accumulate

from tockwork_server.errors import Invalid, did_you_mean, quoted

MINUTE, HOUR, DAY = 60, 3600, 86400
COMMON_MONTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
LEAP_MONTHS = (31, 29, *COMMON_MONTHS[2:])
DAYS_IN_400_YEARS = 146_097
EPOCH = date(1970, 1, 1).toordinal()


class Calendar:
    """A calendar whose years are all alike."""

    def __init__(self, name: str, months: tuple[int, ...]) -> None:
        self.name = name
        self._months = months
        self._starts = (0, *accumulate(months))
        self.year_length = self._starts[-1]

    def month_length(self, year: int, month: int) -> int:
        return self._months[month - 1]

    def days(self, year: int, month: int, day: int) -> int:
        return (year - 1970) * self.year_length + self._starts[month - 1] + day - 1

    def date(self, days: int) -> tuple[int, int, int]:
        years, rest = divmod(days, self.year_length)
        month = bisect_right(self._starts, rest)
        return 1970 + years, month, rest - self._starts[month - 1] + 1

    def weekday(self, days: int) -> int:
        """Monday is 1. On every calendar, 3 January 2000 is a Monday."""
        return (days - self.days(2000, 1, 3)) % 7 + 1

    def week(self, days: int) -> tuple[int, int]:
        """The ISO week's year and number: a week belongs to the year of its Thursday."""
        thursday = days + 4 - self.weekday(days)
        year = self.date(thursday)[0]
        return year, (thursday - self.days(year, 1, 1)) // 7 + 1

    def clamped(self, year: int, month: int, day: int) -> int:
        """The day, or the month's last if it has no such day."""
        return self.days(year, month, min(day, self.month_length(year, month)))

    def shift(self, days: int, months: int, years: int) -> int:
        """Months go one at a time, as in Cylc, so a short month on the way pulls the day in."""
        year, month, day = self.date(days)
        start = year * 12 + month - 1
        direction = 1 if months > 0 else -1
        for passed in range(1, min(abs(months), 24) + 1 if day > 28 else 0):
            year, month = divmod(start + passed * direction, 12)
            day = min(day, self.month_length(year, month + 1))
        year, month = divmod(start + months, 12)
        return self.clamped(year + years, month + 1, day)


class Gregorian(Calendar):
    """Repeats every 400 years, which lets `datetime.date` serve for any year."""

    def month_length(self, year: int, month: int) -> int:
        return 29 if month == 2 and isleap(year) else self._months[month - 1]

    def days(self, year: int, month: int, day: int) -> int:
        eras, rest = divmod(year - 1, 400)
        return eras * DAYS_IN_400_YEARS + date(rest + 1, month, day).toordinal() - EPOCH

    def date(self, days: int) -> tuple[int, int, int]:
        eras, rest = divmod(days + EPOCH - 1, DAYS_IN_400_YEARS)
        found = date.fromordinal(rest + 1)
        return eras * 400 + found.year, found.month, found.day


GREGORIAN = Gregorian("gregorian", COMMON_MONTHS)
CALENDARS = {
    calendar.name: calendar
    for calendar in (
        GREGORIAN,
        Calendar("360day", (30,) * 12),
        Calendar("365day", COMMON_MONTHS),
        Calendar("366day", LEAP_MONTHS),
    )
}


def calendar_named(name: str) -> Calendar:
    if name not in CALENDARS:
        raise Invalid(
            f"{quoted(name)} is not a calendar. The calendars are {', '.join(CALENDARS)}."
            + did_you_mean(name, [*CALENDARS, "integer"])
        )
    return CALENDARS[name]


def same_date(seconds: int, source: Calendar, target: Calendar) -> int:
    """The time with the same date and time of day on another calendar."""
    days, time = divmod(seconds, DAY)
    return target.clamped(*source.date(days)) * DAY + time
