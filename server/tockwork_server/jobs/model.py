"""A job, and how an attempt at it ended."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from tockwork_server.roles import Caller
from tockwork_server.times import iso

FINAL_STATES = ("succeeded", "failed", "cancelled", "lost")


class Lane(NamedTuple):
    """Queued jobs that wait for the same things, so that one look at the first judges them all."""

    queue: str
    origin: str | None
    only_on: str | None
    command: str

    def encode(self) -> str:
        return _encoded(self)

    @staticmethod
    def bounds(queue: str) -> tuple[str, str]:
        """The texts between which the encoded lanes of a queue lie, and no others."""
        start = json.dumps([queue], ensure_ascii=False).removesuffix("]")
        return f"{start},", f"{start}-"

    @staticmethod
    def decode(text: str) -> "Lane":
        return _decoded(text)


@lru_cache(maxsize=1024)
def _encoded(lane: Lane) -> str:
    return json.dumps(lane, ensure_ascii=False)


@lru_cache(maxsize=1024)
def _decoded(text: str) -> Lane:
    return Lane(*json.loads(text))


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
    not_before: float | None  # while it waits to retry
    attempt: int  # counts from 1, once started
    retried: int  # how many of `retries` are spent
    node: str | None  # of the latest attempt
    holds_slot: bool | None
    cancelled_by: str | None
    handle: Any  # what a runner needs to find this attempt's work again
    pending: str | None  # why the work of a claimed attempt has not begun; kept if it never does
    slurm_id: str | None  # of the latest attempt
    started: float | None
    ended: float | None
    result: Any
    error: str | None
    exit_code: int | None

    @property
    def caller(self) -> Caller:
        return Caller(self.author, self.role)

    @property
    def is_final(self) -> bool:
        return self.state in FINAL_STATES

    @property
    def has_begun(self) -> bool:
        return self.attempt > 0 and self.pending is None

    @property
    def is_for_slurm(self) -> bool:
        """Whether its latest attempt is in Slurm, or on its way there."""
        return not self.holds_slot and bool(self.pending or self.slurm_id)

    @property
    def own_lane(self) -> Lane:
        return Lane(self.queue, self.origin, self.only_on, self.command)

    @property
    def present_lane(self) -> Lane:
        """Its own lane, unless the master has moved it or it waits for a silent node."""
        return Lane.decode(self.lane) if self.lane else self.own_lane

    @property
    def topic(self) -> str:
        """Signalled when the job ends."""
        return job_topic(self.id)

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
            "retry_at": iso(self.not_before),
            "queue": self.queue,
            "priority": self.priority,
            "retries": self.retries,
            "timeout": self.timeout,
            "author": self.author,
            "origin": self.origin,
            "owner": self.owner,
        }


def job_topic(id: int) -> str:
    return f"job:{id}"


@dataclass(frozen=True)
class Outcome:
    state: str  # one of FINAL_STATES
    result: Any = None
    error: str | None = None
    exit_code: int | None = None
    ended: float | None = None  # if that was before the Hub learned of it
    hopeless: bool = False  # a retry would fail in the same way


def timed_out(limit: float) -> Outcome:
    return Outcome("failed", error=f"Timed out: it ran past its limit of {limit:g} s.")
