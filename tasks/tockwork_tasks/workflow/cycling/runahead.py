"""How far a workflow may run ahead of its oldest unfinished cycle."""

from collections.abc import Iterable
from dataclasses import dataclass
from heapq import merge
from itertools import groupby, islice

from tockwork_tasks.workflow.cycling.axis import Axis, Interval
from tockwork_tasks.workflow.cycling.sequence import PointSequence

MAX_CYCLES = 10_000


@dataclass(frozen=True)
class Runahead:
    """A number of cycles, or a duration."""

    axis: Axis
    ahead: int | Interval

    def limit(self, base: int, sequences: Iterable[PointSequence]) -> int:
        """The last point that may run while `base` is the oldest unfinished one.

        The caller adds what future offsets need, and applies any stop point.
        """
        if isinstance(self.ahead, Interval):
            end = self.axis.add(base, self.ahead)
            lasts = (sequence.previous_before(end + 1) for sequence in sequences)
            return max([base, *(point for point in lasts if point is not None)])
        cycles = groupby(merge(*(sequence.points(base) for sequence in sequences)))
        return max((point for point, _ in islice(cycles, self.ahead + 1)), default=base)
