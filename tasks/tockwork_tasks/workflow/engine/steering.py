"""Steering by hand: trigger, hold, release, kill, set and remove."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.workflow.definition import names
from tockwork_tasks.workflow.definition.conditions import leaves
from tockwork_tasks.workflow.definition.instances import Output
from tockwork_tasks.workflow.engine import (
    advance,
    effective,
    journal,
    queries,
    task_pool,
    tries,
    triggers,
)
from tockwork_tasks.workflow.engine.rows import Gate, TaskRow
from tockwork_tasks.workflow.engine.run import InstanceKey, Run
from tockwork_tasks.workflow.engine.selection import read_point

_ENDINGS = (names.EXPIRED, names.SUBMIT_FAILED, names.FAILED, names.SUCCEEDED)
_IMPLIED = {
    names.STARTED: (names.SUBMITTED,),
    names.SUCCEEDED: (names.SUBMITTED, names.STARTED),
    names.FAILED: (names.SUBMITTED, names.STARTED),
}


def trigger(run: Run, tasks: Sequence[TaskRow], by: str) -> list[TaskRow]:
    """Run instances now. One whose parent is among them waits for it, and for nothing else."""
    group = {(task.point, task.name) for task in tasks}
    queued = {task.id for task in tasks if task.gate == Gate.QUEUE}
    starters, triggered, under_way = [], [], []
    defined = [task for task in tasks if task.name in run.flow.tasks]
    parents_of = [list(leaves(task_pool.prerequisites(run, task))) for task in defined]
    awaited = set(chain.from_iterable(parents_of))
    for task, parents in zip(defined, parents_of, strict=True):
        outside = [each for each in parents if (each.point, each.task) not in group]
        is_starter = len(outside) == len(parents)
        if is_starter and task.gate == Gate.JOB:
            under_way.append(task)
            continue
        done = (Output(task.point, task.name, output) for output in task.outputs or ())
        if is_starter and task.gate and awaited.isdisjoint(done):  # else they must happen anew
            kill(run, [task], by)
        else:
            forget(run, task, by)
        _grant(run, task, outside, _labels(run, task))
        task.held = False
        journal.record(run, "triggered", f"Triggered by {by}.", task)
        triggered.append(task)
        if is_starter:
            starters.append(task)
        elif outside or task.triggers or run.flow.instance(task.name, task.point).parentless:
            task_pool.enter(run, task)
    for task in under_way:
        for output in task.outputs or ():
            task_pool.complete(run, task, output)
    _start(run, starters, queued)
    return triggered


def start_from(run: Run, keys: Sequence[InstanceKey]) -> None:
    """Begin a run with these alone. They wait for clocks and xtriggers, but for no other task."""
    run.read_ahead(keys)
    for point, name in keys:
        task = run.ensure(point, name)
        _grant(run, task, list(leaves(task_pool.prerequisites(run, task))), ())
        task_pool.enter(run, task)


def hold(run: Run, tasks: Sequence[TaskRow], by: str) -> list[TaskRow]:
    unfinished = [task for task in tasks if task.gate or not task.spawned]
    for task in unfinished:
        if not task.held:
            task.held, task.forced = True, False
            journal.record(run, "held", f"Held by {by}.", task)
            run.agenda.append((task, None))
    tries.take_back(run, by, unfinished)
    return unfinished


def hold_after(run: Run, point: int, by: str) -> list[TaskRow]:
    run.row.hold_after = point
    journal.record(run, "hold point", f"{by} holds all after {run.flow.spell(point)}.")
    return hold(run, [task for task in run.pool() if task.point > point], by)


def release(run: Run, tasks: Sequence[TaskRow], by: str) -> list[TaskRow]:
    held = [task for task in tasks if task.held]
    for task in held:
        task.held = False
        journal.record(run, "released", f"Released by {by}.", task)
        run.agenda.append((task, None))
    return held


def release_all(run: Run, by: str) -> list[TaskRow]:
    run.row.hold_after = None
    return release(run, run.adopt(queries.held(run.tx, run.row.id)), by)


def kill(run: Run, tasks: Sequence[TaskRow], by: str) -> list[TaskRow]:
    busy = [task for task in tasks if task_pool.has_job(run, task)]
    run.cancels += [(task.job, by) for task in busy if task.job]
    return busy


def remove(run: Run, tasks: Sequence[TaskRow], by: str) -> list[TaskRow]:
    """A parent's next output makes a removed instance again. It then needs all parents anew."""
    removed = [task for task in tasks if task.spawned]
    for task in removed:
        forget(run, task, by)
    for task in removed:
        task.state, task.ended, task.missed = "removed", run.tx.now, _heard_so_far(run, task)
        journal.record(run, "removed", f"Removed by {by}.", task)
    return removed


