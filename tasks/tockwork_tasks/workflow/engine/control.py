"""A run as a whole: begin, resume, pause, stop, reload and abort."""

import uuid

from tockwork_server.advice import Action
from tockwork_server.cluster.node import Node
from tockwork_server.errors import Conflict
from tockwork_server.jobs import queries as job_table
from tockwork_server.jobs import transfer
from tockwork_server.nodes import NodeRow
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.times import iso
from tockwork_tasks.workflow import versions
from tockwork_tasks.workflow.definition import platforms
from tockwork_tasks.workflow.definition.bounds import AS_DEFINED
from tockwork_tasks.workflow.engine import (
    additions,
    advance,
    effective,
    journal,
    queries,
    selection,
    steering,
    task_pool,
    tries,
    triggers,
)
from tockwork_tasks.workflow.engine.additions import Additions
from tockwork_tasks.workflow.engine.flow import Flow
from tockwork_tasks.workflow.engine.rows import Gate, RunRow
from tockwork_tasks.workflow.engine.run import TIMERS, Run
from tockwork_tasks.workflow.events import timeouts


def add_run(tx: Tx, name: str, number: int, flow: Flow) -> RunRow:
    version, initial = flow.version, flow.spell(flow.cycling.initial)
    row = RunRow(0, name, number, str(uuid.uuid4()), version, version, flow.anchor, initial)
    row.bounds = None if flow.bounds == AS_DEFINED else flow.bounds
    return queries.add_run(tx, row)


def ways_to_stop(db: Reader, row: RunRow) -> list[Action]:
    """What would let a fresh run take this one's place. Empty if it can already."""
    stop = {"name": row.name}
    if row.is_live and queries.has_jobs(db, row):
        wait = Action("Stop it once its jobs have ended", "workflow.stop", stop)
        kill = Action("Stop it, and kill its jobs", "workflow.stop", stop | {"mode": "kill"})
        return [kill] if row.stopping else [wait, kill]
    is_under_way = row.state == "running" and not row.is_in_grace
    return [Action("Stop it", "workflow.stop", stop)] if is_under_way else []


def replace_run(hub: Parts, tx: Tx, old: RunRow, flow: Flow) -> RunRow:
    """Close a run's record, and give the new run that follows it."""
    if stops := ways_to_stop(tx, old):
        raise Conflict(
            f"Run {old.number} of {old.name!r} is under way. Stop it first.",
            code="running",
            actions=stops,
        )
    run = Run(hub, tx, old)
    if old.is_live:
        advance.end(run, "stopped", "A fresh run took its place.")
    old.current = False
    advance.close(run)
    return add_run(tx, old.name, old.number + 1, flow)


def play(run: Run, flow: Flow, *, paused: bool) -> Additions:
    """Begin a new run, or go on with one that has ended, by the latest definition."""
    row, is_new = run.row, run.row.state == "new"
    was_complete, row.timers = row.state == "completed", None
    row.state, row.reason, row.ended = "paused" if paused else "running", None, None
    row.started, row.abort_on_failure = row.started or run.tx.now, False
    if row.stop_at is not None and row.stop_at <= run.tx.now:
        row.stop_at = None
    journal.record(run, "startup", "The run begins." if is_new else "The run goes on.")
    if is_new:
        row.hold_after = flow.definition.hold_after if row.hold_after is None else row.hold_after
    added = use(run, flow, anew=is_new)
    if was_complete:
        timeouts.start(run, timeouts.RESTART)
    row.behind = row.behind or bool(row.count(Gate.JOB))
    run.wake_at(run.tx.now)
    return added


def take_over(run: Run, node: Node | NodeRow) -> None:
    """Give the run to a node. Its new epoch makes any write of the earlier node change nothing."""
    row = run.row
    row.stranded = None
    if row.node_id == node.id:
        return
    if row.node != node.name:
        for task in run.adopt(queries.not_yet_started(run.tx, row.id)):
            if task.job and effective.follows_run(job := job_table.get(run.tx, task.job), row):
                transfer.repin(run.tx, job, node.name)
    row.node, row.node_id, row.epoch = node.name, node.id, row.epoch + 1
    run.tx.signal(TIMERS)


def restart(run: Run) -> None:
    """Take up a live run that an earlier Hub left. As at a restart of Cylc, it raises `startup`."""
    take_over(run, run.hub.node)
    journal.record(run, "startup", "The Hub has restarted, and the run goes on.")
    timeouts.reset(run)
    run.row.behind = True
    run.wake_at(run.tx.now)


