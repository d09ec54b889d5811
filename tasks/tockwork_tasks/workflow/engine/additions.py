"""The instances that a new definition adds to a run which is past the moment that would make them.

An instance is made when a parent's output happens, or when its task's previous instance begins.
"""

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import islice
from typing import NamedTuple

from tockwork_server.advice import Action, warning
from tockwork_server.errors import first_few
from tockwork_tasks.workflow.cycling.sequence import PointSequence
from tockwork_tasks.workflow.definition.conditions import AllOf, Condition, unmet
from tockwork_tasks.workflow.definition.instances import Child, Output
from tockwork_tasks.workflow.engine import queries, task_pool
from tockwork_tasks.workflow.engine.flow import Flow
from tockwork_tasks.workflow.engine.look_back import still_needed
from tockwork_tasks.workflow.engine.run import InstanceKey, Run

MOST_NAMED = 20
MOST_IN_AN_ACTION = 1000
MOST_LOOKED_BACK = 5000  # instances of finished cycles, whose new children are only reported


class Additions(NamedTuple):
    """Ids of instances."""

    started: list[str]
    left_out: list[str]  # in finished cycles
    blocked: list[str]  # in the others: the first of each task that needs those
    unstarted: list[str]  # in the others: the first of each task that nothing will make

    def warnings(self, workflow: str) -> list[str]:
        found: list[str] = []
        if self.started:
            words = f"The new definition starts {first_few(self.started, MOST_NAMED)}."
            found.append(warning("instances_started", words))
        if self.left_out:
            ids = self.left_out[-MOST_IN_AN_ACTION:]
            action = Action("Run them", "workflow.trigger", {"name": workflow, "ids": ids})
            words = (
                "In finished cycles, new tasks run only if you trigger them: "
                f"{first_few(self.left_out[::-1], MOST_NAMED)}."
            )
            if self.blocked:
                words += (
                    " Until you do, these cannot start, nor what follows from them: "
                    f"{first_few(self.blocked, MOST_NAMED)}."
                )
            found.append(warning("instances_left_out", words, action))
        if self.unstarted:
            ids = self.unstarted[:MOST_IN_AN_ACTION]
            args = {"name": workflow, "ids": ids, "prerequisites": ["all"]}
            action = Action("Start them", "workflow.set", args)
            words = (
                "A new definition starts no parentless task by itself: "
                f"{first_few(self.unstarted, MOST_NAMED)}."
            )
            found.append(warning("unstarted", words, action))
        return found


def first_unfinished_point(run: Run) -> int:
    run.flush()
    if (oldest := queries.oldest_active_point(run.tx, run.row.id)) is not None:
        return oldest
    last = queries.last_point(run.tx, run.row.id)
    return run.flow.cycling.initial if last is None else last + 1


def make(run: Run, old: Flow, start: int) -> Additions:
    """Make those from `start` on. `run.flow` is the new definition."""
    keys = {*_new_children(run, old, start), *_past_the_old_end(run, old)}
    keys.update(_passed_parentless(run, old, start))
    run.read_ahead(keys)
    made: list[InstanceKey] = []
    left_out: list[InstanceKey] = []
    for point, name in sorted(keys):
        if (task := run.task(point, name)) and (task.spawned or task.state != "waiting"):
            if task.submits or task.outputs or old.instances.exists(name, point):
                continue
            task.spawned = False  # an earlier definition had taken it out before it ran
        if point < start:
            left_out.append((point, name))
        elif task_pool.spawn(run, point, name):
            made.append((point, name))
    blocked = dict(_blocked(run, old, start)) if left_out else {}

    def ids(keys: Iterable[InstanceKey]) -> list[str]:
        return [run.flow.id_of(point, name) for point, name in sorted(keys)]

    return Additions(
        started=ids(key for key in made if key[1] not in blocked or key[0] < blocked[key[1]]),
        left_out=ids(left_out),
        blocked=ids((point, name) for name, point in blocked.items()),
        unstarted=ids(_unstarted(run, start)),
    )


