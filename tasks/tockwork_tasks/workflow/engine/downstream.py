"""Running instances again, together with all that depends on them."""

from collections.abc import Collection, Iterator, Sequence

from tockwork_server.errors import Conflict, TooLarge
from tockwork_tasks.workflow.definition.conditions import leaves
from tockwork_tasks.workflow.definition.instances import Output
from tockwork_tasks.workflow.definition.names import MAX_TASKS, STANDARD_OUTPUTS
from tockwork_tasks.workflow.engine import journal, queries, steering, task_pool
from tockwork_tasks.workflow.engine.rows import Gate, TaskRow
from tockwork_tasks.workflow.engine.run import Key, Run, RunView


def descendants(run: RunView, roots: Sequence[Key]) -> set[Key]:
    """What depends on them, directly or not, as far as the run has come."""
    flow, horizon = run.flow, run.row.horizon
    first = min(point for point, _ in roots)
    if horizon is not None and first < horizon:
        raise Conflict(
            f"The record of the cycles before {flow.spell(horizon)} has been deleted, so nothing "
            f"tells what followed from {flow.spell(first)}. Name each instance that should run."
        )
    last = max(queries.last_point(run.db, run.row.id) or 0, *(point for point, _ in roots))
    found: set[Key] = set()
    unvisited = [key for key in roots if key[1] in flow.tasks]
    while unvisited:
        new = set(_children(run, unvisited.pop(), last)) - found
        found |= new
        unvisited += new
        if len(found) > MAX_TASKS:
            raise TooLarge(f"Over {MAX_TASKS:,} instances depend on these.", field="downstream")
    run.read_ahead(found)
    return found


def past(run: RunView, keys: Collection[Key]) -> list[TaskRow]:
    """Those that have begun or ended. The graph will make the others when their turn comes."""
    tasks = (run.task(*key) for key in sorted(keys))
    return [each for each in tasks if each and each.spawned and _has_begun(each)]


def trigger(run: Run, chosen: Sequence[TaskRow], by: str) -> tuple[list[TaskRow], list[TaskRow]]:
    """Gives the chosen instances that it acted on, and the others that will run again."""
    keys = {(task.point, task.name) for task in chosen}
    below = descendants(run, sorted(keys))
    group = keys | below
    first = [task for task in chosen if (task.point, task.name) not in below]
    later = [task for task in chosen if (task.point, task.name) in below]
    others = past(run, below - keys)
    for task in (*later, *others):
        _reset(run, task, group, by, is_chosen=(task.point, task.name) in keys)
    for task in first:
        if task.gate != Gate.JOB and task.outputs:
            steering.forget(run, task, by)
    for task in (*later, *others):
        parents = run.flow.instance(task.name, task.point).parents
        if not any((each.point, each.task) in group for each in parents):
            task_pool.enter(run, task)  # no output will make it
    started = steering.trigger(run, first, by)
    return sorted((*started, *later), key=lambda task: (task.point, task.name)), others


def _reset(run: Run, task: TaskRow, group: set[Key], by: str, *, is_chosen: bool) -> None:
    """It waits anew for its parents in the group. What else it has waited for stays met."""
    granted = {Output(*each) for each in task.granted or ()}
    outside = [
        each
        for each in leaves(task_pool.prerequisites(run, task))
        if (each.point, each.task) not in group
        and (is_chosen or each in granted or _is_forgotten(run, each))
    ]
    met = {label: given for label, given in (task.triggers or {}).items() if given is not None}
    held = task.held and not is_chosen
    steering.forget(run, task, by)
    task.granted, task.triggers, task.held = (
        sorted(map(list, outside)) or None,
        {**met} or None,
        held,
    )
    journal.record(run, "triggered", f"It runs again after its parents, as {by} asked.", task)


def _is_forgotten(run: RunView, output: Output) -> bool:
    """Whether retention has deleted the record of its instance."""
    is_old = run.row.horizon is not None and output.point < run.row.horizon
    return is_old and run.task(output.point, output.task) is None


def _has_begun(task: TaskRow) -> bool:
    return bool(task.outputs) or not task.is_waiting


def _children(run: RunView, key: Key, last: int) -> Iterator[Key]:
    (point, name), flow = key, run.flow
    for label in (*STANDARD_OUTPUTS, *flow.tasks[name].outputs.messages):
        output = Output(point, name, label)
        for child in flow.instances.children(output):
            if child.absolute and not child.suicide:
                yield from _waiting_for(run, output, child.task, child.point, last)
            elif not child.suicide and child.point <= last:
                yield child.point, child.task


def _waiting_for(run: RunView, output: Output, name: str, first: int, last: int) -> Iterator[Key]:
    """The instances of a task that name an output outright, as in `install[^] => model`."""
    point: int | None = first
    while point is not None and point <= last:
        if any(output in leaves(each) for each in run.flow.instance(name, point).prerequisites):
            yield point, name
        point = run.flow.instances.next_point(name, point)