def set_outputs(run: Run, tasks: Sequence[TaskRow], given: Sequence[str], by: str) -> list[TaskRow]:
    defined = [task for task in tasks if task.name in run.flow.tasks]
    wanted = list(_outputs_of_each(run, defined, given))
    if any(output in _ENDINGS for outputs in wanted for output in outputs):
        tries.take_back(run, by, defined)
    for task, outputs in zip(defined, wanted, strict=True):
        journal.record(run, "set", f"{by} set {', '.join(outputs)}.", task)
        for output in outputs:
            for implied in _IMPLIED.get(output, ()):
                task_pool.complete(run, task, implied)
            if output in _ENDINGS:
                task.error = task.error if output != names.SUCCEEDED else None
                task_pool.finish(run, task, output)
            else:
                task_pool.complete(run, task, output)
        task_pool.leave_if_complete(run, task)
    return defined


def set_prerequisites(
    run: Run, tasks: Sequence[TaskRow], given: Sequence[str], by: str
) -> list[TaskRow]:
    waiting = [task for task in tasks if task.is_waiting or not task.spawned]
    labels = {
        text.split("/")[1].partition(":")[0] for text in given if text.startswith("xtrigger/")
    }
    outputs = {
        _read_prerequisite(run, text): text
        for text in given
        if text != "all" and not text.startswith("xtrigger/")
    }
    unused = {*outputs.values(), *(f"xtrigger/{label}" for label in labels - {"all"})}
    for task in waiting:
        parents = leaves(task_pool.prerequisites(run, task))
        granted = [each for each in parents if "all" in given or each in outputs]
        met = [each for each in _labels(run, task) if labels & {each, "all"}]
        unused -= {*map(outputs.get, granted), *(f"xtrigger/{label}" for label in met)}
        _grant(run, task, granted, met)
        journal.record(run, "set", f"{by} satisfied {', '.join(given)}.", task)
        task_pool.look_again(run, task if task.gate else task_pool.enter(run, task))
    if waiting and unused:
        raise Invalid(f"None of them waits for {quoted(min(unused))}.", field="prerequisites")
    return waiting


def _start(run: Run, tasks: Sequence[TaskRow], queued: set[str]) -> None:
    """Submit at once those that fit in their queues, or that were waiting there already."""
    run.flush()
    rooms = {task.queue: advance.room_in(run, task.queue) for task in tasks}
    now = []
    for task in tasks:
        task_pool.withdraw(run, task)
        task_pool.enter(run, task)
        task.held, task.forced = False, True
        room = rooms.setdefault(task.queue, advance.room_in(run, task.queue))
        fits = room is None or room > 0 or task.id in queued
        if fits and not task_pool.has_job(run, task):
            rooms[task.queue] = room and room - 1
            now.append(task)
    tries.submit(run, now)


