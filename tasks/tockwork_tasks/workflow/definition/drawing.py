"""The graph over a range of cycle points, as nodes and edges, DOT or Mermaid."""

from collections import Counter
from functools import cache
from heapq import merge
from itertools import groupby, islice
from typing import NamedTuple

from tockwork_server.errors import Invalid, TooLarge, in_field
from tockwork_tasks.workflow.cycling.sequence import PointSequence
from tockwork_tasks.workflow.definition.definition import Definition
from tockwork_tasks.workflow.definition.model import Dependency

MAX_DRAWN = 500_000
CYCLES_IF_ENDLESS = 3

_Node = tuple[int, str]


class Drawing(NamedTuple):
    """Ids such as `1/bake` and `1/@clock`, sorted by point and name."""

    nodes: list[str]
    edges: list[tuple[str, str]]


def draw(definition: Definition, start: str | None = None, stop: str | None = None) -> Drawing:
    """As in Cylc, it shows the later instances that tasks wait for, and no suicide triggers."""
    first, last = _range(definition, start, stop)
    names: dict[PointSequence, list[str]] = {sequence: [] for sequence in definition.sequences}
    for task in definition.tasks.values():
        for sequence in task.sequences:
            names[sequence].append(task.name)
    arrows = [each for each in definition.dependencies if not each.suicide]
    sizes = Counter({sequence: len(tasks) for sequence, tasks in names.items()})
    for arrow in arrows:
        sizes[arrow.sequence] += _edge_count(arrow)
    points = _points(+sizes, first, last)
    nodes = {(point, name) for each in points for point in points[each] for name in names[each]}
    edges = {
        (parent, (point, target))
        for arrow in arrows
        for point in points.get(arrow.sequence, ())
        for parent in _parents(arrow, point)
        if parent[0] >= first
        for target in arrow.targets
    }
    nodes.update(parent for parent, _ in edges)
    spell = cache(definition.cycling.format)
    ids = {node: f"{spell(node[0])}/{node[1]}" for node in sorted(nodes)}
    return Drawing(list(ids.values()), [(ids[one], ids[other]) for one, other in sorted(edges)])


def _points(sizes: Counter[PointSequence], first: int, last: int) -> dict[PointSequence, list[int]]:
    """The points of each sequence, given how many nodes and edges it draws at one."""
    points, room = {}, MAX_DRAWN
    for sequence, size in sizes.items():
        points[sequence] = list(islice(sequence.points(first, last), room // size + 1))
        room -= len(points[sequence]) * size
        if room < 0:
            raise TooLarge(
                f"The graph has more than {MAX_DRAWN:,} nodes and edges. "
                "Ask for fewer cycles with start and stop."
            )
    return points


def _range(definition: Definition, start: str | None, stop: str | None) -> tuple[int, int]:
    cycling = definition.cycling
    first = max(_point(definition, start, "start"), cycling.initial) if start else cycling.initial
    if stop:
        last = _point(definition, stop, "stop")
        if start and last < _point(definition, start, "start"):
            raise Invalid("stop is before start.", field="stop")
        return first, last
    if all(sequence.bounded for sequence in definition.sequences):
        return first, max(sequence.high for sequence in definition.sequences)
    cycles = groupby(merge(*(sequence.points(first) for sequence in definition.sequences)))
    return first, max((point for point, _ in islice(cycles, CYCLES_IF_ENDLESS)), default=first)


def _point(definition: Definition, text: str, field: str) -> int:
    with in_field(field):
        return definition.cycling.resolve(text)


def _edge_count(arrow: Dependency) -> int:
    parents = {(trigger.task, trigger.offset) for trigger in arrow.triggers()}
    return (len(parents) + len(arrow.xtriggers)) * len(arrow.targets)


def _parents(arrow: Dependency, point: int) -> set[_Node]:
    tasks = {(trigger.point(point), trigger.task) for trigger in arrow.triggers()}
    return tasks | {(point, f"@{label}") for label in arrow.xtriggers}


def as_dot(drawing: Drawing) -> str:
    """For Graphviz. No id holds a quote or a backslash."""
    lines = ["digraph workflow {", "  node [shape=box, style=rounded]"]
    lines += [f'  "{node}"' + (" [shape=plain]" if "/@" in node else "") for node in drawing.nodes]
    lines += [f'  "{one}" -> "{other}"' for one, other in drawing.edges]
    return "\n".join([*lines, "}", ""])


def as_mermaid(drawing: Drawing) -> str:
    keys = {node: f"n{index}" for index, node in enumerate(drawing.nodes)}
    lines = ["flowchart TD", *(f'  {key}["{node}"]' for node, key in keys.items())]
    lines += [f"  {keys[one]} --> {keys[other]}" for one, other in drawing.edges]
    return "\n".join([*lines, ""])
