"""What a task is at one cycle point, and which instances an output concerns. All on demand."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import NamedTuple

from tockwork_tasks.workflow.cycling.axis import Step
from tockwork_tasks.workflow.cycling.offset import Offset
from tockwork_tasks.workflow.cycling.sequence import Sequence
from tockwork_tasks.workflow.definition.conditions import (
    AllOf,
    Condition,
    any_of,
    rewritten,
    unmet,
)
from tockwork_tasks.workflow.definition.model import Dependency, Task, Trigger
from tockwork_tasks.workflow.definition.names import SUCCEEDED


class Output(NamedTuple):
    """One output of one instance."""

    point: int
    task: str
    output: str


@dataclass(frozen=True, slots=True)
class Instance:
    """What a task waits for at one point. Outputs from before the initial point count as done."""

    prerequisites: tuple[Condition[Output], ...]
    """It may run once all are met. Siblings in a family share the same objects."""
    suicide: Condition[Output] | None
    """It is removed once this is met."""
    xtriggers: tuple[str, ...]
    parentless: bool
    """No output can be relied on to make it. It may yet wait for absolute or sequential parents."""
    furthest: int
    """The latest point that it waits for, or its own: for the runahead limit and the stop point."""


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
    furthest: int


class Instances:
    """Each answer takes time in proportion to its size, wherever the point lies."""

    def __init__(
        self, tasks: Mapping[str, Task], dependencies: Iterable[Dependency], initial: int
    ) -> None:
        self._tasks = tasks
        self._initial = initial
        self._watchers: dict[tuple[str, str], list[tuple[Dependency, Offset | None]]] = {}
        for dependency in dependencies:
            for task, output, offset in dict.fromkeys(dependency.triggers()):
                self._watchers.setdefault((task, output), []).append((dependency, offset))
        self._resolved = lru_cache(maxsize=256)(_resolve)
        self._parented = cache(_parented)
        self._without = cache(_without)

    def exists(self, task: str, point: int) -> bool:
        found = self._tasks.get(task)
        return found is not None and any(point in sequence for sequence in found.sequences)

    def next_point(self, task: str, after: int | None = None) -> int | None:
        """The task's first point, or its first after the given one."""
        return _earliest(self._tasks[task].sequences, after)

    def next_parentless(self, task: str, after: int | None = None) -> int | None:
        """As next_point, among the points at which the task is parentless."""
        found = self._tasks[task]
        parts = (self._parented(each, self._initial) for each in found.dependencies)
        parented = frozenset(part for part in parts if part)
        free = (self._without(sequence, parented) for sequence in found.sequences)
        return _earliest((sequence for sequence in free if sequence), after)

    def at(self, task: str, point: int) -> Instance:
        found = self._tasks[task]
        active = [each for each in found.dependencies if point in each.sequence]
        waits = [self._resolved(each, point, self._initial) for each in active if not each.suicide]
        removals = [self._resolved(each, point, self._initial) for each in active if each.suicide]
        prerequisites = [each.condition for each in waits if each.condition is not None]
        parentless = not any(each.parents for each in waits)
        if not prerequisites and not parentless:
            # As at the first point of `old[-P1] | new => use`: only `new` can make the instance.
            prerequisites = [any_of(parent for each in waits for parent in each.parents)]
        if found.sequential and (previous := _previous(found, point)) is not None:
            prerequisites.append(Output(previous, task, SUCCEEDED))
        suicide = tuple(each.condition for each in removals if each.condition is not None)
        labels = [label for each in active if not each.suicide for label in each.xtriggers]
        if found.clock_trigger:
            labels.append(found.clock_trigger)
        return Instance(
            prerequisites=tuple(prerequisites),
            suicide=AllOf(suicide) if suicide else None,
            xtriggers=tuple(dict.fromkeys(labels)),
            parentless=parentless,
            furthest=max([point, *(each.furthest for each in waits)]),
        )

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


def _points_waiting(sequence: Sequence, offset: Offset | None, point: int) -> Iterator[int]:
    if offset is None:
        if point in sequence:
            yield point
        return
    for source in offset.sources(point, sequence):
        yield source
        if offset.absolute:
            return


def _earliest(sequences: Iterable[Sequence], after: int | None) -> int | None:
    points = (each.first() if after is None else each.next_after(after) for each in sequences)
    return min((point for point in points if point is not None), default=None)


def _previous(task: Task, point: int) -> int | None:
    points = (sequence.previous_before(point) for sequence in task.sequences)
    return max((point for point in points if point is not None), default=None)


def _resolve(dependency: Dependency, point: int, initial: int) -> _Resolved:
    if dependency.condition is None:
        return _Resolved(None, (), point)
    parents, points = [], {point}

    def locate(trigger: Trigger) -> Output:
        output = Output(trigger.point(point), trigger.task, trigger.output)
        points.add(output.point)
        if output.point >= initial and not (trigger.offset and trigger.offset.absolute):
            parents.append(output)
        return output

    condition: Condition[Output] | None = rewritten(dependency.condition, locate)
    if condition is not None and min(points) < initial:
        condition = unmet(condition, lambda output: output.point < initial)
    return _Resolved(condition, tuple(parents), max(points))


def _parented(dependency: Dependency, initial: int) -> Sequence | None:
    """The part of its sequence in which the arrow gives its targets a parent."""
    if dependency.suicide:
        return None
    offsets = {trigger.offset for trigger in dependency.triggers()}
    sequence = dependency.sequence
    if None in offsets:
        return sequence
    lows = [_reaches(each, sequence, initial) for each in offsets if each and not each.absolute]
    return replace(sequence, low=min(lows)) if lows else None


def _reaches(offset: Offset, sequence: Sequence, initial: int) -> int:
    """The least point from which the offset leads to the initial point or past it."""
    span = 1
    while sequence.low + span <= sequence.high and offset.apply(sequence.low + span) < initial:
        span *= 2
    candidates = range(sequence.low, min(sequence.low + span, sequence.high) + 1)
    return sequence.low + bisect_left(candidates, initial, key=offset.apply)


def _without(sequence: Sequence, others: frozenset[Sequence]) -> Sequence | None:
    if sequence in others:
        return None
    # A sequence skips ahead over exclusions that have a step, which is wrong if they have gaps.
    gaps = (replace(each, step=Step()) if each.exclusions else each for each in others)
    rest = replace(sequence, exclusions=(*sequence.exclusions, *gaps))
    return None if rest.first() is None else rest
