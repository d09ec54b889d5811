"""What follows every change to a run: release, submit, and see whether it has ended or stalled."""

from collections.abc import Iterator
from contextlib import contextmanager

from tockwork_server import events
from tockwork_server.jobs import queries as job_table
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Tx
from tockwork_tasks.workflow.engine import broadcasts, journal, queries, task_pool, tries, why
from tockwork_tasks.workflow.engine.rows import MOVING, Gate, RunRow, TaskRow
from tockwork_tasks.workflow.engine.run import REACH, Run
from tockwork_tasks.workflow.events import enqueue, handler_wait, timeouts

MOST_ROUNDS = 20  # of releasing and submitting in one transaction; the run's timer does the rest
MOST_SUBMITTED = 100  # in one round, from each queue


@contextmanager
def changing(hub: Parts, tx: Tx, row: RunRow, *, in_steps: bool = False) -> Iterator[Run]:
    """Every change to a run is made inside this.

    It first finishes any pending fan-out, so that a command sees every child. With `in_steps` it
    leaves that to the run's timer, and may add to it.
    """
    run = Run(hub, tx, row)
    run.in_steps = in_steps
    if row.pending_fanout and not in_steps:
        while row.pending_fanout:
            task_pool.continue_fanout(run)
            task_pool.settle(run)
        run.flush()
    yield run
    advance(run)
    _time_out(run)
    if row.pending_fanout and row.is_live:
        run.wake_at(tx.now)
    close(run)


def advance(run: Run) -> None:
    if REACH in run.row.tally:
        run.recount()  # an instance that has just left no longer stretches the runahead limit
    if run.row.count(Gate.LAST_JOB):
        _follow_last_jobs(run)
    for _ in range(MOST_ROUNDS):
        task_pool.settle(run)
        _end_as_ordered(run)
        run.recount()
        if not (_release(run) or _submit(run)):
            run.flush()
            broadcasts.expire(run)
            _judge(run)
            return
    task_pool.settle(run)
    run.wake_at(run.tx.now)


def close(run: Run) -> None:
    enqueue.for_events(run)
    run.save()
    if run.changed:
        events.emit(run.tx, "workflow.changed", name=run.row.name, state=run.row.state)
    # After the save: cancelling a queued job ends it at once, and its hook reads the run anew.
    for id, by in run.cancels:
        if job := job_table.find(run.tx, id):
            run.hub.jobs.cancel(run.tx, job, by)


def end(run: Run, state: str, reason: str | None, event: str = "shutdown") -> None:
    row = run.row
    row.state, row.reason, row.ended, row.stopping = state, reason, run.tx.now, False
    journal.record(run, event, reason or "All of its tasks are done.")


def room_in(run: Run, queue: str) -> int | None:
    """How many more jobs the queue takes, or None if it has no limit."""
    limit = run.flow.definition.queues.get(queue)
    return limit - run.row.tally.get(Gate.JOB, {}).get(queue, 0) if limit else None


def _follow_last_jobs(run: Run) -> None:
    """Move on the instances whose previous job has ended. A triggered one starts even if paused."""
    row = run.row
    for task in run.at_gate(Gate.LAST_JOB):
        if task.gate != Gate.LAST_JOB or task_pool.has_job(run, task):
            continue
        room = room_in(run, task.queue)
        if task.forced and row.is_live and not row.stopping and (room is None or room > 0):
            tries.submit(run, [task])
            run.flush()
        else:
            run.agenda.append((task, None))


def _release(run: Run) -> bool:
    """Move the runahead limit with the oldest active point, and let through what it now allows."""
    row = run.row
    if not run.pool_changed:
        return False
    run.pool_changed = False
    base = run.oldest_active_point()
    # A pending fan-out may yet make an instance at an older point than any in the pool.
    if base is not None and not row.pending_fanout and (base != row.base or row.runahead is None):
        _move_base(run, base)
    was, limit = run.released_to, run.limit
    run.released_to = limit
    if limit == was or run.passed > task_pool.FANOUT_STEP:
        return False
    released = _releasable(run, task_pool.FANOUT_STEP + 1)  # the extra one causes another step
    run.agenda.extend((task, None) for task in released)
    return bool(released)


def _releasable(run: Run, most: int) -> list[TaskRow]:
    row, limit = run.row, run.limit
    if limit is None or not row.count(Gate.RUNAHEAD):
        return []
    limit = limit if row.stop_after is None else min(limit, row.stop_after)
    run.flush()
    return run.adopt(queries.releasable(run.tx, row.id, limit, most))


def _move_base(run: Run, base: int) -> None:
    """Set the oldest active point, and with it the runahead limit. Nothing else changes them."""
    definition = run.flow.definition
    run.row.base = base
    run.row.runahead = definition.runahead.limit(base, definition.sequences)


def _submit(run: Run) -> bool:
    row = run.row
    if row.state not in ("running", "stalled") or row.stopping:
        return False
    ready = []
    for queue, waiting in row.tally.get(Gate.QUEUE, {}).items():
        room = room_in(run, queue)
        if (count := min(waiting, MOST_SUBMITTED, waiting if room is None else room)) > 0:
            ready += run.front(queue, count)
    if ready:
        enqueue.for_events(run)
        tries.submit(run, handler_wait.hold_back(run, ready))
    return bool(ready)


def _end_as_ordered(run: Run) -> None:
    row = run.row
    if row.abort_on_failure and row.is_live and run.first_failed:
        reason = f"{run.first_failed.id} failed, and the run was played to abort on any failure."
        _abort(run, "a task's failure", reason)
    if row.stop_at is None or not row.is_live:
        return
    if row.stop_at > run.sure_now:
        run.wake_at(row.stop_at)
        return
    row.state, row.stopping, row.stop_at = "running", True, None
    row.reason = "It has reached its stop time, and waits for its jobs to end."
    tries.take_back(run, "the stop time")
    task_pool.settle(run)


def _abort(run: Run, by: str, reason: str) -> None:
    tries.take_back(run, by)
    task_pool.settle(run)
    end(run, "aborted", reason)


def _time_out(run: Run) -> None:
    for what in timeouts.ring(run):
        if run.row.is_live and timeouts.aborts(run, what.event):
            cause = run.row.reason if run.row.state == "stalled" else ""
            _abort(run, f"the {what.event}", f"{what.message} {cause}".strip())
        elif what.event == timeouts.RESTART:
            _judge(run)


def _judge(run: Run) -> None:
    """Set the run's state, once nothing more can be released or submitted."""
    row = run.row
    if row.stopping:
        if not queries.has_jobs(run.tx, row):
            end(run, "stopped", "It was stopped, and its jobs have ended.")
    elif row.state not in ("running", "stalled"):
        return
    elif row.count(*MOVING) or row.pending_fanout:
        row.state, row.reason = "running", None
    elif _releasable(run, 1):
        row.state, row.reason = "running", None
        run.wake_at(run.tx.now)
    elif stall := why.stall(run):
        was, row.state, row.reason = row.state, "stalled", stall.reason
        if was != "stalled":
            journal.record(run, "stall", f"{stall.reason} {stall.advice}", actions=stall.actions)
    elif row.is_in_grace:
        row.state, row.reason = "running", "Nothing is left to run, unless a task is triggered."
    elif row.tally and row.stop_after is not None:
        reason = f"It reached its stop point, {run.flow.spell(row.stop_after)}."
        is_defined = row.stop_after == run.flow.definition.stop_after
        row.stop_after = run.flow.definition.stop_after  # one set by hand is used up
        end(run, "completed" if is_defined else "stopped", reason)
    else:
        end(run, "completed", None)
