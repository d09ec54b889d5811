"""What may be proposed. Nothing here reads the store, renders a template or tries a call."""

from collections.abc import Iterator
from typing import Any

from tockwork_server.errors import Invalid, Refusal, TooLarge
from tockwork_server.parts import Parts
from tockwork_server.registry import Registry
from tockwork_server.roles import Caller
from tockwork_tasks.plan import references
from tockwork_tasks.plan.inspection import Inspection
from tockwork_tasks.plan.interpreter import Interpreter, size_of
from tockwork_tasks.plan.model import Fault, Plan, Step, refuse
from tockwork_tasks.plan.value_kinds import ValueKind, commands_in, kind_at

MOST_CALLS = 200
LARGEST = 2**20  # characters, as sent and with the variables filled in

_MADE_BY_THE_HUB = (["id"], ["job"])


def vet(hub: Parts, proposer: Caller, document: dict[str, Any]) -> None:
    if size_of(document) > LARGEST:
        raise _too_large()
    owner = Caller(proposer.name, "admin")
    inspection = Inspection(hub, owner, document, {})
    refuse(inspection.faults)
    plan = inspection.plan
    if len(plan.steps) > MOST_CALLS:
        raise _too_large()
    if not plan.steps:
        raise Invalid("A proposal needs at least one step.", field="plan")
    refuse([Fault(step, each) for step in plan.steps for each in _unshowable(hub, plan, step)])
    size = 0
    for count, (_, args) in enumerate(calls_of(hub, plan), 1):
        size += size_of(args)
        if count > MOST_CALLS or size > LARGEST:
            raise _too_large()


def calls_of(hub: Parts, plan: Plan) -> Iterator[tuple[Step, dict[str, Any]]]:
    """Each call with its arguments, in which only the ids of earlier steps are still references."""
    interpreter = Interpreter(hub, Caller("", "read"), plan)
    for step in plan.steps:
        for index, item in enumerate(interpreter.items(step)):
            yield step, interpreter.arguments(step, index, item, unknown=[])


def _unshowable(hub: Parts, plan: Plan, step: Step) -> Iterator[Refusal]:
    """What would keep the owner from seeing beforehand all that the step does."""
    task = hub.service(Registry).find(step.task)
    if not task.writes and not (task.schema.get("waits") and task.role == "read"):
        yield Invalid(f"A proposal makes changes, and {task.name} only looks.", field="task")
    if step.task == "plan.run" and "plan" in step.args:
        yield Invalid("Write this plan's steps in the proposal itself.", field="args.plan")
    if step.task.startswith("job."):
        for name in filter(hub.service(Registry).__contains__, commands_in(step.task, step.args)):
            yield Invalid(f"Propose {name} as a step, and not as a job.", field="args")
    writers = {each.id for each in plan.steps if hub.service(Registry).find(each.task).writes}
    for path, text in references.texts_in({"for_each": step.for_each, "args": step.args}):
        in_args = path[0] == "args"
        nested = (
            in_args and kind_at(hub.job_types, step.task, step.args, path[1:]) is ValueKind.PLAN
        )
        if in_args and step.literal and not nested:
            continue
        for name in references.names_in(text):
            root, id, *rest = references.keys_of(name)
            is_id = in_args and references.whole_name(text) and rest in _MADE_BY_THE_HUB
            if root == "steps" and not (is_id and (nested or id in writers)):
                yield Invalid(
                    f"The value of ${{{name}}} cannot be shown before approval. A proposal may "
                    "refer only to the id or job that a step made, as the whole of an argument.",
                    field=str(path[0]),
                )


def _too_large() -> TooLarge:
    return TooLarge(
        f"The owner has to read all of a proposal, so it has at most {MOST_CALLS} calls and 1 MiB. "
        "Split it.",
        field="plan",
    )
