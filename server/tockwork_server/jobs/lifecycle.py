"""Every change of a job's state, for a list of jobs at once.

Each is an UPDATE guarded by the old state and the attempt, so a late or repeated one changes nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from tockwork_server import advice, events
from tockwork_server.advice import Action
from tockwork_server.errors import Conflict
from tockwork_server.jobs import queries
from tockwork_server.jobs.fairness import Needs
from tockwork_server.jobs.lanes import Lane
from tockwork_server.jobs.model import Cause, End, Job, NewJob, Outcome, cancelled, job_topic
from tockwork_server.jobs.origins import Origins
from tockwork_server.notices.inbox import Inbox, Notice
from tockwork_server.roles import Caller
from tockwork_server.store.columns import storable
from tockwork_server.store.lists import among
from tockwork_server.store.transaction import Tx
from tockwork_server.tables import attempts, jobs
from tockwork_server.tenure import Tenure
from tockwork_server.trail import of_a_retry

TOPIC = "jobs"  # a job may have to be stopped, taken up, or released at its time
READY = "jobs.ready"  # there may be a job to start
LONGEST_BACKOFF = 3600.0
LONGEST_ERROR = 4000

_CHANGE = jobs.update().where(
    jobs.c.id == sa.bindparam("old_id"),
    jobs.c.state == sa.bindparam("old_state"),
    jobs.c.attempt == sa.bindparam("old_attempt"),
)
# `coalesce` keeps the planner on the primary key.
_IS_READY = jobs.c.lane.is_not(None), sa.func.coalesce(jobs.c.not_before, 0) == 0
_CLEARED = ("lane", "result", "error", "exit_code", "cause", "external_id")
_START = (
    jobs.update()
    .where(among(jobs.c.id, "ids"), *_IS_READY)
    .values(state="running", attempt=jobs.c.attempt + 1, **dict.fromkeys(_CLEARED, sa.null()))
    .returning(jobs)
)
_RELEASE_DELAYED = (
    jobs.update().where(jobs.c.not_before <= sa.bindparam("until")).values(not_before=None)
)


class Jobs:
    def __init__(self, origins: Origins, inbox: Inbox, tenure: Tenure) -> None:
        self._origins = origins
        self._inbox = inbox
        self.tenure = tenure
        self.claim: Callable[[Tx], None] = lambda tx: None  # becomes `Executor._claim`
        self.ended: Counter[str] = Counter()  # by state, since this node's start

    def look_for_work(self, tx: Tx) -> None:
        """Have this node claim what fits, at the end of the transaction."""
        tx.defer(self.claim)

    def enqueue(self, tx: Tx, new: Sequence[NewJob]) -> list[int]:
        """Add jobs, and give their ids. Those that there is room for start with the same commit."""
        if not new:
            return []
        ids = tx.insert(jobs, [each.as_row(tx.now, self.tenure.pinned_to) for each in new])
        events.emit(tx, "job.queued", id=ids[0], **({"count": len(ids)} if ids[1:] else {}))
        if any([each.not_before for each in new]):  # noqa: C419  (a generator is slower)
            tx.signal(TOPIC)
        self.look_for_work(tx)
        return ids

    def start(
        self, tx: Tx, ids: list[int], node: str, needs: Needs, batch: int | None = None
    ) -> list[Job]:
        """queued -> running. Gives those that no other node was quicker to take, in order."""
        values = {"ids": ids, "node": node, "started": tx.now, "batch": batch}
        values |= {"holds_slot": needs.holds_slot, "runner": needs.runner}
        values["pending"] = "It is being submitted." if needs.begins_later else None
        found = {row[0]: Job._make(row) for row in tx.all(_START, values)}
        started = [found[id] for id in ids if id in found]
        if not needs.begins_later:
            self._announce_starts(tx, started)
        return started

    def note_pending(self, tx: Tx, claimed: Job, external_id: str, why: str) -> None:
        """Another system has taken the job, and says why its work has not begun."""
        if (job := current(tx, claimed)) and job.pending:
            waiting = _change(tx, job, pending=storable(why), external_id=external_id)
            if job.external_id is None:
                self._origins.tell(tx, [waiting])

    def begin(self, tx: Tx, claimed: Job, when: float, external_id: str | None = None) -> None:
        """The work of a type that `begins_later` has begun. It is safe to repeat."""
        if (job := current(tx, claimed)) and job.pending:
            started = max(min(when, tx.now), job.started or 0)
            begun = _change(tx, job, pending=None, external_id=external_id, started=started)
            if job.external_id is None:
                self._origins.tell(tx, [begun._replace(pending=job.pending)])
            self._announce_starts(tx, [begun])

    def finish(self, tx: Tx, ends: Sequence[End]) -> None:
        """running -> a final state; or queued, for a retry or if the attempt has no outcome."""
        self.put_back(tx, [job for job, outcome in ends if outcome is None])
        over = {job.id: (job, outcome) for job, outcome in ends if outcome}
        # Only a job that a hook, a retry or a notice may need is read back whole.
        unread, read_back = list[dict[str, Any]](), list[dict[str, Any]]()
        for job, outcome in over.values():
            is_needed = job.origin or outcome.cause != Cause.SUCCEEDED
            (read_back if is_needed else unread).append(_ending(tx.now, job, outcome))
        found = sorted(map(Job._make, tx.update(jobs, read_back, whole=True)))
        ids = [row[0] for row in (*found, *tx.update(jobs, unread))]
        if not ids:
            return
        self.look_for_work(tx)
        states = {id: over[id][1].state for id in sorted(ids)}
        retries = [job for job in found if _may_retry(job, over[job.id][1])]
        self._retry(tx, retries)
        for job in retries:
            del states[job.id]
        self._announce_ends(tx, states, [job for job in found if job.id in states])

    def put_back(self, tx: Tx, claimed: Sequence[Job]) -> None:
        """running -> queued, for attempts that did nothing, or that any node can go on with."""
        rows = [
            _guard(job) | {"state": "queued", "lane": self._lane(job), "attempt": job.attempt - 1}
            for job in claimed
        ]
        if queued := sorted(map(Job._make, tx.update(jobs, rows, whole=True))):
            events.emit_each(tx, "job.queued", ({"id": job.id} for job in queued))
            self.look_for_work(tx)
            for job in queued:
                if job.cancelled_by and job.handle is None:
                    self.cancel(tx, job, job.cancelled_by)

    def cancel(self, tx: Tx, job: Job, by: str) -> Job:
        """End a queued job now, or ask the node of a running one to end it. An ended one is left."""
        if job.state == "queued":
            end = {"state": "cancelled", "cause": Cause.CANCELLED, "error": cancelled(by).error}
            job = _change(tx, job, **end, ended=tx.now, lane=None, not_before=None, cancelled_by=by)
            self._announce_ends(tx, {job.id: job.state}, [job])
        elif job.state == "running" and job.cancelled_by is None:
            tx.signal(TOPIC)
            job = _change(tx, job, cancelled_by=by)
        return job

    def reopen(self, tx: Tx, job: Job, by: Caller) -> Job:
        """failed, cancelled or lost -> queued, with all its retries again. One that waits goes now.

        The job never has more rights than the caller who set it going again.
        """
        if job.not_before is not None:
            queued = _change(tx, job, not_before=None)
        elif job.state in ("failed", "cancelled", "lost"):
            _require_its_key(tx, job)
            archived = {row.attempt for row in queries.earlier_attempts(tx, job.id)}
            _archive(tx, [job] if job.attempt and job.attempt not in archived else [])
            rights = {} if by.may(job.role) else {"author": by.name, "role": by.role}
            trail = of_a_retry(job.id, job.trail or (), by.trail)
            fresh = {"retried": 0, "cancelled_by": None, "trail": trail, **rights}
            queued = _change(tx, job, **self._queued_again(job), **fresh)
            events.emit(tx, "job.queued", id=job.id)
            self._origins.ask(tx, queued)
        else:
            instead = "Submit a new job to run it again." if job.is_final else "Wait for its end."
            state = "has succeeded" if job.is_final else f"is {job.state}"
            raise Conflict(f"Job {job.id} {state}, so there is nothing to retry. {instead}")
        self.look_for_work(tx)
        return queued

    def follow_again(self, tx: Tx, job: Job, handle: Any) -> None:
        """Reopen a job whose work has been taken up again. It then ends as that work does."""
        _change(tx, self.reopen(tx, job, job.caller), handle=handle, retried=job.retries)

    def adopt(self, tx: Tx, ids: Sequence[int]) -> None:
        """Have this node follow these running jobs, even if it was to leave them alone."""
        tx.after_commit(lambda: self.tenure.adopt(ids))
        tx.signal(TOPIC)

    def _retry(self, tx: Tx, failed: Sequence[Job]) -> None:
        if not failed:
            return
        _archive(tx, failed)
        rows = [
            {"old_id": job.id, "retried": job.retried + 1, "not_before": tx.now + _backoff(job)}
            | self._queued_again(job)
            for job in failed
        ]
        tx.update(jobs, rows)
        events.emit_each(tx, "job.queued", ({"id": job.id} for job in failed))
        tx.signal(TOPIC)

    def _queued_again(self, job: Job) -> dict[str, Any]:
        return {"state": "queued", "lane": self._lane(job), "ended": None, "handle": None}

    def _lane(self, job: Job) -> str:
        is_pinned = job.node and job.node == self.tenure.pinned_to
        lane: Lane = job.own_lane._replace(only_on=job.node if is_pinned else job.only_on)
        return lane.encode()

    def _announce_starts(self, tx: Tx, started: Sequence[Job]) -> None:
        events.emit_each(tx, "job.started", [{"id": job.id} for job in started])
        self._origins.tell(tx, started)

    def _announce_ends(self, tx: Tx, states: dict[int, str], ended: Sequence[Job]) -> None:
        events.emit_each(tx, "job.ended", [{"id": id, "state": it} for id, it in states.items()])
        tx.signal_each(map(job_topic, states))
        tx.after_commit(lambda: self.ended.update(states.values()))
        self._origins.tell(tx, ended)
        for job in ended:
            if job.origin is None and job.notify and job.state in ("failed", "lost"):
                self._inbox.post(tx, _failure(job))


def _require_its_key(tx: Tx, ended: Job) -> None:
    keys = [(ended.command, ended.unique_key)] if ended.unique_key else []
    for other in queries.holders_of(tx, keys).values():
        raise Conflict(
            f"Job {other} has the same type and unique key as job {ended.id}, and is unfinished. "
            "Wait for its end, or cancel it.",
            code="not_unique",
            actions=[advice.cancel(other)],
        )


def _failure(job: Job) -> Notice:
    message = f"Job {job.id} ({job.command}) ended as {job.state}. {job.error}"
    actions = [advice.read_log(job.id), advice.retry(job.id)]
    if job.handle and job.result is not None:  # of work that it started, which a retry might repeat
        actions = [Action(f"Ask what would mend job {job.id}", "job.why", {"id": job.id})]
    return Notice("job.failed", job.command, message, job.id, job.notify, actions=actions)


def current(tx: Tx, claimed: Job) -> Job | None:
    """The job as it stands, and locked, if the attempt that was claimed is still the one that runs."""
    job = queries.lock(tx, claimed.id)
    if job is None or job.state != "running":
        return None
    return job if (job.attempt, job.node) == (claimed.attempt, claimed.node) else None


def hand_over(tx: Tx, job: Job, node: str) -> None:
    """A running job's base folder is now served under another name."""
    if job.node != node:
        _change(tx, job, node=node)


