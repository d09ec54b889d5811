"""ISO 8601 durations, such as PT6H, P1M and -P1W."""

import re

from metomi.isodatetime.parsers import DurationParser

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.cycling.axis import Interval
from tockwork_tasks.workflow.cycling.calendars import DAY, HOUR, MINUTE

# The library alone would also take "P" and "PT1e300S".
SHAPE = re.compile(r"[+-]?P(?=.*[0-9])(?!.*[0-9]{13})[0-9YMWDTHS.,:-]{2,60}")


def duration_step(text: str) -> Interval:
    """A duration on a calendar, where only whole seconds count."""
    seconds, months, years = _read(text)
    if abs(seconds - round(seconds)) > 1e-6:
        raise Invalid(f"{quoted(text)} is not a whole number of seconds.")
    return Interval(round(seconds), months, years)


def duration_seconds(text: str) -> float:
    """A duration as a delay or a time limit. A month is 30 days and a year 365."""
    seconds, months, years = _read(text.strip())
    return float(seconds + (months * 30 + years * 365) * DAY)


def _read(text: str) -> tuple[float, int, int]:
    problem = Invalid(
        f"{quoted(text)} is not an ISO 8601 duration. Write one such as PT30S, PT10M, PT6H, "
        "P1D, P1W, P1M or P1Y."
    )
    if not SHAPE.fullmatch(text):
        raise problem
    try:
        found = DurationParser().parse(text.removeprefix("+"))  # type: ignore[no-untyped-call]
    except (ValueError, TypeError):
        raise problem from None
    parts = (found.weeks, found.days, found.hours, found.minutes, found.seconds)
    units = (7 * DAY, DAY, HOUR, MINUTE, 1)
    seconds = sum((part or 0) * unit for part, unit in zip(parts, units, strict=True))
    return seconds, found.months or 0, found.years or 0
