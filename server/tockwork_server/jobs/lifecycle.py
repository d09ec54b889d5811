"""Every change of a job's state. Each is an UPDATE guarded by the old state and the attempt."""

import logging
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from tockwork_server import events
from tockwork_server.errors import Conflict
from tockwork_server.jobs import queries
from tockwork_server.jobs.model import Job, Outcome
from tockwork_server.notices import inbox
from tockwork_server.roles import Caller
from tockwork_server.store.columns import storable
from tockwork_server.store.database import outage
from tockwork_server.store.transaction import Tx
from tockwork_server.tables import attempts, jobs

if TYPE_CHECKING:
    from tockwork_server.hub import Hub

log = logging.getLogger(__name__)

TOPIC = "jobs"  # there may be a job to start or to stop
LONGEST_BACKOFF = 3600.0
LONGEST_ERROR = 4000

_CHANGE = jobs.update().where(
    jobs.c.id == sa.bindparam("old_id"),
    jobs.c.state == sa.bindparam("old_state"),
    jobs.c.attempt == sa.bindparam("old_attempt"),
)
_START = (
    jobs.update()
    .where(jobs.c.id.in_(sa.bindparam("ids", expanding=True)), jobs.c.lane.is_not(None))
    .values(state="running", attempt=jobs.c.attempt + 1, lane=None)
    .values(result=sa.null(), error=None, exit_code=None, slurm_id=None)
    .returning(jobs)
)
_RELEASE_RETRIES = (
    jobs.update().where(jobs.c.not_before <= sa.bindparam("now")).values(not_before=None)
)


class Jobs:
    def __init__(self, hub: "Hub") -> None:
        self._hub = hub

    def cancel(self, tx: Tx, job: Job, by: str) -> Job:
        return cancel(self._hub, tx, job, by)


def start(
    hub: "Hub", tx: Tx, ids: Collection[int], *, holds_slot: bool, begins_later: bool = False
) -> list[Job]:
    """queued -> running, on this node."""
    values = {"ids": list(ids), "node": hub.node.name, "started": tx.now, "holds_slot": holds_slot}
    values["pending"] = "It is being submitted." if begins_later else None
    started = sorted(Job._make(row) for row in tx.all(_START, values)) if ids else []
    if not begins_later:
        _announce_starts(hub, tx, started)
    return started


def wait_in_slurm(hub: "Hub", claimed: Job, id: str, why: str, tx: Tx) -> None:
    if (job := current(tx, claimed)) and job.pending:
        waiting = _change(tx, job, job._replace(pending=storable(why), slurm_id=id))
        if job.slurm_id is None:
            _tell_origin(hub, tx, waiting, "submitted")


def begin(hub: "Hub", tx: Tx, claimed: Job, when: float, slurm_id: str | None = None) -> None:
    """The work of a type that `begins_later` has begun. It is safe to repeat."""
    if (job := current(tx, claimed)) and job.pending:
        started = max(min(when, tx.now), job.started or 0)
        begun = job._replace(pending=None, slurm_id=slurm_id, started=started)
        _change(tx, job, begun)
        if job.slurm_id is None:
            _tell_origin(hub, tx, begun, "submitted")
        _announce_starts(hub, tx, [begun])


def finish(hub: "Hub", tx: Tx, claimed: Job, outcome: Outcome) -> None:
    """running -> a final state, or queued for a retry. A late outcome changes nothing."""
    job = current(tx, claimed)
    if job is None:
        return
    hub.executor.look_for_work(tx)
    ended = job._replace(
        state=outcome.state,
        result=outcome.result,
        error=outcome.error and storable(outcome.error[:LONGEST_ERROR]),
        exit_code=outcome.exit_code,
        ended=_time_of_end(tx, job, outcome),
    )
    may_retry = job.retried < job.retries and not (outcome.hopeless or job.cancelled_by)
    if outcome.state in ("failed", "lost") and may_retry:
        backoff = min(job.retry_delay * 2 ** min(job.retried, 30), LONGEST_BACKOFF)
        due = tx.now + max(backoff, job.retry_delay)
        queued = _queue_again(tx, job, ended, retried=job.retried + 1, not_before=due)
        if hub.node.keeps_its_jobs and job.node == hub.node.name:
            lane = job.own_lane._replace(only_on=job.node).encode()
            _change(tx, queued, queued._replace(lane=lane))
        tx.signal(TOPIC)
    else:
        _end(hub, tx, job, ended)


