"""What a task is at one cycle point, and which instances an output concerns. All on demand."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from tockwork_tasks.workflow.cycling.offset import Offset
from tockwork_tasks.workflow.cycling.sequence import PointSequence
from tockwork_tasks.workflow.definition.conditions import (
    AllOf,
    Condition,
    any_of,
    rewritten,
    unmet,
)
from tockwork_tasks.workflow.definition.model import Dependency, TaskDef, Trigger
from tockwork_tasks.workflow.definition.names import SUCCEEDED


class Output(NamedTuple):
    """One output of one instance."""

    point: int
    task: str
    output: str


@dataclass(frozen=True, slots=True)
class Instance:
    """What a task waits for at one point. Outputs from before the run's start count as done."""

    prerequisites: tuple[Condition[Output], ...]
    """It may run once all are met. Siblings in a family share the same objects."""
    suicide: Condition[Output] | None
    """It is removed once this is met, which it is from the start if it lies before the run."""
    xtriggers: tuple[str, ...]
    parents: tuple[Output, ...]
    """The outputs that it waits for within the run, other than absolute or sequential ones."""
    makers: tuple[Output, ...]
    """The outputs that can be relied on to make it: its parents, and at times absolute ones."""
    furthest: int
    """The latest point that it waits for, or its own: for the runahead limit and the stop point."""

    @property
    def parentless(self) -> bool:
        return not self.makers


class Child(NamedTuple):
    """An instance that waits for an output.

    With `absolute`, every instance of the task from this point on may wait for it, so the output
    must be remembered. With `suicide`, the output counts towards removing the instance.
    """

    point: int
    task: str
    absolute: bool
    suicide: bool


class _Resolved(NamedTuple):
    condition: Condition[Output] | None
    parents: tuple[Output, ...]
    absolute: tuple[Output, ...]  # those that make this instance, the first of their children
    looks_before_start: bool  # by a relative offset
    furthest: int


