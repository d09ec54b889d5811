"""The way in: from checked settings to a Definition."""

from collections.abc import Mapping

from tockwork_server.errors import did_you_mean
from tockwork_tasks.workflow.cycling.cycling import Cycling
from tockwork_tasks.workflow.cycling.sequence import PointSequence
from tockwork_tasks.workflow.definition import names, scheduling
from tockwork_tasks.workflow.definition.bounds import (
    AS_DEFINED,
    Bounds,
    check_final,
    override,
    start_point,
)
from tockwork_tasks.workflow.definition.checks import check_graph, check_settings
from tockwork_tasks.workflow.definition.definition import Definition
from tockwork_tasks.workflow.definition.faults import Warnings, at
from tockwork_tasks.workflow.definition.instances import Instances
from tockwork_tasks.workflow.definition.loops import check_loops
from tockwork_tasks.workflow.definition.model import TaskDef, Xtrigger
from tockwork_tasks.workflow.definition.outputs import task_outputs
from tockwork_tasks.workflow.definition.parameters import Parameters
from tockwork_tasks.workflow.definition.runtime import Runtime
from tockwork_tasks.workflow.definition.wiring import Mentioned, Wiring
from tockwork_tasks.workflow.definition.xtriggers import (
    WORKFLOW_STATE,
    read_xtrigger,
    used_xtriggers,
)
from tockwork_tasks.workflow.events.checks import check_events
from tockwork_tasks.workflow.reader.check import Checked
from tockwork_tasks.workflow.reader.tree import Place, Section
from tockwork_tasks.workflow.shim.checks import warn_of_missing_commands


def define(checked: Checked, *, now: float, bounds: Bounds = AS_DEFINED) -> Definition:
    """Raises Invalid. `now` is the Unix time that an initial cycle point of `now` stands for."""
    override(checked.tree, bounds)
    tree, section = checked.tree, checked.tree.section("scheduling")
    warnings = Warnings(dict.fromkeys(checked.warnings), dict.fromkeys(checked.blockers))
    parameters = Parameters(tree.section("task parameters"))
    cycling = scheduling.workflow_cycling(tree, now)
    check_final(bounds, cycling)
    start = start_point(bounds, cycling, now)
    runtime = Runtime(tree.section("runtime"), parameters)
    wiring = Wiring(cycling, parameters, runtime.families, warnings)
    sequences = _read_graph(section.section("graph"), wiring, cycling, warnings)
    _check_names(wiring.tasks, runtime, tree.value("scheduler", "allow implicit tasks"))
    check_graph(wiring.tasks, wiring.dependencies)
    xtriggers = used_xtriggers(section, wiring.dependencies, cycling)
    for xtrigger in xtriggers.values():
        if xtrigger.function == WORKFLOW_STATE and xtrigger.kwargs.get("alt_cylc_run_dir"):
            warnings.block(xtrigger.place, "workflow_state sees only the workflows of this Hub.")
    task_lists = scheduling.TaskLists(section, parameters, runtime, wiring.tasks, warnings)
    tasks = _tasks(wiring.tasks, runtime, task_lists, cycling, xtriggers)
    check_loops(wiring.dependencies, cycling)
    check_settings(tree, tasks, runtime, cycling, warnings)
    check_events(tree, tasks, runtime, warnings)
    warn_of_missing_commands(tree, warnings)
    return Definition(
        tree=tree,
        cycling=cycling,
        start=start,
        sequences=sequences,
        runahead=scheduling.runahead_limit(section, cycling),
        stop_after=scheduling.optional_point(section, "stop after cycle point", cycling, warnings),
        hold_after=scheduling.optional_point(section, "hold after cycle point", cycling, warnings),
        tasks=tasks,
        dependencies=tuple(wiring.dependencies),
        instances=Instances(tasks, wiring.dependencies, cycling.initial, start),
        runtime=runtime,
        queues=scheduling.queue_limits(section),
        xtriggers=xtriggers,
        warnings=tuple(warnings.texts),
        blockers=tuple(warnings.blockers),
    )


def _read_graph(
    graph: Section, wiring: Wiring, cycling: Cycling, warnings: Warnings
) -> tuple[PointSequence, ...]:
    found: dict[PointSequence, None] = {}
    for heading, setting in graph.settings.items():
        with at(setting.place):
            sequences = tuple(dict.fromkeys(cycling.sequences(heading)))
        for sequence in sequences:
            if sequence.first() is None:
                warnings.warn(
                    setting.place,
                    f"{sequence.text} has no point from the initial to the final cycle point.",
                )
        wiring.add(sequences, setting.value)
        found.update(dict.fromkeys(sequences))
    if not wiring.tasks:
        where = graph.place.term("[scheduling][graph], such as R1 =", "graph, such as")
        raise graph.place.invalid(f"The workflow has no graph. Add one to {where} a => b.")
    return tuple(found)


def _check_names(tasks: Mapping[str, Mentioned], runtime: Runtime, implicit: bool | None) -> None:
    for name, task in tasks.items():
        if name == names.ROOT:
            raise task.place.invalid("root cannot stand in the graph. Give the tasks a family.")
        if name in runtime:
            continue
        with at(task.place):
            names.check_namespace(name)
        if not implicit:
            advice = task.place.term(
                "Define it in [runtime], or set [scheduler]allow implicit tasks = True.",
                "Define it in tasks, or set allow_implicit_tasks.",
            )
            raise task.place.invalid(
                f"The task {name!r} is in the graph but is not defined."
                f"{did_you_mean(name, runtime.names())} {advice}"
            )


def _tasks(
    mentioned: Mapping[str, Mentioned],
    runtime: Runtime,
    task_lists: scheduling.TaskLists,
    cycling: Cycling,
    xtriggers: dict[str, Xtrigger],
) -> dict[str, TaskDef]:
    """Adds to `xtriggers` those that stand for clock triggers."""
    queues, sequential = task_lists.queues(), task_lists.special("sequential")
    clock_triggers = _clock_offsets(task_lists.special("clock-trigger"), cycling)
    clock_expiries = _clock_offsets(task_lists.special("clock-expire"), cycling)
    messages = _external_triggers(task_lists.special("external-trigger"))
    labels = {}
    for name, (offset, place) in clock_triggers.items():
        labels[name] = f"_cylc_wall_clock_{name}"
        xtriggers[labels[name]] = read_xtrigger(f"wall_clock({offset})", cycling, True, place)
    return {
        name: TaskDef(
            name=name,
            sequences=tuple(task.sequences),
            dependencies=tuple(task.dependencies),
            outputs=task_outputs(name, task.marks, runtime.settings(name)),
            queue=queues.get(name, scheduling.DEFAULT_QUEUE),
            sequential=name in sequential,
            clock_trigger=labels.get(name),
            clock_expire=clock_expiries[name][0] if name in clock_expiries else None,
            external_trigger=messages.get(name),
        )
        for name, task in mentioned.items()
    }


def _clock_offsets(
    written: dict[str, tuple[str, Place]], cycling: Cycling
) -> dict[str, tuple[str, Place]]:
    for offset, place in set(written.values()):
        with at(place):
            cycling.wall_clock(cycling.initial, offset)
    return {name: (offset or "PT0S", place) for name, (offset, place) in written.items()}


def _external_triggers(written: dict[str, tuple[str, Place]]) -> dict[str, str]:
    for name, (message, place) in written.items():
        if not message.strip("\"'"):
            raise place.invalid(f'An external trigger needs its message: {name}("data is ready").')
    return {name: message.strip("\"'") for name, (message, _) in written.items()}