def succeed_all(hub: "Hub", tx: Tx, ends: Sequence[tuple[Job, Outcome]]) -> None:
    """running -> succeeded. If any outcome is late, or a hook fails, it refuses them all."""
    rows = [
        {"old_id": job.id, "old_state": "running", "old_attempt": job.attempt, "old_node": job.node}
        | {"state": "succeeded", "result": end.result, "exit_code": end.exit_code}
        | {"ended": _time_of_end(tx, job, end)}
        for job, end in ends
    ]
    if tx.update(jobs, rows) < len(rows):
        raise Conflict("A job changed in the meantime.")
    hub.executor.look_for_work(tx)
    for job, _ in ends:
        _announce_end(hub, tx, job, "succeeded")
    for alike in _by_origin(job for job, _ in ends):
        hook = hub.job_hooks(alike[0]).together
        assert hook
        hook(hub, tx, [queries.get(tx, job.id) for job in alike])


def cancel(hub: "Hub", tx: Tx, job: Job, by: str) -> Job:
    """End a queued job now, or ask the node of a running one to end it. An ended one is left."""
    if job.state == "queued":
        ended = job._replace(state="cancelled", error=cancelled(by).error, ended=tx.now)
        return _end(hub, tx, job, ended._replace(lane=None, not_before=None, cancelled_by=by))
    if job.state == "running" and job.cancelled_by is None:
        tx.signal(TOPIC)
        return _change(tx, job, job._replace(cancelled_by=by))
    return job


def cancelled(by: str) -> Outcome:
    return Outcome("cancelled", error=f"Cancelled by {by}.")


def reopen(hub: "Hub", tx: Tx, job: Job, by: Caller) -> Job:
    """failed, cancelled or lost -> queued, with all its retries again. One that waits goes now.

    The job never has more rights than the caller who set it going again.
    """
    rights = {} if by.may(job.role) else {"author": by.name, "role": by.role}
    if job.not_before is not None:
        queued = _change(tx, job, job._replace(not_before=None))
    elif job.state in ("failed", "cancelled", "lost"):
        queued = _queue_again(tx, job, job, retried=0, cancelled_by=None, **rights)
        if hook := hub.job_hooks(job).reopened:
            hook(hub, tx, queued)
    else:
        advice = "Submit a new job to run it again." if job.is_final else "Wait for its end."
        state = "has succeeded" if job.is_final else f"is {job.state}"
        raise Conflict(f"Job {job.id} {state}, so there is nothing to retry. {advice}")
    hub.executor.look_for_work(tx)
    return queued


def put_back(tx: Tx, claimed: Job) -> None:
    """running -> queued, for an attempt that did nothing, or that any node can go on with."""
    if job := current(tx, claimed):
        lane = job.own_lane.encode()
        _change(tx, job, job._replace(state="queued", lane=lane, attempt=job.attempt - 1))
        events.emit(tx, "job.queued", id=job.id)
        tx.signal(TOPIC)


def hand_over(tx: Tx, job: Job, node: str) -> None:
    """A running job's base folder is now served under another name."""
    if job.node != node:
        _change(tx, job, job._replace(node=node))


def keep_handle(tx: Tx, job: Job, handle: Any) -> None:
    _change(tx, job, job._replace(handle=handle))


def release_due_retries(tx: Tx) -> None:
    tx.run(_RELEASE_RETRIES, {"now": tx.now})


