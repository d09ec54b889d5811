"""The cycle points that workflow.play is given."""

from collections.abc import Mapping
from typing import Any

from tockwork_server.advice import Action
from tockwork_server.errors import Invalid
from tockwork_server.handlers import Call
from tockwork_server.store.transaction import Reader
from tockwork_tasks.workflow.definition.bounds import AS_IN_DEFINITION, Bounds
from tockwork_tasks.workflow.engine import control
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.engine.run import Run
from tockwork_tasks.workflow.engine.selection import read_point


def in_a_fresh_run(db: Reader, row: RunRow, args: Mapping[str, Any]) -> list[Action]:
    """The way to a play that this run cannot take, in order."""
    chosen = {key: each for key, each in args.items() if each and key != "idempotency_key"}
    again = Action("Begin a new run", "workflow.play", {**chosen, "fresh": True})
    return [*control.ways_to_stop(db, row), again]


def bounds_of(db: Reader, row: RunRow, args: Mapping[str, Any], old: Bounds | None) -> Bounds:
    """A run that has begun keeps its own, `old`, but for the final point."""
    start_tasks = tuple(args.get("start_tasks", ()))
    given = Bounds(args.get("initial"), args.get("final"), args.get("start"), start_tasks)
    for name in ("initial", "start", "start_tasks"):
        if old and getattr(given, name) and getattr(given, name) != getattr(old, name):
            raise Invalid(
                "This run has begun, so where it starts cannot change. Begin a fresh run.",
                field=name,
                code="run_has_begun",
                actions=in_a_fresh_run(db, row, args),
            )
    bounds = old._replace(final=given.final or old.final) if old else given
    return bounds._replace(final=None) if bounds.final == AS_IN_DEFINITION else bounds


def vet(call: Call) -> None:
    if "start" in call.args and "start_tasks" in call.args:
        raise Invalid(
            "Give a point to start at or tasks to start from, and not both.", field="start"
        )


def set_stop_point(run: Run, text: str, by: str) -> None:
    if text != AS_IN_DEFINITION:
        control.stop_after(run, read_point(run.flow, text, "stop_after", may_recur=True), by)
        return
    run.row.stop_after = run.flow.definition.stop_after
    run.released_to, run.pool_changed = None, True
    run.agenda.extend((task, None) for task in run.pool())
