"""A start and a repeated step, without end: the arithmetic under a sequence."""

from bisect import bisect_right

from tockwork_tasks.workflow.cycling.axis import Axis, Step

STRIDE = 16


class Even:
    """Steps of one length."""

    def __init__(self, start: int, length: int) -> None:
        self.start = start
        self.length = length

    def nth(self, index: int) -> int:
        return self.start + index * self.length

    def index(self, point: int) -> int:
        """The index of the last member at or before the point; negative if there is none."""
        return (point - self.start) // self.length


class Uneven:
    """Steps of months or years. Each counts from the last: 31 January, 28 February, 28 March."""

    def __init__(self, axis: Axis, start: int, step: Step) -> None:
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
        """The index of the last member at or before the point; negative if there is none."""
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


def progression(axis: Axis, start: int, step: Step) -> Even | Uneven:
    """A step of nothing stands for a single point, which the sequence's bounds enforce."""
    return Even(start, step.units or 1) if step.fixed else Uneven(axis, start, step)
