"""A run and a task instance, in the order of their tables' columns.

Lists and dicts in them are replaced and never changed in place, so a change can be noticed.
"""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import PurePath
from typing import Any, NamedTuple

from tockwork_server.times import iso

LIVE = ("running", "paused", "stalled")
ENDED = ("stopped", "completed", "aborted")


class Gate(StrEnum):
    """Where an instance stands while it is in the pool. It passes the first seven in this order."""

    RUNAHEAD = "runahead"
    PREREQUISITES = "prerequisites"
    TRIGGERS = "triggers"
    CLOCK = "clock"
    RETRY = "retry"
    RELEASE = "release"
    QUEUE = "queue"
    JOB = "job"
    INCOMPLETE = "incomplete"


@dataclass(slots=True)
class RunRow:
    id: int
    name: str
    number: int
    uuid: str
    latest: str  # the version that was put last
    version: str  # the one in force
    anchor: float | None  # what `now` means, if the initial point counts from it
    initial: str
    current: bool = True
    state: str = "new"
    reason: str | None = None
    stopping: bool = False  # it stops once its jobs have ended
    mode: str = "live"
    node: str | None = None  # runs its timers and its jobs
    node_id: str | None = None
    epoch: int = 0  # grows whenever a node takes it
    root: str | None = None  # where its folder is, if not in whichever base folder serves it
    stranded: str | None = None  # why it cannot leave a node that it should
    stop_after: int | None = None
    stop_task: str | None = None  # the instance whose end stops it
    hold_after: int | None = None
    base: int | None = None  # the oldest active point, or the last one that was
    runahead: int | None = None  # the last point that may run, before future offsets
    # The record of earlier points is gone, so the graph makes none there.
    horizon: int | None = None
    oldest_broadcast: int | None = None  # its point; None if the run has no broadcast
    # How many in the pool are at each gate, in each queue; and how far ahead they look.
    tally: dict[str, dict[str, int]] = field(default_factory=dict)
    # Each timeout's start and length. One that has run out has no start.
    timers: dict[str, list[Any]] | None = None
    task_events: dict[str, Any] | None = None  # the site's defaults, as of the last play or reload
    mailed: list[Any] | None = None  # when the interval for task mail ends, and its count so far
    # Outputs with very many children, each with the count of those that have been told of it.
    # A count alone is of the tasks that a new run has looked through for its first instances.
    untold: list[list[Any]] | None = None
    due: float | None = None  # when its node must look at it next
    behind: bool = False  # its jobs may have news that its tasks lack
    started: float | None = None
    ended: float | None = None

    @property
    def is_live(self) -> bool:
        return self.state in LIVE

    @property
    def is_in_grace(self) -> bool:
        """It had completed, was played again, and waits out its restart timeout."""
        since, _ = (self.timers or {}).get("restart timeout", (None, None))
        return self.is_live and since is not None

    @property
    def folder(self) -> PurePath:
        """Absolute, or within the base folder. No name can lead out, or into another run's."""
        plain = re.sub(r"[^\w.+@-]", "_", self.name).encode()[:200].decode(errors="ignore")
        return PurePath(self.root or "", "workflows", plain, f"run{self.number}-{self.uuid[:8]}")

    def count(self, *gates: Gate) -> int:
        return sum(sum(self.tally.get(gate, {}).values()) for gate in gates)

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "state": self.state,
            "reason": self.reason,
            "node": self.node,
            **({"stranded": self.stranded} if self.is_live and self.stranded else {}),
            "run": self.number,
            "uuid": self.uuid,
            "mode": self.mode,
            "initial": self.initial,
            "reload_pending": self.latest != self.version,
            "started": iso(self.started),
            "ended": iso(self.ended),
            "folder": str(self.folder),
        }


@dataclass(slots=True)
class TaskRow:
    run: int
    point: int
    name: str
    cycle: str  # the point, spelled
    queue: str
    state: str = "waiting"
    gate: str | None = None  # None outside the pool
    turn: float | None = None  # when it joined its queue
    spawned: bool = False  # the graph has made it, and will not again
    followed: bool = False  # the task's next instance has been made, if that is parentless
    held: bool = False
    forced: bool = False  # triggered by hand, so only its queue can keep it waiting
    late: bool = False  # that event has been raised
    reach: int = 0  # how far beyond its own point its prerequisites lie
    outputs: list[str] | None = None
    progress: dict[str, int] | None = None  # as readiness.py keeps it
    granted: list[list[Any]] | None = None  # outputs that count as done, for this instance alone
    missed: list[list[Any]] | None = None  # those from before its removal, which do not count
    # The variables that each trigger gave, or None for one that was asked for and is not yet met.
    triggers: dict[str, dict[str, str] | None] | None = None
    submits: int = 0
    tries: int = 0
    retried: int = 0  # how many execution retry delays are spent
    resubmitted: int = 0  # and how many submission retry delays
    retry_at: float | None = None
    due: float | None = None  # when a clock next matters to it
    job: int | None = None
    heard: int = 0  # how many bytes of its job's messages were taken in
    error: str | None = None
    started: float | None = None
    ended: float | None = None

    @property
    def id(self) -> str:
        return f"{self.cycle}/{self.name}"

    @property
    def is_waiting(self) -> bool:
        return self.gate is not None and self.state == "waiting"

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "point": self.cycle,
            "name": self.name,
            "state": self.state,
            "held": self.held,
            "try": self.tries,
            "submits": self.submits,
            "job": self.job,
            "waits_for": self.gate if self.is_waiting else None,
            "incomplete": self.gate == Gate.INCOMPLETE,
            "queue": self.queue,
            "outputs": self.outputs or [],
            "error": self.error,
            "started": iso(self.started),
            "ended": iso(self.ended),
        }


class Happening(NamedTuple):
    """An event. The instance may be on its next try by the end of the operation."""

    event: str
    message: str
    task: TaskRow | None = None
    job: int | None = None
    submits: int = 0
    tries: int = 0
