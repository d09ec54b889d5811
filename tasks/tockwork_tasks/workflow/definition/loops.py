"""Finds tasks that wait for each other, and so could never run."""

from collections.abc import Hashable, Iterable
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import Any

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.cycling.cycling import Cycling
from tockwork_tasks.workflow.definition.model import Dependency, Trigger

MOST_POINTS_TRIED = 200
WORK = 200_000


def check_loops(dependencies: Iterable[Dependency], cycling: Cycling) -> None:
    """Most graphs have no loop even between names. In the rest, try the first and last points."""
    arrows = [each for each in dependencies if not each.suicide and each.condition is not None]
    if _loop(_between_names(arrows)) is None:
        return
    waits_for: dict[Hashable, list[Hashable]] = {}
    for point in _points_to_try(arrows):
        for arrow in arrows:
            if point in arrow.sequence:
                waits_for[point, arrow] = [(t.point(point), t.task) for t in arrow.triggers()]
                for target in arrow.targets:
                    waits_for.setdefault((point, target), []).append((point, arrow))
    if loop := _loop(waits_for):
        raise _error(loop, cycling)


def _between_names(arrows: list[Dependency]) -> dict[Hashable, list[Hashable]]:
    """An arrow from an earlier cycle closes no loop, unless another comes from a later one."""
    forward = any(_can_lead_forward(t, arrow) for arrow in arrows for t in arrow.triggers())
    waits_for: dict[Hashable, list[Hashable]] = {}
    for arrow in arrows:
        waits_for[arrow] = [t.task for t in arrow.triggers() if forward or not _leads_back(t)]
        for target in arrow.targets:
            waits_for.setdefault(target, []).append(arrow)
    return waits_for


def _leads_back(trigger: Trigger) -> bool:
    offset = trigger.offset
    return offset is not None and not offset.absolute and offset.reach < 0


def _can_lead_forward(trigger: Trigger, arrow: Dependency) -> bool:
    if trigger.offset is None or not trigger.offset.absolute:
        return trigger.offset is not None and trigger.offset.future
    return trigger.point(arrow.sequence.low) > arrow.sequence.low


def _points_to_try(arrows: list[Dependency]) -> list[int]:
    sequences = {arrow.sequence for arrow in arrows}
    size = sum(len(arrow.targets) + len(list(arrow.triggers())) for arrow in arrows)
    each = max(2, min(WORK // size, MOST_POINTS_TRIED) // len(sequences))
    points = {point for sequence in sequences for point in islice(sequence.points(), each)}
    points.update(last for sequence in sequences if (last := sequence.last()) is not None)
    return sorted(points)[:MOST_POINTS_TRIED]


def _loop(waits_for: dict[Hashable, list[Hashable]]) -> list[Any] | None:
    try:
        TopologicalSorter(waits_for).prepare()
    except CycleError as error:
        return list(error.args[1][1:])
    return None


def _error(loop: list[Any], cycling: Cycling) -> Invalid:
    ids = [f"{cycling.format(point)}/{each}" for point, each in loop if isinstance(each, str)]
    shown = ids if len(ids) <= 12 else [*ids[:6], "...", *ids[-5:]]
    arrows = [each for _, each in loop if isinstance(each, Dependency)]
    place = max((arrow.place for arrow in arrows), key=lambda place: place.line)
    return place.invalid(
        f"The graph has a loop, so these tasks could never run: {' => '.join([*shown, ids[0]])}."
    )
