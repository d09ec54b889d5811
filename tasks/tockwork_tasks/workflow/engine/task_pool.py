"""How instances join the pool, move from gate to gate, complete outputs and leave."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

from tockwork_tasks.workflow.definition.conditions import AllOf, Condition, is_met, leaves
from tockwork_tasks.workflow.definition.instances import Child, Instance, Output
from tockwork_tasks.workflow.engine import effective, journal, queries, triggers
from tockwork_tasks.workflow.engine.readiness import is_ready
from tockwork_tasks.workflow.engine.rows import Gate, OutputStep, SeedStep, TaskRow
from tockwork_tasks.workflow.engine.run import InstanceKey, Run, RunView
from tockwork_tasks.workflow.events import timeouts

# The most that one transaction takes on: of an output's children, of a new run's first instances,
# or of the instances that a new runahead limit lets through.
FANOUT_STEP = 1000


def _firsts(run: RunView, start: int, skipped: int) -> Iterator[tuple[int, InstanceKey]]:
    """Each with its task's place in the definition."""
    for place, name in islice(enumerate(run.flow.tasks), skipped, None):
        if (point := run.flow.instances.next_parentless(name, start - 1)) is not None:
            yield place, (point, name)


def seed(run: Run, done: int = 0) -> None:
    """Make the instances with which a run begins. `continue_fanout` does any beyond one step."""
    firsts = _firsts(run, run.flow.cycling.initial, done)
    keys = [key for _, key in islice(firsts, FANOUT_STEP)]
    if more := next(firsts, None):
        run.row.pending_fanout = [SeedStep(more[0]), *(run.row.pending_fanout or ())]
    run.read_ahead(keys)
    for point, name in keys:
        _spawn_parentless(run, point, name)


def spawn(run: Run, point: int, name: str) -> TaskRow | None:
    """The instance, which joins the pool unless it has before, or waits for what will never run."""
    task = run.task(point, name)
    if task and task.spawned:
        return task
    if task is None and point < run.first_on_record:
        return None  # before that, only the instances that are triggered together make each other
    final = run.flow.cycling.final
    if final is not None and final < run.flow.instance(name, point).furthest:
        return None
    return enter(run, run.ensure(point, name))


def enter(run: Run, task: TaskRow) -> TaskRow:
    """Put an instance in the pool, at the first gate."""
    task.state, task.gate, task.spawned = "waiting", Gate.RUNAHEAD, True
    task.queue = run.flow.tasks[task.name].queue
    task.reach = run.flow.instance(task.name, task.point).furthest - task.point
    task.held |= run.row.hold_after is not None and task.point > run.row.hold_after
    task.progress = task.ended = None
    run.agenda.append((task, None))
    return task


def look_again(run: Run, task: TaskRow) -> None:
    """For when something other than a new output may have changed what it waits for."""
    task.progress = None
    run.agenda.append((task, None))


def settle(run: Run) -> None:
    """Move each instance on the agenda to the first gate that it cannot pass."""
    while run.agenda:
        task, news = run.agenda.popleft()
        if task.is_waiting:
            gate, task.due = _gate(run, task, news)
            if gate == Gate.QUEUE and task.gate != gate:
                task.turn = run.tx.now
            task.gate = gate
            timeouts.watch_lateness(run, task)


def complete(run: Run, task: TaskRow, output: str) -> None:
    """Record an output, and tell the instances that wait for it."""
    if output not in (task.outputs or ()):
        task.outputs = _shared_list(*(task.outputs or ()), output)
    if not run.flow.instances.is_awaited(task.name, output):
        return
    news = Output(task.point, task.name, output)
    children = run.flow.instances.children(news)
    if run.in_steps and len(children) > FANOUT_STEP:
        run.row.pending_fanout = [*(run.row.pending_fanout or ()), OutputStep(*news, 0)]
        children = [child for child in children if not _can_wait(child)]
    _tell_all(run, children, news)


@lru_cache(maxsize=64)
def _shared_list(*outputs: str) -> list[str]:
    """The store encodes it once for all the instances that have it."""
    return list(outputs)


def continue_fanout(run: Run) -> None:
    """One step through what `seed` or `complete` has left, so that other writers get a turn."""
    if not run.row.pending_fanout:
        return
    step, *others = run.row.pending_fanout
    run.row.pending_fanout = others or None
    if isinstance(step, SeedStep):
        seed(run, step.tasks_done)
        return
    news, end = Output(step.point, step.task, step.output), step.children_done + FANOUT_STEP
    children = run.flow.children_in_order(news)
    if end < len(children):
        run.row.pending_fanout = [step._replace(children_done=end), *others]
    _tell_all(run, list(filter(_can_wait, children[step.children_done : end])), news)


def _can_wait(child: Child) -> bool:
    return not (child.absolute or child.suicide)


def _tell_all(run: Run, children: list[Child], news: Output) -> None:
    run.read_ahead((child.point, child.task) for child in children)
    for child in children:
        found = None if child.absolute and child.suicide else spawn(run, child.point, child.task)
        if found and not child.absolute:
            _tell(run, found, child, news)
    if absolute := [child for child in children if child.absolute]:
        _tell_every_cycle(run, absolute, news)


def finish(run: Run, task: TaskRow, state: str) -> None:
    """End an instance. It stays in the pool if it lacks a required output."""
    withdraw(run, task)
    task.state, task.gate, task.ended, task.spawned = state, Gate.INCOMPLETE, run.tx.now, True
    complete(run, task, state)
    leave_if_complete(run, task)
    if (row := run.row).stop_task == task.id:
        row.stop_task = None
        if row.is_live:
            row.state, row.stopping = "running", True
            row.reason = f"It stops after {task.id}, and waits for its jobs to end."


