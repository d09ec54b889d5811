"""The points of one recurrence, less its exclusions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import lcm

from tockwork_tasks.workflow.cycling.axis import Interval
from tockwork_tasks.workflow.cycling.progression import Progression

MAX_EXCLUDED_RUN = 10_000


@dataclass(frozen=True)
class PointSequence:
    """Never holds a point before the initial or after the final one. Equal if spelled alike."""

    text: str
    step: Interval
    """Nothing (false) for a single point."""
    bounded: bool
    """False if it goes on for ever."""
    low: int
    high: int
    members: Progression = field(compare=False, repr=False)
    exclusions: tuple["PointSequence", ...] = field(default=(), compare=False, repr=False)

    def first(self, at_or_after: int | None = None) -> int | None:
        return self.next_after((self.low if at_or_after is None else at_or_after) - 1)

    def last(self) -> int | None:
        """None if the sequence is empty or endless."""
        return self.previous_before(self.high + 1) if self.bounded else None

    def next_after(self, point: int) -> int | None:
        """The point need not be on the sequence."""
        if point >= self.high:
            return None
        return self._seek(self._index_from(max(point + 1, self.low), 1), 1)

    def previous_before(self, point: int) -> int | None:
        """The point need not be on the sequence."""
        return self._seek(self._index_from(min(point - 1, self.high), -1), -1)

    def points(self, start: int | None = None, stop: int | None = None) -> Iterator[int]:
        """The points from start to stop, both included, made as they are asked for."""
        point = self.first(start)
        while point is not None and (stop is None or point <= stop):
            yield point
            point = self.next_after(point)

    def __contains__(self, point: int) -> bool:
        if not self.low <= point <= self.high:
            return False
        index = self.members.index(point)
        return index >= 0 and self.members.nth(index) == point and not self._excluder(point)

    def _index_from(self, point: int, direction: int) -> int:
        if direction > 0:
            return max(self.members.index(point - 1) + 1, 0)
        return self.members.index(point)

    def _excluder(self, point: int) -> "PointSequence | None":
        for exclusion in self.exclusions:
            if point in exclusion:
                return exclusion
        return None

    def _seek(self, index: int, direction: int) -> int | None:
        """The first member from the index on, in the direction, that is not excluded."""
        run: set[PointSequence] = set()
        since = index
        for _ in range(MAX_EXCLUDED_RUN):
            if index < 0 or not self.low <= (point := self.members.nth(index)) <= self.high:
                return None
            excluder = self._excluder(point)
            if excluder is None:
                return point
            index += direction
            if not (self.step.fixed and excluder.step and excluder.step.fixed):
                run, since = set(), index
                continue
            run = {excluder} if self.step.units % excluder.step.units == 0 else run | {excluder}
            if abs(index - since) * self.step.units >= lcm(*(s.step.units for s in (self, *run))):
                # These exclusions have covered a whole common period, so they cover
                # everything up to where the first of them ends.
                edge = min(s.high if direction > 0 else -s.low for s in run)
                beyond = max(edge, point * direction) * direction + direction
                index = self._index_from(beyond, direction)
                run, since = set(), index
        return None
