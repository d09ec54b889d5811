"""Rising series of numbers that are searched and counted by arithmetic, never by walking."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


class Series(Protocol):
    def rank(self, value: int) -> int:
        """The index of the first member that is not below `value`."""

    def at(self, index: int) -> int:
        """The member at an index."""


@dataclass(slots=True)
class Steps:
    """`origin`, and every `step` before and after it."""

    origin: int
    step: int

    def rank(self, value: int) -> int:
        return -((self.origin - value) // self.step)

    def at(self, index: int) -> int:
        return self.origin + index * self.step


@dataclass(slots=True)
class Within:
    """Some of the `size` parts of each member of `outer`, such as hours 9 and 17 of some days."""

    outer: Series
    size: int
    parts: Sequence[int]
    shift: int = 0

    def rank(self, value: int) -> int:
        whole, part = divmod(value - self.shift, self.size)
        index = self.outer.rank(whole)
        passed = bisect_left(self.parts, part) if self.outer.at(index) == whole else 0
        return index * len(self.parts) + passed

    def at(self, index: int) -> int:
        whole, part = divmod(index, len(self.parts))
        return self.outer.at(whole) * self.size + self.parts[part] + self.shift
