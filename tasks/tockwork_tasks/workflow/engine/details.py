"""What an instance waits for and what it has done, for workflow.show and workflow.state."""

from collections.abc import Sequence
from typing import Any

from tockwork_server.errors import TooLarge
from tockwork_tasks.workflow.definition.conditions import Condition, in_words, is_met, leaves
from tockwork_tasks.workflow.definition.instances import Instance, Output
from tockwork_tasks.workflow.definition.names import STANDARD_OUTPUTS
from tockwork_tasks.workflow.definition.xtriggers import WALL_CLOCK
from tockwork_tasks.workflow.engine import effective, pruned, task_pool, triggers
from tockwork_tasks.workflow.engine.flow import Flow
from tockwork_tasks.workflow.engine.rows import TaskRow
from tockwork_tasks.workflow.engine.run import InstanceKey, RunView

MOST_ENTRIES = 100_000  # instances and the outputs that they wait for, in one answer


def of_instances(run: RunView, keys: Sequence[InstanceKey]) -> list[dict[str, Any]]:
    found, entries = [], 0
    for point, name in keys:
        if name not in run.flow.tasks:
            continue
        task = pruned.recall(run, point, name) or run.stand_in(point, name)
        found.append(details := _of_instance(run, task))
        entries += 1 + sum(len(each["outputs"]) for each in details["prerequisites"])
        if entries > MOST_ENTRIES:
            raise TooLarge(
                f"These instances and their prerequisites number over {MOST_ENTRIES:,}. Name fewer.",
                field="ids",
            )
    return found


def state_of(flow: Flow, task: TaskRow) -> dict[str, Any]:
    """What any workflow's job may learn of it."""
    outputs = {each: _message_of(flow, task.name, each) for each in task.outputs or ()}
    about = {"id": task.id, "point": task.cycle, "name": task.name}
    return about | {"state": task.state, "outputs": outputs}


def _message_of(flow: Flow, task: str, output: str) -> str:
    """A standard output is its own message."""
    return flow.tasks[task].outputs.messages.get(output, output) if task in flow.tasks else output


def _of_instance(run: RunView, task: TaskRow) -> dict[str, Any]:
    instance = run.flow.instance(task.name, task.point)
    outputs, done = effective.outputs_of(run, task), task.outputs or ()
    messages = {name: name for name in STANDARD_OUTPUTS} | dict(outputs.messages)
    listed = task.as_json()
    return {key: listed[key] for key in ("id", "point", "name", "state", "held", "waits_for")} | {
        "active": task.gate is not None,
        "parentless": instance.parentless,
        "meta": run.flow.definition.runtime.settings(task.name).section("meta"),
        "prerequisites": [_condition(run, task, each) for each in instance.prerequisites],
        "triggers": _triggers(run, task, instance),
        "outputs": [
            {"id": task.id, "output": name, "message": message, "met": name in done}
            for name, message in messages.items()
        ],
        "branches": [
            name
            for name in messages
            if name not in done and run.flow.instances.is_awaited(task.name, name)
        ],
        "completion": in_words(outputs.completion),
        "complete": outputs.complete(done),
    }


def _condition(run: RunView, task: TaskRow, condition: Condition[Output]) -> dict[str, Any]:
    places = {each: str(place) for place, each in enumerate(dict.fromkeys(leaves(condition)))}
    run.read_ahead((each.point, each.task) for each in places)
    met = set(filter(task_pool.done_for(run, task), places))
    if task.state != "waiting":  # one that still waits cannot count on a deleted parent
        met.update(each for each in places if not run.has(each) and pruned.had(run, each))
    return {
        "expression": in_words(condition, places.__getitem__, "&", "|"),
        "met": is_met(condition, met),
        "outputs": [
            {
                "id": run.flow.id_of(each.point, each.task),
                "output": each.output,
                "message": _message_of(run.flow, each.task, each.output),
                "met": each in met,
            }
            for each in places
        ],
    }


def _triggers(run: RunView, task: TaskRow, instance: Instance) -> list[dict[str, Any]]:
    found = []
    for label in triggers.labels_of(run, task, instance):
        met = (task.triggers or {}).get(label) is not None
        if (xtrigger := run.flow.definition.xtriggers.get(label)) is None:
            call = triggers.external_message(run, task)
        else:
            call = triggers.spelled(
                {"function": xtrigger.function, "args": xtrigger.args, "kwargs": xtrigger.kwargs}
            )
            if xtrigger.function == WALL_CLOCK:
                time = run.flow.cycling.wall_clock(task.point, str(xtrigger.kwargs["offset"]))
                met |= time <= run.db.now
        found.append({"label": label, "call": call, "met": met})
    return found
