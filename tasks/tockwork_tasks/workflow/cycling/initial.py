"""An initial cycle point, which may count from the clock: `now`, `previous(T00; T12) -P1D`."""

import re

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.cycling.axis import Pattern
from tockwork_tasks.workflow.cycling.calendars import GREGORIAN, same_date
from tockwork_tasks.workflow.cycling.datetimes import DateTimes, whole
from tockwork_tasks.workflow.cycling.expression import Expression, split_shifts

MAX_CHOICES = 200


def initial_point(text: str, axis: DateTimes, now: float) -> int:
    """The text holds no white space."""
    base, shifts = split_shifts(text, axis)
    point = same_date(int(now), GREGORIAN, axis.calendar)
    if call := re.fullmatch(r"(next|previous)\((.+)\)", base):
        point = _nearest(call[2].split(";"), axis, point, 1 if call[1] == "next" else -1)
    elif base not in ("now", ""):
        point = whole(axis.read(base), base)
    return Expression(axis, None, shifts).at(point)


def _nearest(choices: list[str], axis: DateTimes, now: int, direction: int) -> int:
    if len(choices) > MAX_CHOICES:
        raise Invalid(f"next() and previous() take at most {MAX_CHOICES} choices.")
    now -= now % 60
    found = []
    for choice in choices:
        pattern = axis.read(choice)
        if isinstance(pattern, int):
            raise Invalid(
                f"next() and previous() take truncated points such as T00, not {quoted(choice)}."
            )
        found.append(pattern.nearest(now, 1) if direction > 0 else _previous(pattern, axis, now))
    return min(found, key=lambda point: abs(point - now))


def _previous(pattern: Pattern, axis: DateTimes, now: int) -> int:
    """As in Cylc, a monthly one is a month before the next, so a short month pulls ---31 in."""
    following = pattern.nearest(now, 1)
    if pattern.period.months and following > now:
        return axis.add(following, pattern.period * -1)
    return pattern.nearest(now, -1)
