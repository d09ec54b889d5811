"""A run and a task instance, in the order of their tables' columns.

Lists and dicts in them are replaced and never changed in place, so a change can be noticed.
"""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from pathlib import PurePath
from typing import Any, NamedTuple

from tockwork_server.times import iso
from tockwork_tasks.workflow.definition.bounds import Bounds

LIVE = ("running", "paused", "stalled")
ENDED = ("stopped", "completed", "aborted")


class Gate(StrEnum):
    """Where an instance stands while it is in the pool. It passes them in this order, up to JOB."""

    RUNAHEAD = "runahead"
    PREREQUISITES = "prerequisites"
    TRIGGERS = "triggers"
    CLOCK = "clock"
    RETRY = "retry"
    RELEASE = "release"
    LAST_JOB = "last_job"  # the job of its previous submission has not ended
    HANDLERS = "handlers"  # those of the events that it follows
    QUEUE = "queue"
    JOB = "job"
    INCOMPLETE = "incomplete"  # it has ended without a required output


# A run with an instance at one of these gates has not stalled.
MOVING = set(Gate) - {Gate.RUNAHEAD, Gate.PREREQUISITES, Gate.INCOMPLETE}


class SeedStep(NamedTuple):
    """A new run has yet to make the first instances of some of its tasks."""

    tasks_done: int


class OutputStep(NamedTuple):
    """An output has yet to reach some of the instances that wait for it."""

    point: int
    task: str
    output: str
    children_done: int


class Countdown(NamedTuple):
    """One of a run's timeouts."""

    since: float | None  # None once it has run out
    seconds: float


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
    runahead: int | None = None  # the last point that may run, not counting future triggers
    # The record of earlier points is gone, so the graph makes none there.
    horizon: int | None = None
    oldest_broadcast: int | None = None  # its point; None if the run has no broadcast
    # Counts of the pool's instances by gate and then queue, and under REACH by their `reach`.
    tally: dict[str, dict[str, int]] = field(default_factory=dict)
    timers: dict[str, Countdown] | None = None  # by the timeout's event
    task_events: dict[str, Any] | None = None  # the site's defaults, as of the last play or reload
    mailed: list[Any] | None = None  # when the interval for task mail ends, and its count so far
    # Work on too many instances for one transaction, which goes on in the next.
    pending_fanout: list[SeedStep | OutputStep] | None = None
    due: float | None = None  # when its node must look at it next
    behind: bool = False  # its jobs may have started or ended without its instances showing it
    started: float | None = None
    ended: float | None = None
    handlers_until: float | None = None  # after this, no instance waits for an event's handlers
    bounds: Bounds | None = None  # None if it was played as it is defined
    trail: list[str] | None = None  # of the call that began it
    stop_at: float | None = None  # the time at which a clean stop begins
    abort_on_failure: bool | None = None  # of any task, until the run next ends

    def __post_init__(self) -> None:
        if self.bounds:  # the store gives it as plain lists
            initial, final, start, start_tasks = self.bounds
            self.bounds = Bounds(initial, final, start, tuple(start_tasks))
        if self.timers:
            self.timers = {event: Countdown(*timer) for event, timer in self.timers.items()}
        if self.pending_fanout:  # the store gives each step as a plain list
            self.pending_fanout = [
                SeedStep._make(step) if len(step) == 1 else OutputStep._make(step)
                for step in self.pending_fanout
            ]

    @property
    def is_live(self) -> bool:
        return self.state in LIVE

    @property
    def is_in_grace(self) -> bool:
        """It had completed, was played again, and waits out its restart timeout."""
        timer = (self.timers or {}).get("restart timeout")
        return self.is_live and timer is not None and timer.since is not None

    @property
    def folder(self) -> PurePath:
        """Absolute, or within the base folder."""
        return _folder(self.root, self.name, self.number, self.uuid)

    def count(self, *gates: Gate) -> int:
        return sum(sum(self.tally.get(gate, {}).values()) for gate in gates)

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "state": self.state,
            "reason": self.reason,
            "node": self.node,
            **({"stranded": self.stranded} if self.is_live and self.stranded else {}),
            **({"stop_at": iso(self.stop_at)} if self.is_live and self.stop_at else {}),
            "run": self.number,
            "uuid": self.uuid,
            "mode": self.mode,
            "initial": self.initial,
            **({"played_with": self.bounds.as_json()} if self.bounds else {}),
            "reload_pending": self.latest != self.version,
            "started": iso(self.started),
            "ended": iso(self.ended),
            "folder": str(self.folder),
        }


class TimedRun(NamedTuple):
    """What the timers need of a run that has a `due`."""

    id: int
    due: float
    node: str | None
    node_id: str | None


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
    followed: bool = False  # its task's next instance, if that has no parents, has been made
    held: bool = False
    forced: bool = False  # triggered by hand, so only its queue can keep it waiting
    late: bool = False  # its `late` event has been raised
    reach: int = 0  # how far beyond its own point its prerequisites lie
    outputs: list[str] | None = None
    progress: dict[str, int] | None = None  # how far its prerequisites are met: see readiness.py
    granted: list[list[Any]] | None = None  # outputs that count as done, for this instance alone
    missed: list[list[Any]] | None = None  # outputs from before its removal, which do not count
    # The variables that each trigger gave, or None for one that was asked for and is not yet met.
    triggers: dict[str, dict[str, str] | None] | None = None
    submits: int = 0
    tries: int = 0
    retried: int = 0  # how many execution retry delays are spent
    resubmitted: int = 0  # and how many submission retry delays
    retry_at: float | None = None
    due: float | None = None  # when a clock next matters to it
    job: int | None = None  # of its latest submission, which may outlast its time at Gate.JOB
    heard: int = 0  # how many bytes of its job's message file have been read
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


class RunEvent(NamedTuple):
    """An event. The instance may be on its next try by the end of the operation."""

    event: str
    message: str
    task: TaskRow | None = None
    job: int | None = None
    submits: int = 0
    tries: int = 0


@lru_cache(maxsize=128)
def _folder(root: str | None, name: str, number: int, uuid: str) -> PurePath:
    """No name can lead out, or into another run's."""
    plain = re.sub(r"[^\w.+@-]", "_", name).encode()[:200].decode(errors="ignore")
    return PurePath(root or "", "workflows", plain, f"run{number}-{uuid[:8]}")
