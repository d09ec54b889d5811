"""Broadcasts of `completion`, which decide whether a finished instance holds its cycle open."""

from collections.abc import Sequence

from tockwork_server.errors import in_field
from tockwork_tasks.workflow.definition.outputs import read_completion
from tockwork_tasks.workflow.engine import broadcasts, task_pool
from tockwork_tasks.workflow.engine.broadcasts import Broadcast
from tockwork_tasks.workflow.engine.rows import Gate
from tockwork_tasks.workflow.engine.run import Run

_COMPLETION = ("completion",)


def check(run: Run, stored: Sequence[Broadcast]) -> None:
    """Each task that a completion reaches must have the outputs that it names."""
    given = [each for each in stored if each.path == _COMPLETION and each.value]
    if not given:
        return
    namespaces = {each.namespace for each in given}
    added: dict[str, list[str]] = {}
    for each in broadcasts.find(run):
        if each.section == "outputs":
            added.setdefault(each.namespace, []).append(each.item)
    for name, task in run.flow.tasks.items():
        lineage = run.flow.definition.runtime.lineage(name)
        if not namespaces.isdisjoint(lineage):
            custom = {*task.outputs.messages, *(o for each in lineage for o in added.get(each, ()))}
            with in_field("settings"):
                read_completion(name, given[0].value, custom)  # a call has one value a setting


def judge_again(run: Run, changed: Sequence[Broadcast]) -> None:
    if any(each.path == _COMPLETION for each in changed):
        for task in run.at_gate(Gate.INCOMPLETE):
            task_pool.leave_if_complete(run, task)