def adopt(run: Run) -> None:
    """Take up those of its jobs that this Hub has left alone, as a temporary one does at first."""
    if not any(map(run.hub.tenure.leaves_alone, run.unfinished_jobs())):
        return
    tries.take_back(run, "a restart")
    run.hub.jobs.adopt(run.tx, run.unfinished_jobs())
    run.row.behind = True
    run.wake_at(run.tx.now)


def resume(run: Run) -> None:
    if run.row.state == "paused" or run.row.stopping:
        run.row.state, run.row.reason, run.row.stopping = "running", None, False
        journal.record(run, "resumed", "It starts tasks again.")


def pause(run: Run, by: str) -> None:
    if run.row.state != "paused":
        run.row.state, run.row.reason, run.row.stopping = "paused", f"Paused by {by}.", False
        journal.record(run, "paused", f"Paused by {by}.")
        tries.take_back(run, by)


def stop(run: Run, mode: str, by: str) -> None:
    tries.take_back(run, by)
    task_pool.settle(run)
    run.flush()
    if mode == "now" or not queries.has_jobs(run.tx, run.row):
        advance.end(run, "stopped", f"Stopped by {by}.")
        return
    if mode == "kill":
        kill_jobs(run, by)
    run.row.state, run.row.stopping = "running", True
    run.row.reason = f"It is being stopped by {by}, and waits for its jobs to end."


def kill_jobs(run: Run, by: str) -> None:
    run.cancels += [(job, by) for job in run.unfinished_jobs()]


def stop_after(run: Run, point: int, by: str) -> None:
    run.row.stop_after = point
    journal.record(run, "stop point", f"{by} wants it to stop after {run.flow.spell(point)}.")
    tries.take_back(run, by, [task for task in run.at_gate(Gate.JOB) if task.point > point])
    run.agenda.extend((task, None) for task in run.pool())


def stop_after_task(run: Run, point: int, name: str, by: str) -> None:
    run.row.stop_task = run.flow.id_of(point, name)
    journal.record(run, "stop point", f"{by} wants it to stop after {run.row.stop_task}.")


def stop_at(run: Run, time: float, by: str) -> None:
    run.row.stop_at = time
    journal.record(run, "stop point", f"{by} wants it to stop at {iso(time)}.")


def abort(hub: Parts, tx: Tx, row: RunRow, reason: str) -> None:
    """End a run after a fatal error. This needs no definition, which may be what is broken."""
    run = Run(hub, tx, row)
    run.is_broken = hub.service(versions.DefinitionCache).peek(versions.key_of(row)) is None
    if row.is_live:
        advance.end(run, "aborted", reason, "abort")
    row.due = None
    advance.close(run)


def use(run: Run, flow: Flow, *, anew: bool = False) -> Additions:
    """Put a definition in force, and fit the pool to it."""
    row, initial = run.row, flow.spell(flow.cycling.initial)
    lacking = platforms.blockers(run.site.tree, flow.definition) if row.mode == "live" else ()
    if blockers := " ".join([*flow.definition.blockers, *lacking]):
        raise Conflict(f"It would not run as written. {blockers}")
    if not anew and initial != row.initial:
        raise Conflict(
            f"The new definition starts at {initial}, and this run started at {row.initial}. "
            "Stop it, and play it afresh.",
            code="other_start",
            actions=[
                *ways_to_stop(run.tx, row),
                Action(
                    "Play again from the start", "workflow.play", {"name": row.name, "fresh": True}
                ),
            ],
        )
    if row.stop_after is None or row.stop_after == run.flow.definition.stop_after:
        row.stop_after = flow.definition.stop_after
    old, start = run.flow, additions.first_unfinished_point(run)
    run.flow = flow
    row.version, row.anchor, row.initial = flow.version, flow.anchor, initial
    row.bounds = None if flow.bounds == AS_DEFINED else flow.bounds
    row.runahead, run.released_to, run.pool_changed = None, None, True
    timeouts.configure(run)
    _refit(run)
    added = Additions([], [], [], [])
    if anew and flow.bounds.start_tasks:
        steering.start_from(run, selection.start_tasks(flow))
    elif anew:
        task_pool.seed(run)
    elif (flow.version, flow.bounds) != (old.version, old.bounds):
        added = additions.make(run, old, start)
    run.save()
    versions.drop_unused(run.tx, row.name)
    return added


def _refit(run: Run) -> None:
    for task in run.pool():
        if run.flow.instances.exists(task.name, task.point):
            task.queue = run.flow.tasks[task.name].queue
            task.reach = run.flow.instance(task.name, task.point).furthest - task.point
            triggers.cancel(run, task)
            task_pool.look_again(run, task)
            task_pool.leave_if_complete(run, task)
        elif task.gate != Gate.JOB:
            task_pool.leave(run, task, "It is no longer in the graph.")
