"""A point written as a base and shifts: `^+PT6H`, `T00-P1D`, `-P1D-PT6H`, `min(T00, T12)`."""

import re
from dataclasses import dataclass

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.cycling.axis import Axis, Interval, Pattern

MAX_TEXT = 20_000
MAX_SHIFTS = 20


@dataclass(frozen=True)
class Expression:
    """Without a base, the shifts count from a point that the context gives."""

    axis: Axis
    base: int | Pattern | None
    shifts: tuple[Interval, ...]

    @property
    def period(self) -> Interval | None:
        """The interval that a truncated base implies."""
        return None if self.base is None or isinstance(self.base, int) else self.base.period

    def at(self, context: int) -> int:
        if self.base is None:
            point = context
        else:
            point = self.base if isinstance(self.base, int) else self.base.nearest(context, 1)
        for shift in self.shifts:
            point = self.axis.add(point, shift)
        return point


@dataclass(frozen=True)
class BoundedAxis:
    """A workflow's axis with its ends, which `^` and `$` name."""

    axis: Axis
    initial: int
    final: int | None

    def expression(self, text: str) -> Expression:
        base, shifts = split_shifts(text, self.axis)
        return Expression(self.axis, self._base(base), shifts)

    def _base(self, text: str) -> int | Pattern | None:
        if text == "^":
            return self.initial
        if text == "$":
            if self.final is None:
                raise Invalid("$ means the final cycle point, and this workflow has none.")
            return self.final
        return self.axis.read(text) if text else None


def split_shifts(text: str, axis: Axis) -> tuple[str, tuple[Interval, ...]]:
    """`T00-P1D+PT1H` as `T00` and two steps."""
    base, *shifts = re.split(r"(?=[+-]P)", text)
    if base.startswith("P"):
        base, shifts = "", [base, *shifts]
    if len(shifts) > MAX_SHIFTS:
        raise Invalid(f"{quoted(text)} adds up more than {MAX_SHIFTS} intervals.")
    return base, tuple(axis.step(shift) for shift in shifts)


def compact(text: str) -> str:
    """The text without white space, which has no meaning in a point or a recurrence."""
    if len(text) > MAX_TEXT:
        raise Invalid(f"{quoted(text)} is longer than {MAX_TEXT:,} characters.")
    return "".join(text.split())


def split_list(text: str) -> list[str]:
    """Split at the commas that stand outside parentheses."""
    items, depth, start = [], 0, 0
    for at, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if character == "," and depth == 0:
            items.append(text[start:at])
            start = at + 1
    if depth:
        raise Invalid(f"The parentheses in {quoted(text)} do not pair up.")
    return [*items, text[start:]]


def check_range(axis: Axis, point: int, what: str) -> int:
    if not axis.lowest <= point <= axis.highest:
        raise Invalid(
            f"{what} is outside the range of cycle points, "
            f"{axis.format(axis.lowest)} to {axis.format(axis.highest)}."
        )
    return point
