"""A date-time without its larger units, such as T06, T-30, 01T00 or W-1."""

from dataclasses import dataclass

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.cycling.axis import Interval
from tockwork_tasks.workflow.cycling.calendars import DAY, HOUR, MINUTE, Calendar

# The largest unit that is given decides how often it comes round.
PERIODS = {
    "yy": Interval(years=100),
    "month": Interval(years=1),
    "week": Interval(years=1),
    "yday": Interval(years=1),
    "day": Interval(months=1),
    "weekday": Interval(7 * DAY),
    "hour": Interval(DAY),
    "minute": Interval(HOUR),
    "second": Interval(MINUTE),
}
LONGEST_WAIT = 101 * 366


@dataclass(frozen=True)
class Truncated:
    """The `Pattern` of date-time cycling. Smaller units that are left out are at their least."""

    text: str
    calendar: Calendar
    zone: int
    fields: tuple[tuple[str, int], ...]

    @property
    def period(self) -> Interval:
        given = dict(self.fields)
        return next(PERIODS[name] for name in PERIODS if name in given)

    def nearest(self, point: int, direction: int) -> int:
        date = dict(self.fields)
        time = date.pop("hour", 0) * HOUR + date.pop("minute", 0) * MINUTE + date.pop("second", 0)
        gap = (time - self.zone - point) * direction % (DAY if date else self.period.units)
        point += gap * direction
        if not date:
            return point
        days = (point + self.zone) // DAY
        if "yy" in date:
            date.setdefault("month", 1)
        if "month" in date:
            date.setdefault("day", 1)
        if "week" in date:
            date.setdefault("weekday", self.calendar.weekday(days))
        for passed in range(0, LONGEST_WAIT * direction, direction):
            if self._matches(days + passed, date):
                return point + passed * DAY
        raise Invalid(f"{quoted(self.text)} never occurs on the {self.calendar.name} calendar.")

    def _matches(self, days: int, wanted: dict[str, int]) -> bool:
        calendar = self.calendar
        if "weekday" in wanted:
            return calendar.weekday(days) == wanted["weekday"] and (
                "week" not in wanted or calendar.week(days)[1] == wanted["week"]
            )
        year, month, day = calendar.date(days)
        if "yday" in wanted:
            return days - calendar.days(year, 1, 1) + 1 == wanted["yday"]
        return wanted.items() <= {"yy": year % 100, "month": month, "day": day}.items()
