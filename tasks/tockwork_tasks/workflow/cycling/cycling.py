"""One workflow's cycling. A point is an int: the integer itself, or seconds on its calendar."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from tockwork_server.errors import Invalid, in_field, quoted
from tockwork_tasks.workflow.cycling.axis import Axis, Interval
from tockwork_tasks.workflow.cycling.calendars import DAY, GREGORIAN, calendar_named, same_date
from tockwork_tasks.workflow.cycling.datetimes import DateTimes, whole
from tockwork_tasks.workflow.cycling.expression import BoundedAxis, check_range, compact, split_list
from tockwork_tasks.workflow.cycling.initial import initial_point
from tockwork_tasks.workflow.cycling.integers import Integers
from tockwork_tasks.workflow.cycling.layout import Layout, read_zone
from tockwork_tasks.workflow.cycling.offset import Offset
from tockwork_tasks.workflow.cycling.recurrence import read_recurrence
from tockwork_tasks.workflow.cycling.runahead import MAX_CYCLES, Runahead
from tockwork_tasks.workflow.cycling.sequence import PointSequence

MAX_YEAR_DIGITS = 20


@dataclass(frozen=True)
class Cycling(BoundedAxis):
    """Has `initial` and `final` points. Immutable and safe in threads; made by `read_cycling`."""

    mode: str

    @property
    def is_integer(self) -> bool:
        return self.mode == "integer"

    def parse(self, text: str) -> int:
        """A whole point, however it is spelled."""
        return _checked(self.axis, whole(self.axis.read(text.strip()), text), text)

    def format(self, point: int) -> str:
        return self.axis.format(point)

    def resolve(self, text: str) -> int:
        """A point that may count from the initial one, as a final or stop point may: `+P1D`."""
        return _checked(self.axis, self.expression(compact(text)).at(self.initial), text)

    def resolve_given(self, text: str, *, may_recur: bool = False) -> int:
        """As `resolve`, for a call's argument, which may have been mistyped.

        With two digits lost, 20050101T00 is still ISO 8601, for the next date that ends so.
        `may_recur` lets through what comes round within a year, such as T18.
        """
        period = self.expression(compact(text)).period
        if period is not None and (period.years or not may_recur):
            raise Invalid(
                f"{quoted(text)} is only part of a date-time. Begin with the whole year, as in "
                f"{self.format(self.initial)}."
            )
        return self.resolve(text)

    def sequences(self, heading: str) -> tuple[PointSequence, ...]:
        """A sequence for each recurrence in a graph heading, such as `T00, T12`."""
        return tuple(read_recurrence(item, self) for item in split_list(compact(heading)))

    def offset(self, text: str) -> Offset:
        """What stands between the brackets of `task[...]`."""
        if not (text := compact(text)):
            raise Invalid("The offset is empty. Write one in the brackets, or leave them out.")
        return Offset(text, self.expression(text))

    def runahead(self, text: str = "P4") -> Runahead:
        text = compact(text)
        if cycles := re.fullmatch(r"P([0-9]{1,18})", text):
            if int(cycles[1]) > MAX_CYCLES:
                raise Invalid(f"The runahead limit is at most P{MAX_CYCLES}.")
            return Runahead(self.axis, int(cycles[1]))
        step = self.axis.step(text)
        if self.axis.length(step) < 0:
            raise Invalid(f"The runahead limit {quoted(text)} is negative.")
        return Runahead(self.axis, step)

    def longest_step(self, sequences: Iterable[PointSequence]) -> Interval:
        """The longest interval among the recurrences; broadcasts outlive their cycle by it."""
        return max((each.step for each in sequences), key=self.axis.length, default=Interval())

    def add(self, point: int, step: Interval) -> int:
        """`step * -1` goes back."""
        return self.axis.add(point, step)

    def wall_clock(self, point: int, offset: str = "") -> float:
        """The Unix time of a point plus an offset such as `PT1H`, for clock triggers and expiry."""
        if not isinstance(self.axis, DateTimes):
            raise Invalid("Clock triggers and clock expiry need date-time cycling.")
        point = self.add(point, self.axis.step(compact(offset))) if offset else point
        return same_date(point, self.axis.calendar, GREGORIAN)


def read_cycling(
    *,
    now: float,
    mode: str = "gregorian",
    initial: str | None = None,
    final: str | None = None,
    time_zone: str | None = None,
    point_format: str | None = None,
    expanded_year_digits: int = 0,
) -> Cycling:
    """Cycling from a workflow's settings, at Unix time `now`. An error's `field` is the setting.

    A workflow that does not cycle has mode "integer" and final "1". To keep an initial point
    of `now` over a restart, pass the same `now` again, or the formatted initial point.
    """
    if mode == "integer":
        with in_field("initial cycle point"):
            endless = Cycling(Integers(), Integers().read(compact(initial or "1")), None, mode)
    else:
        dates = _date_times(mode, time_zone or "Z", point_format, expanded_year_digits)
        with in_field("initial cycle point"):
            if not (initial := compact(initial or "")):
                raise Invalid(
                    "Date-time cycling needs [scheduling]initial cycle point, or in JSON "
                    "cycling.initial. For a flow.cylc, --initial can stand in."
                )
            first = _checked(dates, initial_point(initial, dates, now), initial)
        endless = Cycling(dates, first, None, mode)
    axis = endless.axis
    if not final:
        return endless
    with in_field("final cycle point"):
        last = endless.resolve(final)
        if last < endless.initial:
            raise Invalid(
                f"The final cycle point {axis.format(last)} is before the initial cycle point "
                f"{axis.format(endless.initial)}."
            )
    return Cycling(axis, endless.initial, last, mode)


def _date_times(mode: str, zone: str, point_format: str | None, year_digits: int) -> DateTimes:
    with in_field("cycling mode"):
        calendar = calendar_named(mode)
    with in_field("cycle point time zone"):
        east = read_zone(zone)
    with in_field("cycle point num expanded year digits"):
        if not 0 <= year_digits <= MAX_YEAR_DIGITS:
            raise Invalid(f"A year can have from 0 to {MAX_YEAR_DIGITS} expanded digits.")
    with in_field("cycle point format"):
        default = f"{'+X' if year_digits else ''}CCYYMMDDThhmm{zone.replace(':', '')}"
        axis = DateTimes(calendar, east, Layout(point_format or default, year_digits))
        _check_format(axis)
    return axis


def _check_format(axis: DateTimes) -> None:
    """A point's spelling names its folders, and must tell it from every other point."""
    sample = axis.floor(axis.calendar.days(2034, 11, 23) * DAY + 45296)
    spelled = axis.format(sample)
    if not re.fullmatch(r"[\w+.,-]+", spelled):
        raise Invalid(
            f"The cycle point format gives {quoted(spelled)}. "
            "It may hold letters, digits and + - . , _ only."
        )
    if axis.read(spelled) != sample:
        raise Invalid(
            f"The cycle point format {quoted(axis.layout.text)} must show the year, and every "
            "unit down to its smallest, as CCYYMMDDThh does."
        )


def _checked(axis: Axis, point: int, text: str) -> int:
    return axis.floor(check_range(axis, point, quoted(text)))
