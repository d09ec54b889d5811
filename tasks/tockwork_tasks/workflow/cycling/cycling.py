"""One workflow's cycling. A point is an int: the integer itself, or seconds on its calendar."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.cycling.axis import Axis, Step
from tockwork_tasks.workflow.cycling.expression import Span, compact, split_list
from tockwork_tasks.workflow.cycling.integers import Integers
from tockwork_tasks.workflow.cycling.offset import Offset
from tockwork_tasks.workflow.cycling.recurrence import read_recurrence
from tockwork_tasks.workflow.cycling.runahead import MAX_CYCLES, Runahead
from tockwork_tasks.workflow.cycling.sequence import Sequence


@dataclass(frozen=True)
class Cycling(Span):
    """Has `initial` and `final` points. Immutable and safe in threads; made by `read_cycling`."""

    mode: str

    @property
    def is_integer(self) -> bool:
        return self.mode == "integer"

    def parse(self, text: str) -> int:
        """A whole point, however it is spelled."""
        point = self.axis.read(text.strip())
        if not isinstance(point, int):
            raise Invalid(f"{quoted(text)} is only part of a cycle point. Begin with the year.")
        return _checked(self.axis, point, text)

    def format(self, point: int) -> str:
        return self.axis.format(point)

    def normalise(self, text: str) -> str:
        """A typed point as the workflow spells it: `2005` gives `20050101T0000Z`."""
        return self.format(self.parse(text))

    def resolve(self, text: str) -> int:
        """A point that may count from the initial one, as a final or stop point may: `+P1D`."""
        return _checked(self.axis, self.expression(compact(text)).at(self.initial), text)

    def sequences(self, heading: str) -> tuple[Sequence, ...]:
        """A sequence for each recurrence in a graph heading, such as `T00, T12`."""
        return tuple(read_recurrence(item, self) for item in split_list(compact(heading)))

    def sequence(self, recurrence: str) -> Sequence:
        return read_recurrence(compact(recurrence), self)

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

    def longest_step(self, sequences: Iterable[Sequence]) -> Step:
        """The longest interval among the recurrences; broadcasts outlive their cycle by it."""
        return max((each.step for each in sequences), key=self.axis.length, default=Step())

    def add(self, point: int, step: Step) -> int:
        """`step * -1` goes back."""
        return self.axis.add(point, step)

    def wall_clock(self, point: int, offset: str = "") -> float:
        """The Unix time of a point plus an offset such as `PT1H`, for clock triggers and expiry."""
        if self.is_integer:
            raise Invalid("Clock triggers and clock expiry need date-time cycling.")
        return self.offset(offset).expression.at(point) if offset else point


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
    if mode != "integer":
        raise Invalid("Only integer cycling is available.", field="cycling mode")
    axis = Integers()
    with _setting("initial cycle point"):
        endless = Cycling(axis, axis.read(compact(initial or "1")), None, mode)
    if not final:
        return endless
    with _setting("final cycle point"):
        last = endless.resolve(final)
        if last < endless.initial:
            raise Invalid(
                f"The final cycle point {axis.format(last)} is before the initial cycle point "
                f"{axis.format(endless.initial)}."
            )
    return Cycling(axis, endless.initial, last, mode)


def _checked(axis: Axis, point: int, text: str) -> int:
    if not axis.lowest <= point <= axis.highest:
        raise Invalid(
            f"{quoted(text)} is outside the range of cycle points, "
            f"{axis.format(axis.lowest)} to {axis.format(axis.highest)}."
        )
    return axis.floor(point)


@contextmanager
def _setting(name: str) -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise Invalid(error.message, field=name) from None