def keep_handle(tx: Tx, job: Job, handle: Any) -> None:
    _change(tx, job, handle=handle)


def drop_handles(tx: Tx, ended: Iterable[Job]) -> None:
    tx.update(jobs, [{"old_id": job.id, "handle": None} for job in ended])


def note_wait(tx: Tx, claimed: Job, why: str) -> None:
    """Why an attempt has not yet been handed to another system."""
    if (job := current(tx, claimed)) and job.pending:
        _change(tx, job, pending=why)


def note_trouble(tx: Tx, claimed: Job, trouble: str | None) -> None:
    """Why a running job's host cannot be reached, or None once it can. It stands in `error`."""
    if job := current(tx, claimed):
        _change(tx, job, error=trouble and storable(trouble))


def release_delayed(tx: Tx, until: float) -> None:
    tx.run(_RELEASE_DELAYED, {"until": until})


def _guard(job: Job) -> dict[str, Any]:
    return {
        "old_id": job.id,
        "old_state": "running",
        "old_attempt": job.attempt,
        "old_node": job.node,
    }


def _ending(now: float, job: Job, outcome: Outcome) -> dict[str, Any]:
    row = _guard(job)
    row["state"], row["cause"] = outcome.state, str(outcome.cause)
    row["result"], row["exit_code"] = outcome.result, outcome.exit_code
    row["error"] = outcome.error and storable(outcome.error[:LONGEST_ERROR])
    row["ended"] = max(min(outcome.ended or now, now), job.started or 0)
    return row


def _may_retry(job: Job, outcome: Outcome) -> bool:
    has_retries = job.retried < job.retries and not (outcome.hopeless or job.cancelled_by)
    return has_retries and job.state in ("failed", "lost")


def _backoff(job: Job) -> float:
    doubled: float = job.retry_delay * 2 ** min(job.retried, 30)
    return max(min(doubled, LONGEST_BACKOFF), job.retry_delay)


def _archive(tx: Tx, ended: Iterable[Job]) -> None:
    names = [column.name for column in attempts.c if column.name != "job"]
    tx.insert(attempts, [{"job": job.id} | {n: getattr(job, n) for n in names} for job in ended])


def _change(tx: Tx, job: Job, **values: Any) -> Job:
    guard = {"old_id": job.id, "old_state": job.state, "old_attempt": job.attempt}
    if not tx.run(_CHANGE, guard | values):
        raise Conflict(f"Job {job.id} changed in the meantime. Look at it again.")
    return job._replace(**values)