class Instances:
    """Each answer takes time in proportion to its size, wherever the point lies."""

    def __init__(
        self,
        tasks: Mapping[str, TaskDef],
        dependencies: Iterable[Dependency],
        initial: int,
        start: int,
    ) -> None:
        self._tasks = tasks
        self._initial, self._start = initial, start
        self._watchers: dict[tuple[str, str], list[tuple[Dependency, Offset | None]]] = {}
        for dependency in dependencies:
            for task, output, offset in dict.fromkeys(dependency.triggers()):
                self._watchers.setdefault((task, output), []).append((dependency, offset))
        self._resolved = lru_cache(maxsize=256)(_resolve)
        self._by_arrows = lru_cache(maxsize=32)(self._follow_arrows)  # siblings have the same

    def exists(self, task: str, point: int) -> bool:
        found = self._tasks.get(task)
        return found is not None and any(point in sequence for sequence in found.sequences)

    def next_point(self, task: str, after: int | None = None) -> int | None:
        """The task's first point, or its first after the given one."""
        return _earliest(self._tasks[task].sequences, after)

    def next_parentless(self, task: str, after: int | None = None) -> int | None:
        """The earliest at which the task is parentless, of the next point of each recurrence.

        As in Cylc, it looks no further: what lies past a point with parents waits for that one.
        """
        found = self._tasks[task]
        after = self._start - 1 if after is None else max(after, self._start - 1)
        earliest = None
        for sequence in found.sequences:
            point = sequence.next_after(after)
            if point is not None and self._is_free(found, point):
                earliest = point if earliest is None else min(earliest, point)
        return earliest

    def _is_free(self, task: TaskDef, point: int) -> bool:
        waits = (each for each in task.dependencies if not each.suicide and point in each.sequence)
        return not _makers([self._resolved(each, point, self._start) for each in waits])

    def at(self, task: str, point: int) -> Instance:
        found = self._tasks[task]
        instance = self._by_arrows(found.dependencies, point)
        previous = _previous(found, point) if found.sequential else None
        if previous is not None and previous >= self._since(point):
            prerequisites = (*instance.prerequisites, Output(previous, task, SUCCEEDED))
            instance = replace(instance, prerequisites=prerequisites)
        if found.clock_trigger:
            instance = replace(instance, xtriggers=(*instance.xtriggers, found.clock_trigger))
        return instance

    def _since(self, point: int) -> int:
        """Instances from before the start run only if they are triggered, and then in their order."""
        return self._start if point >= self._start else self._initial

    def _follow_arrows(self, dependencies: tuple[Dependency, ...], point: int) -> Instance:
        active = [each for each in dependencies if point in each.sequence]
        since = self._since(point)
        waits = [self._resolved(each, point, since) for each in active if not each.suicide]
        removals = [self._resolved(each, point, since) for each in active if each.suicide]
        prerequisites = [each.condition for each in waits if each.condition is not None]
        makers = _makers(waits)
        if not prerequisites and makers:
            # As at the first point of `old[-P1] | new => use`: only `new` can make the instance.
            prerequisites = [any_of(makers)]
        suicide = tuple(each.condition for each in removals if each.condition is not None)
        labels = [label for each in active if not each.suicide for label in each.xtriggers]
        return Instance(
            prerequisites=tuple(prerequisites),
            suicide=AllOf(suicide) if removals else None,
            xtriggers=tuple(dict.fromkeys(labels)),
            parents=tuple(parent for each in waits for parent in each.parents),
            makers=makers,
            furthest=max([point, *(each.furthest for each in waits)]),
        )

    def is_awaited(self, task: str, output: str) -> bool:
        """Whether the output has `children` at any point. Most outputs have none."""
        if (task, output) in self._watchers:
            return True
        return output == SUCCEEDED and task in self._tasks and self._tasks[task].sequential

    def children(self, output: Output) -> list[Child]:
        found = [
            Child(point, task, absolute, dependency.suicide)
            for dependency, offset in self._watchers.get((output.task, output.output), ())
            for absolute in [offset is not None and offset.absolute]
            for point in _points_waiting(dependency.sequence, offset, output.point)
            for task in dependency.targets
            if not dependency.suicide or absolute or self.exists(task, point)
        ]
        if output.output == SUCCEEDED and self._tasks[output.task].sequential:
            following = self.next_point(output.task, output.point)
            if following is not None:
                found.append(Child(following, output.task, absolute=False, suicide=False))
        return list(dict.fromkeys(found))


def _makers(waits: list[_Resolved]) -> tuple[Output, ...]:
    """As in Cylc, `cold[^] | model[-P1] => model` leaves the first `model` to `cold` to make."""
    makers = [parent for each in waits for parent in each.parents]
    if any(each.looks_before_start for each in waits):
        makers += (output for each in waits for output in each.absolute)
    return tuple(makers)


def _points_waiting(sequence: PointSequence, offset: Offset | None, point: int) -> Iterator[int]:
    if offset is None:
        if point in sequence:
            yield point
        return
    for source in offset.sources(point, sequence):
        yield source
        if offset.absolute:
            return


def _earliest(sequences: Iterable[PointSequence], after: int | None) -> int | None:
    points = (each.first() if after is None else each.next_after(after) for each in sequences)
    return min((point for point in points if point is not None), default=None)


def _previous(task: TaskDef, point: int) -> int | None:
    points = (sequence.previous_before(point) for sequence in task.sequences)
    return max((point for point in points if point is not None), default=None)


def _resolve(dependency: Dependency, point: int, start: int) -> _Resolved:
    if dependency.condition is None:
        return _Resolved(None, (), (), False, point)
    relative, absolute, points = [], [], {point}

    def locate(trigger: Trigger) -> Output:
        output = Output(trigger.point(point), trigger.task, trigger.output)
        points.add(output.point)
        if not (trigger.offset and trigger.offset.absolute):
            relative.append(output)
        elif output.point >= start and point == dependency.sequence.first():
            absolute.append(output)
        return output

    condition: Condition[Output] | None = rewritten(dependency.condition, locate)
    if condition is not None and min(points) < start:
        condition = unmet(condition, lambda output: output.point < start)
    parents = tuple(output for output in relative if output.point >= start)
    return _Resolved(condition, parents, tuple(absolute), len(parents) < len(relative), max(points))
