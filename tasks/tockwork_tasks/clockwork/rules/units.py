"""Time as whole numbers since 1970: seconds, days and months. They have no fold to forget."""

from datetime import UTC, date, datetime, timedelta

MINUTE, HOUR, DAY = 60, 3600, 86400
FIRST_YEAR, LAST_YEAR = 1970, 2299

_EPOCH = datetime(FIRST_YEAR, 1, 1, tzinfo=UTC)
_SECOND = timedelta(seconds=1)


def seconds_of(moment: datetime) -> int:
    """The whole second in which an aware time lies."""
    return (moment - _EPOCH) // _SECOND


def day_of(day: date) -> int:
    return day.toordinal() - _EPOCH.toordinal()


def date_of(day: int) -> date:
    return date.fromordinal(day + _EPOCH.toordinal())


def days_of_year(year: int) -> range:
    return range(day_of(date(year, 1, 1)), day_of(date(year + 1, 1, 1)))


def month_of(day: int) -> int:
    found = date_of(day)
    return (found.year - FIRST_YEAR) * 12 + found.month - 1


def weekday_of(day: int) -> int:
    """Monday is 0, as in `datetime`."""
    return (day + _EPOCH.weekday()) % 7


END = day_of(date(LAST_YEAR + 1, 1, 1)) * DAY