def _blocked(run: Run, old: Flow, start: int) -> Iterator[tuple[str, int]]:
    """Tasks, each with its first point that waits for a new instance in a finished cycle."""

    def may_come(output: Output) -> bool:
        is_old = output.task in old.tasks and old.instances.exists(output.task, output.point)
        return output.point >= start or is_old or run.has(output)

    firsts = ((run.flow.instances.next_point(name, start - 1), name) for name in run.flow.tasks)
    keys = {(point, name) for point, name in firsts if point is not None}
    keys.update((task.point, task.name) for task in run.pool() if task.is_waiting)
    run.read_ahead(keys)
    for point, name in sorted(keys, reverse=True):  # so that a task's earliest comes last
        if (task := run.task(point, name)) and task.state != "waiting":
            continue
        if unmet(AllOf(run.flow.instance(name, point).prerequisites), may_come) is not None:
            yield name, point


def _new_children(run: Run, old: Flow, start: int) -> Iterator[InstanceKey]:
    """Those that wait for a completed output, and did not by the old definition."""
    horizon, fixed = still_needed(run.flow, start)
    for point, name, outputs in queries.outputs(
        run.tx, run.row.id, horizon, fixed, MOST_LOOKED_BACK
    ):
        for output in (Output(point, name, each) for each in outputs):
            for child in _children(run.flow, output) - _children(old, output):
                if not child.absolute or child.point >= start:
                    yield child.point, child.task
                    continue
                if not old.instances.exists(child.task, child.point):
                    yield child.point, child.task
                if later := _parentless(run, child.task, after=start - 1):
                    yield later


def _children(flow: Flow, output: Output) -> set[Child]:
    children = flow.instances.children(output) if output.task in flow.tasks else ()
    return {child for child in children if not child.suicide}


def _past_the_old_end(run: Run, old: Flow) -> list[InstanceKey]:
    """Each task's first parentless instance there, unless an earlier one will lead to it."""
    if (end := old.cycling.final) is None:
        return []
    leading = {task.name for task in run.pool() if not task.followed}
    names = (name for name in run.flow.tasks if name not in leading)
    return [key for name in names if (key := _parentless(run, name, after=end))]


def _parentless(run: Run, name: str, after: int) -> InstanceKey | None:
    point = run.flow.instances.next_parentless(name, after)
    return None if point is None else (point, name)


def _passed_parentless(run: Run, old: Flow, start: int) -> Iterator[InstanceKey]:
    """The latest of the new instances in finished cycles that have nothing left to wait for."""
    walks = [
        _backwards(name, sequence, start, run.first_on_record)
        for name, task in run.flow.tasks.items()
        for sequence in task.sequences
        if name not in old.tasks or sequence not in old.tasks[name].sequences
    ]
    for point, name in islice(merge(*walks, reverse=True), MOST_LOOKED_BACK):
        if old.instances.exists(name, point):
            continue
        instance = run.flow.instance(name, point)
        if instance.parentless and unmet(AllOf(instance.prerequisites), run.has) is None:
            yield point, name


def _backwards(
    name: str, sequence: PointSequence, before: int, first: int
) -> Iterator[InstanceKey]:
    while (point := sequence.previous_before(before)) is not None and point >= first:
        yield point, name
        before = point


def _unstarted(run: Run, start: int) -> Iterator[InstanceKey]:
    """Where each task's line of parentless instances, each made by the last, is broken."""
    afters = dict.fromkeys(run.flow.tasks, start - 1)
    while keys := [key for name, after in afters.items() if (key := _parentless(run, name, after))]:
        run.read_ahead(keys)
        afters = {}
        for point, name in keys:
            if (task := run.task(point, name)) and task.followed:
                afters[name] = point
            elif not (task and task.gate) and not _awaits_another_task(run, point, name):
                yield point, name


def _awaits_another_task(run: Run, point: int, name: str) -> bool:
    """Then that task's output makes it, and to start it by hand would pass over that output."""
    condition: Condition[Output] = AllOf(run.flow.instance(name, point).prerequisites)
    return unmet(condition, lambda output: output.task == name or run.has(output)) is not None
