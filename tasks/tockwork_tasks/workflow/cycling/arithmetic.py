"""Date-time arithmetic on text, for `cylc cycle-point` and the Jinja2 filters."""

from dataclasses import replace

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.workflow.cycling.axis import Interval
from tockwork_tasks.workflow.cycling.calendars import (
    DAY,
    GREGORIAN,
    HOUR,
    MINUTE,
    Calendar,
    calendar_named,
)
from tockwork_tasks.workflow.cycling.datetimes import DateTimes, whole
from tockwork_tasks.workflow.cycling.durations import duration_seconds, duration_step
from tockwork_tasks.workflow.cycling.expression import check_range
from tockwork_tasks.workflow.cycling.layout import Layout
from tockwork_tasks.workflow.cycling.spellings import layout_of

PRINT_TEMPLATES = {"year": "CCYY", "month": "MM", "day": "DD", "hour": "%H"}
"""The template that each --print-* option stands for."""
UNITS = {"seconds": 1, "minutes": MINUTE, "hours": HOUR, "days": DAY, "weeks": 7 * DAY}
EXPANDED_YEAR_DIGITS = 2


def cycle_point(
    point: str,
    *,
    offset: str | None = None,
    years: int = 0,
    months: int = 0,
    days: int = 0,
    hours: int = 0,
    template: str | None = None,
    calendar: str = "gregorian",
    expanded_year_digits: int = EXPANDED_YEAR_DIGITS,
) -> str:
    """The point plus all the offsets, spelled as it came or by the template."""
    axis, value = _read(point, calendar_named(calendar), expanded_year_digits)
    step = duration_step(offset) if offset else Interval()
    total = Interval(
        step.units + days * DAY + hours * HOUR, step.months + months, step.years + years
    )
    value = check_range(axis, axis.add(value, total), "The result")
    if template is not None:
        axis = replace(axis, layout=Layout(template, expanded_year_digits))
    return axis.format(value)


def same_point(first: str, second: str, calendar: str = "gregorian") -> bool:
    """For --equal: whether two spellings name the same time."""
    on = calendar_named(calendar)
    return _read(first, on, EXPANDED_YEAR_DIGITS)[1] == _read(second, on, EXPANDED_YEAR_DIGITS)[1]


def strftime(iso8601_datetime: object, strftime_str: str, strptime_str: str | None = None) -> str:
    """The Jinja2 filter. The parameters have Cylc's names, since templates may use them."""
    text = str(iso8601_datetime)
    layout = Layout(strptime_str) if strptime_str else None
    axis, value = _read(text, GREGORIAN, EXPANDED_YEAR_DIGITS, layout)
    if "%" not in strftime_str:
        return strftime_str
    return Layout(strftime_str).write(value, GREGORIAN, axis.zone)


def duration_as(iso8601_duration: str, units: str) -> float:
    """The Jinja2 filter: `'PT30M' | duration_as('h')` is 0.5."""
    for name, seconds in UNITS.items():
        if units.lower() in (name, name[0]):
            return duration_seconds(str(iso8601_duration)) / seconds
    raise Invalid(
        f"{quoted(units)} is not a unit. Use {', '.join(UNITS)}, or a first letter."
        + did_you_mean(units, UNITS)
    )


def _read(
    text: str, calendar: Calendar, year_digits: int, layout: Layout | None = None
) -> tuple[DateTimes, int]:
    """A point, and an axis with its own format and zone (UTC if it names none)."""
    text = text.strip()
    wanted = f"in the format {quoted(layout.text)}" if layout else "an ISO 8601 date-time"
    layout = layout or layout_of(text, year_digits)
    fields = layout.read(text) if layout else None
    if layout is None or fields is None:
        raise Invalid(f"{quoted(text)} is not {wanted}.")
    axis = DateTimes(calendar, fields.get("zone", 0), layout)
    return axis, whole(axis.point_of(fields, text), text)
