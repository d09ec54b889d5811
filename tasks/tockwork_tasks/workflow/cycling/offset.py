"""What stands in square brackets after a task in the graph: `-P1D`, `^`, `2030`, `T00`."""

from collections.abc import Iterator
from dataclasses import dataclass

from tockwork_tasks.workflow.cycling.expression import Expression
from tockwork_tasks.workflow.cycling.sequence import PointSequence

# Undoing a step of months can miss: months differ in length, and their ends are pulled in.
MONTH_SLACK = 7 * 86400


@dataclass(frozen=True)
class Offset:
    """Leads from the point of a task to the point of the task that it waits for."""

    text: str
    expression: Expression

    @property
    def absolute(self) -> bool:
        """Whether every point leads to the same one, as with `^`, `$` and `2030`."""
        return isinstance(self.expression.base, int)

    @property
    def future(self) -> bool:
        """Whether a relative offset can lead forward. Of an absolute one, compare `apply`."""
        return not self.absolute and self.reach > 0

    @property
    def reach(self) -> int:
        """About how far forward (or, if negative, back) a relative offset leads, at most."""
        length, period = self.expression.axis.length, self.expression.period
        return sum(map(length, self.expression.shifts)) + (length(period) if period else 0)

    def apply(self, point: int) -> int:
        """The result may lie outside the workflow's initial and final points."""
        return self.expression.axis.floor(self.expression.at(point))

    def sources(self, target: int, sequence: PointSequence) -> Iterator[int]:
        """The points p of the sequence with apply(p) == target, in order.

        For an absolute offset these are all of its points, perhaps without end, or none.
        """
        if self.absolute:
            return sequence.points() if self.apply(target) == target else iter(())
        nearby = sequence.points(*self._window(target))
        return (point for point in nearby if self.apply(point) == target)

    def _window(self, target: int) -> tuple[int, int]:
        axis, period = self.expression.axis, self.expression.period
        low, high = target, axis.add(target, axis.grain) - 1
        for shift in reversed(self.expression.shifts):
            slack = 0 if shift.fixed else MONTH_SLACK
            low, high = axis.add(low, shift * -1) - slack, axis.add(high, shift * -1) + slack
        base = self.expression.base
        if period and base is not None and not isinstance(base, int):
            low = base.nearest(low - 1, -1)
        return low, high
