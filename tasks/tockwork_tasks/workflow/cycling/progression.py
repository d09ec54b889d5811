"""A start and a repeated step, without end: the arithmetic under a sequence."""

from bisect import bisect_right
from typing import Protocol

from tockwork_tasks.workflow.cycling.axis import Axis, Interval

STRIDE = 16
MAX_WALK = 120_000
SHORTEST_MONTH = 28 * 86400


class Progression(Protocol):
    def nth(self, index: int) -> int:
        """The start is member 0."""

    def index(self, point: int) -> int:
        """The index of the last member at or before the point; negative if there is none."""


class Even:
    """Steps of one length."""

    def __init__(self, start: int, length: int) -> None:
        self.start = start
        self.length = length

    def nth(self, index: int) -> int:
        return self.start + index * self.length

    def index(self, point: int) -> int:
        return (point - self.start) // self.length


class Monthly:
    """Steps of months or years, where n steps are the same as one step n times as long."""

    def __init__(self, axis: Axis, start: int, step: Interval) -> None:
        self._axis = axis
        self._start = start
        self._step = step

    def nth(self, index: int) -> int:
        return self._axis.add(self._start, self._step * index)

    def index(self, point: int) -> int:
        shortest = SHORTEST_MONTH * (self._step.months + 12 * self._step.years)
        most = (point - self._start) // shortest
        return bisect_right(range(most + 2), point, key=self.nth) - 1


class Walked:
    """Steps that must be taken one by one: P1M1D, or years from 29 February."""

    def __init__(self, axis: Axis, start: int, step: Interval) -> None:
        self._axis = axis
        self._step = step
        # Every STRIDE-th member. Threads may race to write an entry, but write the same value.
        self._marks = [start]

    def nth(self, index: int) -> int:
        mark, rest = divmod(index, STRIDE)
        while len(self._marks) <= mark:
            self._extend()
        return self._walk(self._marks[mark], rest)

    def index(self, point: int) -> int:
        while self._marks[-1] <= point:
            self._extend()
        mark = bisect_right(self._marks, point) - 1
        if mark < 0:
            return -1
        index, member = mark * STRIDE, self._marks[mark]
        while (member := self._walk(member, 1)) <= point:
            index += 1
        return index

    def _extend(self) -> None:
        size = len(self._marks)
        self._marks[size : size + 1] = [self._walk(self._marks[size - 1], STRIDE)]

    def _walk(self, point: int, steps: int) -> int:
        for _ in range(steps):
            point = self._axis.add(point, self._step)
        return point


def progression(axis: Axis, start: int, step: Interval) -> Progression:
    """A step of nothing stands for a single point, which the sequence's bounds enforce."""
    if step.fixed:
        return Even(start, step.units or 1)
    leap_day = axis.add(axis.add(start, Interval(years=1)), Interval(years=-1)) != start
    if step.units or (step.years and (step.months or leap_day)):
        return Walked(axis, start, step)
    return Monthly(axis, start, step)
