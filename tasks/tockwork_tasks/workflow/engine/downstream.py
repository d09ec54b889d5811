"""Running instances again, together with all that depends on them."""

from collections.abc import Collection, Iterator, Sequence

from tockwork_server.advice import warning
from tockwork_server.errors import Conflict, TooLarge, first_few
from tockwork_tasks.workflow.definition.conditions import leaves
from tockwork_tasks.workflow.definition.instances import Output
from tockwork_tasks.workflow.definition.names import MAX_TASKS, STANDARD_OUTPUTS
from tockwork_tasks.workflow.engine import journal, queries, steering, task_pool
from tockwork_tasks.workflow.engine.rows import Gate, TaskRow
from tockwork_tasks.workflow.engine.run import InstanceKey, Run, RunView

MOST_NAMED = 10


def descendants(run: RunView, roots: Sequence[InstanceKey]) -> set[InstanceKey]:
    """What depends on them, directly or not, as far as the run has come.

    The cycles before the run's start were skipped on purpose, and nothing after the start waits
    for them. So there it keeps to the cycles of the roots.
    """
    flow, horizon = run.flow, run.row.horizon
    first = min(point for point, _ in roots)
    if horizon is not None and first < horizon:
        raise Conflict(
            f"The record of the cycles before {flow.spell(horizon)} has been deleted, so nothing "
            f"tells what followed from {flow.spell(first)}. Name each instance that should run."
        )
    last = _last_point(run, roots)
    start, cycles = flow.definition.start, {point for point, _ in roots}
    found: set[InstanceKey] = set()
    unvisited = [key for key in roots if key[1] in flow.tasks]
    while unvisited:
        parent = unvisited.pop()
        new = {
            (point, name)
            for point, name in _children(run, parent, last)
            if (point in cycles if point < start else parent[0] >= start)
        } - found
        found |= new
        unvisited += new
        if len(found) > MAX_TASKS:
            raise TooLarge(f"Over {MAX_TASKS:,} instances depend on these.", field="downstream")
    run.read_ahead(found)
    return found


def past(run: RunView, keys: Collection[InstanceKey]) -> list[InstanceKey]:
    """Those that have begun, or count as done. The graph will make the others in their turn."""
    start = run.flow.definition.start
    return [key for key in sorted(keys) if key[0] < start or _has_begun(run.task(*key))]


def warnings(run: RunView, roots: Sequence[InstanceKey], below: set[InstanceKey]) -> list[str]:
    """Names the children that were left out of `below`, their `descendants`."""
    flow, start = run.flow, run.flow.definition.start
    if all(point >= start for point, _ in roots):
        return []
    group = {key for key in (*roots, *below) if key[1] in flow.tasks}
    last = _last_point(run, roots)
    early = (key for key in group if key[0] < start)
    left = sorted({child for key in early for child in _children(run, key, last)} - group)
    ids = first_few([flow.id_of(point, name) for point, name in left], MOST_NAMED)
    words = f"Before the run's start, only the cycles that you name run. This leaves out {ids}."
    return [warning("before_start", words)] if left else []


def trigger(
    run: Run, chosen: Sequence[TaskRow], below: set[InstanceKey], by: str
) -> tuple[list[TaskRow], list[TaskRow]]:
    """Gives the chosen instances that it acted on, and the others `below` that will run again."""
    keys = {(task.point, task.name) for task in chosen}
    group = keys | below
    first = [task for task in chosen if (task.point, task.name) not in below]
    later = [task for task in chosen if (task.point, task.name) in below]
    others = [run.ensure(*key) for key in past(run, below - keys)]
    for task in (*later, *others):
        _reset(run, task, group, by, is_chosen=(task.point, task.name) in keys)
    for task in first:
        if task.gate != Gate.JOB and task.outputs:
            steering.forget(run, task, by)
    for task in (*later, *others):
        makers = run.flow.instance(task.name, task.point).makers
        if not any((each.point, each.task) in group for each in makers):
            task_pool.enter(run, task)  # no output will make it
    started = steering.trigger(run, first, by)
    return sorted((*started, *later), key=lambda task: (task.point, task.name)), others


def _reset(run: Run, task: TaskRow, group: set[InstanceKey], by: str, *, is_chosen: bool) -> None:
    """It waits anew for its parents in the group. What else it has waited for stays met."""
    granted = {Output(*each) for each in task.granted or ()}
    outside = [
        each
        for each in leaves(task_pool.prerequisites(run, task))
        if (each.point, each.task) not in group
        and (is_chosen or each in granted or _counts_as_done(run, each))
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


def _counts_as_done(run: RunView, output: Output) -> bool:
    """Whether it lies before the run's start, or retention has deleted its instance's record."""
    if output.point < run.flow.definition.start:
        return True
    return run.is_pruned(output.point) and run.task(output.point, output.task) is None


def _has_begun(task: TaskRow | None) -> bool:
    return task is not None and task.spawned and (bool(task.outputs) or not task.is_waiting)


def _last_point(run: RunView, roots: Sequence[InstanceKey]) -> int:
    return max(queries.last_point(run.db, run.row.id) or 0, *(point for point, _ in roots))


def _children(run: RunView, key: InstanceKey, last: int) -> Iterator[InstanceKey]:
    (point, name), flow = key, run.flow
    for label in (*STANDARD_OUTPUTS, *flow.tasks[name].outputs.messages):
        output = Output(point, name, label)
        for child in flow.instances.children(output):
            if child.absolute and not child.suicide:
                yield from _waiting_for(run, output, child.task, child.point, last)
            elif not child.suicide and child.point <= last:
                yield child.point, child.task


def _waiting_for(
    run: RunView, output: Output, name: str, first: int, last: int
) -> Iterator[InstanceKey]:
    """The instances of a task that name an output outright, as in `install[^] => model`."""
    point: int | None = first
    while point is not None and point <= last:
        if any(output in leaves(each) for each in run.flow.instance(name, point).prerequisites):
            yield point, name
        point = run.flow.instances.next_point(name, point)
