"""Rules that span several parts of a workflow."""

from collections.abc import Iterable, Mapping

from tockwork_server.errors import first_few
from tockwork_tasks.workflow.cycling.cycling import Cycling
from tockwork_tasks.workflow.definition.conditions import conjuncts, leaves
from tockwork_tasks.workflow.definition.faults import Warnings, at
from tockwork_tasks.workflow.definition.model import Dependency, TaskDef
from tockwork_tasks.workflow.definition.names import EXPIRED, FAILED, STANDARD_OUTPUTS, SUCCEEDED
from tockwork_tasks.workflow.definition.runtime import Runtime
from tockwork_tasks.workflow.definition.wiring import Mentioned
from tockwork_tasks.workflow.reader.tree import Section


def check_graph(tasks: Mapping[str, Mentioned], dependencies: Iterable[Dependency]) -> None:
    for dependency in dependencies:
        for trigger in dependency.triggers():
            if not tasks[trigger.task].sequences:
                raise dependency.place.invalid(
                    f"{trigger.task} appears only with a cycle offset, so it has no cycle points "
                    "of its own. Name it without one under some recurrence."
                )
        if dependency.suicide:
            _check_suicide(dependency, tasks)


def _check_suicide(removal: Dependency, tasks: Mapping[str, Mentioned]) -> None:
    if removal.condition is None:
        return
    parts = set(conjuncts(removal.condition))
    starts = {each: target for target in removal.targets for each in tasks[target].dependencies}
    for start, target in starts.items():
        if start.suicide or start.condition is None or start.sequence != removal.sequence:
            continue
        if not parts.isdisjoint(conjuncts(start.condition)):
            raise removal.place.invalid(
                f"The same trigger both starts {target} ({start.place}) and removes it."
            )


def check_settings(
    tree: Section,
    tasks: Mapping[str, TaskDef],
    runtime: Runtime,
    cycling: Cycling,
    warnings: Warnings,
) -> None:
    for section in tree.section("runtime").sections.values():
        _check_namespace(section, cycling)
    _warn_of_expiry(tree, tasks.values(), warnings)
    if not any("run mode" in each.settings for each in tree.section("runtime").sections.values()):
        return
    skipped = []
    for name, task in tasks.items():
        settings = runtime.settings(name)
        if settings.value("run mode") == "skip":
            skipped.append(name)
            if outputs := settings.setting("skip", "outputs"):
                known = {*STANDARD_OUTPUTS, *task.outputs.messages}
                if unknown := [each for each in outputs.value if each not in known]:
                    warnings.warn(
                        outputs.place, f"Skip mode has no output {first_few(unknown)} to set."
                    )
    if skipped:
        place = tree.section("runtime").place
        warnings.warn(place, f"These tasks are in skip mode, and run no job: {first_few(skipped)}.")


def _check_namespace(section: Section, cycling: Cycling) -> None:
    if not section.sections:
        return
    outputs = section.setting("skip", "outputs")
    if outputs and {SUCCEEDED, FAILED} <= set(outputs.value):
        raise outputs.place.invalid("A skipped task cannot both succeed and fail. Name one.")
    if points := section.setting("simulation", "fail cycle points"):
        with at(points.place):
            for point in points.value:
                if point != "all":
                    cycling.parse(point)


def _warn_of_expiry(tree: Section, tasks: Iterable[TaskDef], warnings: Warnings) -> None:
    setting = tree.setting("scheduling", "special tasks", "clock-expire")
    unhandled = [
        task.name
        for task in tasks
        if task.clock_expire and EXPIRED not in leaves(task.outputs.completion)
    ]
    if setting and unhandled:
        warnings.warn(
            setting.place,
            f"If {first_few(unhandled)} expires, the workflow will stall. To allow it, put "
            f"{unhandled[0]}:expired? in the graph.",
        )
