"""A schedule and a run, as rows in the order of their columns."""

import random
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from tockwork_server.errors import Invalid
from tockwork_server.roles import Caller
from tockwork_server.times import iso
from tockwork_tasks.clockwork.rules import Rule, parse_rule

ORIGIN = "clockwork"
TOPIC = "schedules"  # one may be due sooner than the timer thinks
ALWAYS_KEPT = 100  # runs of each schedule
IN_LINE = ("catch-up", "backfill")  # the reasons of runs that go one after another


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


@lru_cache(maxsize=256)  # schedules that fire together share their times
def _local(seconds: float | None, zone: str) -> str | None:
    try:
        return iso(seconds, ZoneInfo(zone))
    except (KeyError, ValueError):
        return iso(seconds)


@dataclass(slots=True)
class Schedule:
    id: int = 0  # never used again, so a new schedule of an old name has no past
    name: str = ""
    rule: str = ""
    zone: str = ""
    anchor: float = 0
    command: str = ""
    options: dict[str, Any] = field(default_factory=dict)  # the rest of its jobs' spec
    author: str = ""
    role: str = ""
    while_busy: str = "wait"
    missed: str = "all"
    at_most: int = 10
    jitter: float = 0
    paused: bool = False  # until it is resumed
    paused_until: float | None = None
    next: float | None = None  # the first nominal time that has no run yet
    due: float | None = None  # when that fires, with its jitter
    reached: float = 0  # the newest nominal time with a run; none up to it fires again
    runs: int = 0  # the number of its newest run
    last: int | None = None  # the number of the run that was last given a job, or dropped
    failing: bool = False
    fault: str | None = None  # why the row could not be fired

    @property
    def caller(self) -> Caller:
        return Caller(self.author, self.role)

    @property
    def spec(self) -> dict[str, Any]:
        return {"command": self.command, **self.options}

    def read_rule(self) -> Rule:
        return parse_rule(self.rule, ZoneInfo(self.zone), moment(self.anchor), stored=True)

    def readable_rule(self) -> Rule | None:
        """None for a damaged row, which must still be shown, mended or deleted."""
        try:
            return self.read_rule()
        except (Invalid, KeyError, ValueError):
            return None

    def is_paused(self, now: float) -> bool:
        return self.paused or (self.paused_until or 0) > now

    def aim(self, rule: Rule, after: float) -> None:
        """Set the next firing to the rule's first time after a moment."""
        following = rule.next_after(moment(max(after, self.reached)))
        self.next = following.timestamp() if following else None
        self.draw_jitter()

    def draw_jitter(self) -> None:
        self.due = None if self.next is None else self.next + random.random() * self.jitter

    def local(self, seconds: float | None) -> str | None:
        """A time as callers see it: in the schedule's zone, if this machine knows that."""
        return _local(seconds, self.zone)


class Edit(NamedTuple):
    old: Schedule  # with no id if the edit makes it
    new: Schedule  # the old one itself if nothing changes


@dataclass
class Run:
    schedule: int
    number: int  # counts a schedule's runs from 1
    nominal: float
    reason: str
    outcome: str
    fired: float
    by_rule: bool | None = None  # true, or null for one that a caller asked for
    job: int | None = None
    ended: float | None = None
    count: int = 1  # a dropped row stands for this many times, from `nominal` to `through`
    through: float | None = None
    note: str | None = None  # why it was skipped or dropped
    spare: bool | None = None  # true once it is not among those that are always kept
    trail: list[str] | None = None  # of the call that asked for it
