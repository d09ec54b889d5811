"""Date-time cycling: a point is seconds since 1970 began, in UTC, on the workflow's calendar."""

import re
from dataclasses import dataclass
from functools import cached_property

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.cycling.axis import Interval
from tockwork_tasks.workflow.cycling.calendars import DAY, HOUR, MINUTE, Calendar
from tockwork_tasks.workflow.cycling.durations import duration_step
from tockwork_tasks.workflow.cycling.layout import Layout
from tockwork_tasks.workflow.cycling.spellings import layout_of
from tockwork_tasks.workflow.cycling.truncated import Truncated

RANGES = {
    "month": (1, 12),
    "day": (1, 31),
    "yday": (1, 366),
    "week": (1, 53),
    "weekday": (1, 7),
    "hour": (0, 24),
    "minute": (0, 59),
    "second": (0, 59),
}
MAX_YEARS = 10**11  # so that a point fits in 64 bits, however many digits its year is given
NAMES = {"yday": "day of the year", "weekday": "day of the week"}
TIME_UNITS = {"hour": HOUR, "minute": MINUTE, "second": 1}
FRACTION = re.compile(r"(.*T([0-9:]{2,8}))[.,]([0-9]{1,9})(.*)")
WEEKDAY = re.compile(r"-?W-([0-9])(T.*)?")


@dataclass(frozen=True)
class DateTimes:
    """The `Axis` of date-time cycling. `zone` is that of a point that names none."""

    calendar: Calendar
    zone: int
    layout: Layout

    @property
    def grain(self) -> Interval:
        return self.layout.grain

    @cached_property
    def shown_zone(self) -> int:
        return self.zone if self.layout.zone is None else self.layout.zone

    @cached_property
    def lowest(self) -> int:
        year = 1 - self._years if "era" in self.layout.fields else 0
        return self.calendar.days(year, 1, 1) * DAY - self.shown_zone

    @cached_property
    def highest(self) -> int:
        return self.calendar.days(self._years, 1, 1) * DAY - self.shown_zone - 1

    @property
    def _years(self) -> int:
        digits = 4 + (self.layout.year_digits if "era" in self.layout.fields else 0)
        return min(int(10**digits), MAX_YEARS)

    def read(self, text: str) -> int | Truncated:
        fields = self.layout.read(text) or self._iso_fields(text.upper())
        if fields is None:
            hint = " For whole numbers, set cycling mode = integer." if text.isdigit() else ""
            raise Invalid(
                f"{quoted(text)} is not an ISO 8601 date-time. Write one such as "
                f"20300131T0600Z or 2030-01-31T06.{hint}"
            )
        return self.point_of(fields, text)

    def point_of(self, fields: dict[str, int], text: str) -> int | Truncated:
        """The point, or the truncated point, that a layout has read from the text."""
        if "epoch" in fields:
            return fields["epoch"]
        zone = fields.pop("zone", self.zone)
        time = sum(fields.get(name, 0) * unit for name, unit in TIME_UNITS.items())
        for name, (least, most) in RANGES.items():
            if not least <= fields.get(name, least) <= most or (name == "hour" and time > DAY):
                raise Invalid(f"The {NAMES.get(name, name)} in {quoted(text)} is out of range.")
        if "year" in fields:
            return self._days(fields, text) * DAY + time - zone
        if not fields:
            raise Invalid(f"{quoted(text)} holds no date and no time.")
        pattern = Truncated(text, self.calendar, zone, tuple(fields.items()))
        pattern.nearest(0, 1)  # refuses 30 February
        return pattern

    def format(self, point: int) -> str:
        return self.layout.write(point, self.calendar, self.zone)

    def step(self, text: str) -> Interval:
        return duration_step(text)

    def add(self, point: int, step: Interval) -> int:
        point += step.units
        if step.fixed:
            return point
        days, time = divmod(point + self.shown_zone, DAY)
        return self.calendar.shift(days, step.months, step.years) * DAY + time - self.shown_zone

    def length(self, step: Interval) -> int:
        return step.units + (step.months * 30 + step.years * self.calendar.year_length) * DAY

    def floor(self, point: int) -> int:
        grain, local = self.layout.grain, point + self.shown_zone
        if 0 < grain.units <= DAY:
            return point - local % grain.units
        days = local // DAY
        if grain.fixed:
            days -= self.calendar.weekday(days) - 1
        else:
            year, month, _ = self.calendar.date(days)
            days = self.calendar.days(year, month if grain.months else 1, 1)
        return days * DAY - self.shown_zone

    def _iso_fields(self, text: str) -> dict[str, int] | None:
        extra = {}
        if weekday := WEEKDAY.fullmatch(text):
            extra["weekday"] = int(weekday[1])
            text = "T00" if weekday[2] in (None, "T") else weekday[2]
        if fraction := FRACTION.fullmatch(text):
            # Of an hour or a minute; a fraction of a second is dropped.
            unit = {2: HOUR, 4: MINUTE}.get(len(fraction[2].replace(":", "")), 0)
            minutes, seconds = divmod(round(float(f"0.{fraction[3]}") * unit), MINUTE)
            extra |= {name: n for name, n in (("minute", minutes), ("second", seconds)) if n}
            text = fraction[1] + fraction[4]
        layout = layout_of(text, self.layout.year_digits)
        fields = layout.read(text) if layout else None
        return None if fields is None else fields | extra

    def _days(self, fields: dict[str, int], text: str) -> int:
        calendar, year = self.calendar, fields["year"]
        if "week" in fields:
            fourth = calendar.days(year, 1, 4)
            days = fourth - calendar.weekday(fourth) + fields.get("weekday", 1)
            days += 7 * (fields["week"] - 1)
            exists = calendar.week(days)[0] == year
        elif "yday" in fields:
            days = calendar.days(year, 1, 1) + fields["yday"] - 1
            exists = calendar.date(days)[0] == year
        else:
            date = (year, fields.get("month", 1), fields.get("day", 1))
            days = calendar.clamped(*date)
            exists = calendar.date(days) == date
        if not exists:
            raise Invalid(f"The date {quoted(text)} is not on the {calendar.name} calendar.")
        return days


def whole(point: object, text: str) -> int:
    """Refuses a truncated point."""
    if not isinstance(point, int):
        raise Invalid(f"{quoted(text)} is only part of a date-time. Begin with the year.")
    return point