def forget(run: Run, task: TaskRow, by: str) -> None:
    """Make it as if the instance had never been made, but for its count of submissions."""
    kill(run, [task], by)
    if task.name in run.flow.tasks:
        outputs = [Output(task.point, task.name, output) for output in task.outputs or ()]
        children = [child for each in outputs for child in run.flow.instances.children(each)]
    else:
        children = []
    task_pool.withdraw(run, task)
    task.state, task.gate, task.spawned, task.held = "waiting", None, False, False
    task.outputs = task.granted = task.triggers = task.error = task.started = task.ended = None
    task.retried = task.resubmitted = 0
    run.read_ahead((child.point, child.task) for child in children)
    for child in children:
        if (waiting := run.task(child.point, child.task)) and waiting.is_waiting:
            _lose_parent(run, waiting)


def _heard_so_far(run: Run, task: TaskRow) -> list[list[Any]] | None:
    """Its parents' completed outputs, less absolute ones like `install[^]`, which always count."""
    if not run.flow.instances.exists(task.name, task.point):
        return None
    parents = run.flow.instance(task.name, task.point).parents
    run.read_ahead((each.point, each.task) for each in parents)
    return [list(each) for each in parents if run.has(each)] or None


def _lose_parent(run: Run, task: TaskRow) -> None:
    """Take an instance out of the pool if only the forgotten output had put it there."""
    instance = run.flow.instance(task.name, task.point)
    parents = leaves(task_pool.prerequisites(run, task))
    if instance.parentless or task.submits or any(map(task_pool.done_for(run, task), parents)):
        task_pool.look_again(run, task)
    else:
        task_pool.withdraw(run, task)
        task.gate, task.spawned = None, False


def _grant(run: Run, task: TaskRow, outputs: Sequence[Output], labels: Sequence[str]) -> None:
    granted = {*map(tuple, task.granted or ()), *outputs}
    task.granted = sorted(map(list, granted)) or None
    triggers.grant(run, task, labels)


def _labels(run: Run, task: TaskRow) -> tuple[str, ...]:
    return triggers.labels_of(run, task, run.flow.instance(task.name, task.point))


def _outputs_of_each(
    run: Run, tasks: Sequence[TaskRow], given: Sequence[str]
) -> Iterator[list[str]]:
    """Neighbours that define the same outputs get the same, but for what skip mode would give."""
    last, outputs = None, list[str]()
    for task in tasks:
        defined = effective.outputs_of(run, task)
        if "skip" in given or defined != last:
            last, outputs = defined, _outputs(run, task, given)
        yield outputs


def _outputs(run: Run, task: TaskRow, given: Sequence[str]) -> list[str]:
    """The outputs to set, by their long names. One that ends the instance comes last."""
    defined = effective.outputs_of(run, task)
    known = {message: name for name, message in defined.messages.items()}
    known |= {name: name for name in (*names.STANDARD_OUTPUTS, *defined.messages)}
    known |= {short: long for short, long in names.SHORT_QUALIFIERS.items() if long in known}
    found = []
    for text in given or ["required"]:
        if text == "required":
            must_fail = not defined.complete(
                {*_IMPLIED[names.FAILED], names.SUCCEEDED, *defined.messages}
            )
            ending = names.FAILED if must_fail else names.SUCCEEDED
            found += [*defined.required(ending), ending]
        elif text == "skip":
            settings = effective.settings_of(run, task.point, task.name)
            found += effective.skipped_outputs(run, task, settings)
        elif text in known:
            found.append(known[text])
        else:
            hint = did_you_mean(text, known)
            raise Invalid(f"{task.name} has no output {quoted(text)}.{hint}", field="outputs")
    return sorted(dict.fromkeys(found), key=_ENDINGS.__contains__)


def _read_prerequisite(run: Run, text: str) -> Output:
    cycle, slash, rest = text.partition("/")
    if not slash:
        raise Invalid(f"{quoted(text)} is not POINT/NAME:OUTPUT, or all.", field="prerequisites")
    name, _, output = rest.partition(":")
    output = names.SHORT_QUALIFIERS.get(output, output or names.SUCCEEDED)
    return Output(read_point(run.flow, cycle, "prerequisites"), name, output)
