"""A job, and how an attempt at it ended."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from tockwork_schemas import load_type
from tockwork_server.jobs.lanes import Lane
from tockwork_server.roles import Caller
from tockwork_server.times import iso
from tockwork_server.trail import link

FINAL_STATES = ("succeeded", "failed", "cancelled", "lost")

# A job as `job.submit` takes it: `command`, and perhaps `args` and options.
Spec = Mapping[str, Any]

# The keys of a spec, with their defaults.
DEFAULTS = {key: rules.get("default") for key, rules in load_type("job_spec")["properties"].items()}


class Cause(StrEnum):
    """Why an attempt ended. Those that are not also a final state end it as failed."""

    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"
    LOST = "lost"
    TIMED_OUT = "timed_out"
    UNRUNNABLE = "unrunnable"  # its program could not be started or read, so none of it ran


_STATES = {cause: str(cause) if cause in FINAL_STATES else "failed" for cause in Cause}


class Job(NamedTuple):
    """A row of the job table, in the order of its columns."""

    id: int
    command: str
    args: dict[str, Any]
    queue: str
    priority: int
    retries: int
    retry_delay: float
    timeout: float | None
    only_on: str | None  # the `node` option
    transfer: bool | None
    notify: list[str] | None
    author: str
    role: str
    origin: str | None  # the namespace whose hooks hear of it
    owner: str | None  # what it belongs to in that namespace
    env: dict[str, str] | None  # added to a process's environment, and never shown
    created: float
    state: str
    lane: str | None  # while queued
    not_before: float | None  # while it waits for its `at`, or to retry
    attempt: int  # counts from 1, once started
    retried: int  # how many of `retries` are spent
    node: str | None  # of the latest attempt
    holds_slot: bool | None
    batch: int | None  # the first of the jobs that were claimed with it for one slot
    runner: str | None  # the system that the latest attempt was handed to, if it left this machine
    cancelled_by: str | None
    handle: Any  # what a runner needs to find this attempt's work again
    pending: str | None  # why the work of a claimed attempt has not begun; kept if it never does
    external_id: str | None  # that system's id for it
    started: float | None
    ended: float | None
    result: Any
    error: str | None
    exit_code: int | None
    cause: str | None  # a `Cause`
    trail: list[str] | None  # of the call that submitted it, or that made its owner's run
    unique_key: str | None  # the `unique` option

    @property
    def caller(self) -> Caller:
        of_owner = (link(self.origin, self.owner),) if self.origin else ()
        return Caller(self.author, self.role, trail=(*(self.trail or ()), *of_owner))

    @property
    def is_final(self) -> bool:
        return self.state in FINAL_STATES

    @property
    def has_begun(self) -> bool:
        return self.attempt > 0 and self.pending is None

    @property
    def own_lane(self) -> Lane:
        return Lane(self.command, self.only_on, self.priority, self.queue, self.origin)

    @property
    def present_lane(self) -> Lane:
        """Its own lane, unless the master has moved it or it waits for a silent node."""
        return Lane.decode(self.lane) if self.lane else self.own_lane

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "command": self.command,
            "args": self.args,
            "state": self.state,
            "pending": self.pending if self.state == "running" else None,
            "attempt": self.attempt,
            "node": self.present_lane.only_on if self.state == "queued" else self.node,
            "result": self.result,
            "error": self.error,
            "exit_code": self.exit_code,
            "created": iso(self.created),
            "started": iso(self.started),
            "ended": iso(self.ended),
            "at": None if self.attempt else iso(self.not_before),
            "retry_at": iso(self.not_before) if self.attempt else None,
            "unique": self.unique_key,
            "queue": self.queue,
            "priority": self.priority,
            "retries": self.retries,
            "timeout": self.timeout,
            "author": self.author,
            "role": self.role,
            "origin": self.origin,
            "owner": self.owner,
        }


class NewJob(NamedTuple):
    spec: Spec
    author: Caller
    origin: str | None = None
    owner: str | None = None
    env: dict[str, str] | None = None
    handle: Any = None
    not_before: float | None = None

    def as_row(self, now: float, pinned_to: str | None = None) -> dict[str, Any]:
        spec, author, origin, owner, env, handle, not_before = self
        row = {**DEFAULTS, **spec}
        node = row["node"]
        lane = Lane(row["command"], node or pinned_to, row["priority"], row["queue"], origin)
        return {
            "command": row["command"],
            "args": row["args"],
            "queue": row["queue"],
            "priority": row["priority"],
            "retries": row["retries"],
            "retry_delay": row["retry_delay"],
            "timeout": row["timeout"],
            "only_on": node,
            "transfer": row["transfer"],
            "notify": row["notify"],
            "author": author.name,
            "role": author.role,
            "trail": list(author.trail) or None,
            "origin": origin,
            "owner": owner,
            "env": env,
            "handle": handle,
            "not_before": not_before,
            "unique_key": row.get("unique"),
            "created": now,
            "state": "queued",
            "lane": lane.encode(),
            "attempt": 0,
            "retried": 0,
        }

    def as_job(self, id: int, now: float) -> Job:
        return Job._make((_UNSET | self.as_row(now) | {"id": id}).values())


_UNSET = dict.fromkeys(Job._fields)


class Outcome(NamedTuple):
    cause: Cause
    result: Any = None
    error: str | None = None
    exit_code: int | None = None
    ended: float | None = None  # if that was before the Hub learned of it
    hopeless: bool = False  # a retry would fail in the same way

    @property
    def state(self) -> str:
        return _STATES[self.cause]


class End(NamedTuple):
    job: Job  # as it was claimed
    outcome: Outcome | None  # None if the attempt did nothing, and the job is to wait again


def job_topic(id: int) -> str:
    """Signalled when the job ends."""
    return f"job:{id}"


def failed(error: str, exit_code: int | None = None) -> Outcome:
    return Outcome(Cause.FAILED, error=error, exit_code=exit_code)


def lost(error: str) -> Outcome:
    return Outcome(Cause.LOST, error=error)


def cancelled(by: str) -> Outcome:
    return Outcome(Cause.CANCELLED, error=f"Cancelled by {by}.")


def timed_out(limit: float) -> Outcome:
    return Outcome(Cause.TIMED_OUT, error=f"Timed out: it ran past its limit of {limit:g} s.")
