"""The cycle points and namespaces that a call names."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.workflow.engine import selection
from tockwork_tasks.workflow.engine.broadcasts import ALL_CYCLES, was_named
from tockwork_tasks.workflow.engine.run import RunView

_EVERY_CYCLE = ("*", "all-cycles", "all-cycle-points")


class Targets(NamedTuple):
    """As a filter, an empty list lets all through."""

    points: list[int]
    namespaces: list[str]


def read_targets(run: RunView, args: Mapping[str, Any], *, former: bool = True) -> Targets:
    """With `former`, a namespace that a reload took away counts if it has had broadcasts."""
    points = [
        ALL_CYCLES
        if text.strip() in _EVERY_CYCLE
        else selection.read_point(run.flow, text, "points")
        for text in args.get("points", ())
    ]
    names = list(dict.fromkeys(args.get("namespaces", ())))
    runtime, tasks = run.flow.definition.runtime, run.flow.tasks
    for name in names:
        if not (name in runtime or name in tasks or (former and was_named(run, name))):
            hint = did_you_mean(name, {*runtime.names(), *tasks})
            raise Invalid(f"No task or family is named {quoted(name)}.{hint}", field="namespaces")
    return Targets(list(dict.fromkeys(points)), names)


def reached_by(run: RunView, id: str) -> Targets:
    """Those whose broadcasts an instance gets."""
    point, name = selection.one(run, id)
    return Targets([ALL_CYCLES, point], list(run.flow.definition.runtime.lineage(name)))


def spell(run: RunView, point: int) -> str:
    return "*" if point == ALL_CYCLES else run.flow.spell(point)
