"""What integer and date-time cycling share: a line of points and steps along it."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Interval:
    """A signed interval. `units` are integers or seconds; months and years vary in length."""

    units: int = 0
    months: int = 0
    years: int = 0

    @property
    def fixed(self) -> bool:
        return not (self.months or self.years)

    def __bool__(self) -> bool:
        return bool(self.units or self.months or self.years)

    def __mul__(self, times: int) -> "Interval":
        return Interval(self.units * times, self.months * times, self.years * times)


class Pattern(Protocol):
    """A truncated point, such as T06, which stands for many points."""

    @property
    def period(self) -> Interval:
        """The interval that it implies: a day for T06."""

    def nearest(self, point: int, direction: int) -> int:
        """The match at or after (direction 1), or at or before (-1), the point."""


class Axis(Protocol):
    """All the points that a workflow could have, and how they are spelled."""

    @property
    def lowest(self) -> int: ...

    @property
    def highest(self) -> int: ...

    @property
    def grain(self) -> Interval:
        """The least difference that the spelling of a point shows."""

    def read(self, text: str) -> int | Pattern: ...

    def format(self, point: int) -> str: ...

    def step(self, text: str) -> Interval: ...

    def add(self, point: int, step: Interval) -> int: ...

    def length(self, step: Interval) -> int:
        """A step in units, taking months and years at their nominal length."""

    def floor(self, point: int) -> int:
        """The point without what its spelling leaves out."""