def leave_if_complete(run: Run, task: TaskRow) -> None:
    if task.gate != Gate.INCOMPLETE:
        return
    done = task.outputs or ()
    if task.name not in run.flow.tasks or effective.outputs_of(run, task).complete(done):
        task.gate, task.held = None, False


def leave(run: Run, task: TaskRow, why: str) -> None:
    """Take an instance out of the pool before its time. As in Cylc, a running job goes on."""
    withdraw(run, task)
    if task.state == "submitted" and task.job:
        run.cancels.append((task.job, f"the removal of {task.id}"))
    if task.gate != Gate.INCOMPLETE:
        task.state, task.ended = "removed", run.tx.now
    task.gate, task.held = None, False
    journal.record(run, "removed", why, task)


def withdraw(run: Run, task: TaskRow) -> None:
    """Cancel the triggers and timers that an instance waits for, and make its successor."""
    triggers.cancel(run, task)
    task.due = task.retry_at = task.progress = None
    task.forced = False
    follow(run, task)


def follow(run: Run, task: TaskRow) -> None:
    """Make the task's next instance if that is parentless, since nothing else will."""
    if task.followed or task.name not in run.flow.tasks:
        return
    task.followed = True
    _spawn_parentless(run, run.flow.instances.next_parentless(task.name, task.point), task.name)


def done_for(run: RunView, task: TaskRow) -> Callable[[Output], bool]:
    """Tells whether an output counts as done for this instance."""
    granted = {Output(*each) for each in task.granted or ()}
    missed = {Output(*each) for each in task.missed or ()}
    if not (granted or missed):
        return run.has
    return lambda output: output in granted or (output not in missed and run.has(output))


def has_job(run: RunView, task: TaskRow) -> bool:
    """Whether its latest job has yet to end, also if the instance was ended or removed first."""
    if task.gate == Gate.JOB:
        return True
    return task.job is not None and queries.is_unfinished(run.db, task.job)


def prerequisites(run: RunView, task: TaskRow) -> Condition[Output]:
    return AllOf(run.flow.instance(task.name, task.point).prerequisites)


def expiry(run: RunView, task: TaskRow) -> float | None:
    offset = run.flow.tasks[task.name].clock_expire
    return None if offset is None else run.flow.cycling.wall_clock(task.point, offset)


def _spawn_parentless(run: Run, point: int | None, name: str) -> None:
    """Passes over those that were run or removed by hand before their turn."""
    while point is not None and (task := run.task(point, name)) and task.followed:
        point = run.flow.instances.next_parentless(name, point)
    if point is not None:
        spawn(run, point, name)


def _tell_every_cycle(run: Run, children: list[Child], news: Output) -> None:
    by_name: dict[str, list[TaskRow]] = {}
    for task in run.pool():
        by_name.setdefault(task.name, []).append(task)
    for child in children:
        for task in by_name.get(child.task, ()):
            _tell(run, task, child, news)


def _tell(run: Run, task: TaskRow, child: Child, news: Output) -> None:
    condition = run.flow.instance(task.name, task.point).suicide if task.gate else None
    if not child.suicide and condition != AllOf(()):
        if task.missed:
            task.missed = [each for each in task.missed if Output(*each) != news] or None
        if task.gate == Gate.PREREQUISITES:
            run.agenda.append((task, news))
    elif condition:
        run.read_ahead((each.point, each.task) for each in leaves(condition))
        if is_met(condition, set(filter(run.has, leaves(condition)))):
            leave(run, task, f"A suicide trigger removed it, after {news.task}:{news.output}.")


def _gate(run: Run, task: TaskRow, news: Output | None) -> tuple[Gate, float | None]:
    """Where a waiting instance must stand, and when a clock will change that."""
    last_gate = Gate.LAST_JOB if has_job(run, task) else Gate.QUEUE
    if task.forced:
        return last_gate, None
    if _is_too_far_ahead(run, task) or _must_wait_a_step(run, task):
        task.progress = None
        return Gate.RUNAHEAD, None
    expires = expiry(run, task)
    if expires is not None and expires <= run.sure_now:
        return Gate.CLOCK, expires  # the timer expires it, so one operation never has to do many
    instance = run.flow.instance(task.name, task.point)
    unmet = triggers.ask(run, task, instance)
    if not unmet.sequential:
        follow(run, task)
    retry_at = task.retry_at if task.retry_at and task.retry_at > run.tx.now else None
    due = min(filter(None, (expires, unmet.until, retry_at)), default=None)
    if not _is_ready(run, task, instance, news):
        return Gate.PREREQUISITES, due
    if unmet.labels:
        return Gate.TRIGGERS, due
    if unmet.until:
        return Gate.CLOCK, due
    if retry_at:
        return Gate.RETRY, due
    return Gate.RELEASE if task.held else last_gate, due


def _is_too_far_ahead(run: Run, task: TaskRow) -> bool:
    if run.row.stop_after is not None and task.point > run.row.stop_after:
        return True
    return task.gate == Gate.RUNAHEAD and ((limit := run.limit) is None or task.point > limit)


def _must_wait_a_step(run: Run, task: TaskRow) -> bool:
    """Each that passes the runahead gate may make the next, so only so many pass at once."""
    if task.gate != Gate.RUNAHEAD:
        return False
    run.passed += 1
    if run.passed > FANOUT_STEP:
        run.wake_at(run.tx.now)
    return run.passed > FANOUT_STEP


def _is_ready(run: Run, task: TaskRow, instance: Instance, news: Output | None) -> bool:
    if task.retry_at is not None or not instance.prerequisites:
        return True
    progress = dict(task.progress or {})
    ready = is_ready(AllOf(instance.prerequisites), done_for(run, task), news, progress)
    task.progress = None if ready else progress or None
    return ready