def current(tx: Tx, claimed: Job) -> Job | None:
    """The job as it stands, if the attempt that was claimed is still the one that runs."""
    job = queries.find(tx, claimed.id)
    if job is None or job.state != "running":
        return None
    return job if (job.attempt, job.node) == (claimed.attempt, claimed.node) else None


def _announce_starts(hub: "Hub", tx: Tx, started: Sequence[Job]) -> None:
    for job in started:
        events.emit(tx, "job.started", id=job.id)
    for alike in _by_origin(started):
        if len(alike) == 1 or not _told_together(hub, tx, alike):
            for job in alike:
                _tell_origin(hub, tx, job, "started")


def _by_origin(some: Iterable[Job]) -> Iterable[list[Job]]:
    groups: dict[str, list[Job]] = {}
    for job in some:
        if job.origin:
            groups.setdefault(job.origin, []).append(job)
    return groups.values()


def _told_together(hub: "Hub", tx: Tx, alike: Sequence[Job]) -> bool:
    if (hook := hub.job_hooks(alike[0]).together) is None:
        return False
    try:
        with tx.savepoint():
            hook(hub, tx, alike)
    except Exception as error:
        if outage(error):
            raise
        return False
    return True


def _queue_again(tx: Tx, job: Job, ended: Job, **values: Any) -> Job:
    archived = {row.attempt for row in queries.earlier_attempts(tx, job.id)}
    if job.attempt and job.attempt not in archived:
        record = {name: getattr(ended, name) for name in attempts.c.keys() if name != "job"}  # noqa: SIM118
        tx.run(attempts.insert(), {"job": job.id, **record})
    events.emit(tx, "job.queued", id=job.id)
    lane = job.own_lane.encode()
    return _change(
        tx, job, ended._replace(state="queued", lane=lane, ended=None, handle=None, **values)
    )


def _end(hub: "Hub", tx: Tx, job: Job, ended: Job) -> Job:
    _change(tx, job, ended)
    _announce_end(hub, tx, job, ended.state)
    _tell_origin(hub, tx, ended, "ended")
    if job.origin is None and job.notify and ended.state in ("failed", "lost"):
        message = f"Job {job.id} ({job.command}) ended as {ended.state}. {ended.error}"
        inbox.post(hub, tx, inbox.Notice("job.failed", job.command, message, job.id, job.notify))
    return ended


def _announce_end(hub: "Hub", tx: Tx, job: Job, state: str) -> None:
    events.emit(tx, "job.ended", id=job.id, state=state)
    tx.signal(job.topic)
    tx.after_commit(lambda: hub.jobs_ended.update([state]))


def _time_of_end(tx: Tx, job: Job, outcome: Outcome) -> float:
    return max(min(outcome.ended or tx.now, tx.now), job.started or 0)


def _change(tx: Tx, old: Job, new: Job) -> Job:
    values = {
        key: now for key, was, now in zip(Job._fields, old, new, strict=True) if now is not was
    }
    guard = {"old_id": old.id, "old_state": old.state, "old_attempt": old.attempt}
    if values and not tx.run(_CHANGE, guard | values):
        raise Conflict(f"Job {old.id} changed in the meantime. Look at it again.")
    return new


def _tell_origin(hub: "Hub", tx: Tx, job: Job, what: str) -> None:
    """Call the namespace's hook. If that fails, the job's own state must be recorded still."""
    hook = getattr(hub.job_hooks(job), what)
    if hook is None:
        return
    try:
        with tx.savepoint():
            hook(hub, tx, job)
    except Exception as error:
        if outage(error):
            raise
        log.exception("%s could not record that job %d %s", job.origin, job.id, what)
        message = f"{job.origin} could not record that job {job.id} {what}. See the Hub's log."
        inbox.post(hub, tx, inbox.Notice("hub.error", str(job.origin), message, job.id))
        if recover := hub.job_hooks(job).recover:
            recover(hub, tx, job)
