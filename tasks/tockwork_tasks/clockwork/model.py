"""A schedule and a run, as rows in the order of their columns."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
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
REMINDER = "notify"  # the job type
WATCHING = {"warn_after": None, "success_within": None, "notify_on": "failure"}  # their defaults
NEXT_FIRING = "the next firing"  # who cancels a job for `replace`


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


@lru_cache(maxsize=256)  # schedules that fire together share their times
def _local(seconds: float | None, zone: str) -> str | None:
    try:
        return iso(seconds, ZoneInfo(zone))
    except (KeyError, ValueError):
        return iso(seconds)


def has_time(rule: Rule, time: float) -> bool:
    return time == int(time) and rule.count_in(range(int(time), int(time) + 1)) > 0


class Timing(NamedTuple):
    """All that a schedule's times depend on."""

    rule: str
    zone: str
    anchor: float
    skips: list[float] | None = None

    def read(self) -> Rule:
        rule = parse_rule(self.rule, ZoneInfo(self.zone), moment(self.anchor), stored=True)
        return replace(rule, skipped=tuple(map(int, self.skips))) if self.skips else rule

    def readable(self) -> Rule | None:
        """None for a damaged row, which must still be shown, mended or deleted."""
        try:
            return self.read()
        except (Invalid, KeyError, ValueError):
            return None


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
    failing: bool = False  # people were told of a trouble, and not yet that it works again
    fault: str | None = None  # why the row could not be fired
    skips: list[float] | None = None  # nominal times that are left out, in order
    # Firing reads none of the fields below.
    warn_after: float | None = None
    success_within: float | None = None
    notify_on: str = "failure"
    overdue_job: int | None = None  # it has been reported, and has not ended
    success_due: float | None = None  # when to look for a success; null once its lack is reported
    output_digest: str | None = None  # of the last run, for `notify_on` change

    @property
    def caller(self) -> Caller:
        return Caller(self.author, self.role)

    @property
    def spec(self) -> dict[str, Any]:
        return {"command": self.command, **self.options}

    @property
    def timing(self) -> Timing:
        return Timing(self.rule, self.zone, self.anchor, self.skips)

    @property
    def lacks_success(self) -> bool:
        return self.success_within is not None and self.success_due is None

    def read_rule(self) -> Rule:
        return self.timing.read()

    def read_whole_rule(self) -> Rule:
        """With the times that are skipped."""
        return Timing(self.rule, self.zone, self.anchor).read()

    def readable_rule(self) -> Rule | None:
        return self.timing.readable()

    def unsent_reminder(self) -> float | None:
        """The time of a one-time reminder that has not fired. No pause makes it lapse."""
        rule = self.readable_rule() if self.command == REMINDER else None
        time = rule.next_after(moment(self.reached)) if rule and rule.once else None
        return time.timestamp() if time else None

    def fired_until(self, now: float) -> float:
        """Now, or earlier while a time that has come has yet to fire."""
        return now if self.next is None else min(now, self.next - 1)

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


class DueSchedule(NamedTuple):
    """What can be read even from a damaged row."""

    id: int
    name: str
    fault: str | None


class ScheduleEdit(NamedTuple):
    old: Schedule  # with no id if the edit makes it
    new: Schedule  # the old one itself if nothing changes


@dataclass
class RunRow:
    schedule: int
    number: int  # counts a schedule's runs from 1
    nominal: float
    reason: str
    outcome: str
    fired: float
    by_rule: bool | None = None  # true, or null for one that a caller asked for
    job: int | None = None
    ended: float | None = None
    count: int = 1  # a dropped row, or a backfill's rest, stands for the times up to `through`
    through: float | None = None
    note: str | None = None  # why it was skipped or dropped
    spare: bool | None = None  # true once it is not among those that are always kept
    trail: list[str] | None = None  # of the call that asked for it
    queued: float | None = None  # when its job was, if that was later than `fired`
    warn_at: float | None = None  # when it is overdue, once that has been worked out
    outstanding: int | None = None  # its times with no job, neither made up nor dismissed
    timing: Sequence[Any] | None = None  # with `through`: the `Timing` that gives its times
    again: bool | None = None  # a backfill's rest: it also runs the times that succeeded
    part_of: int | None = None  # the number of the backfill's row from which it was split off
    missed: int | None = None  # the earlier times that a late reminder stands for

    @property
    def busy_since(self) -> float:
        return self.queued or self.fired

    @property
    def is_left_out(self) -> bool:
        """By a caller's wish, as against a firing that was skipped while it was busy."""
        return self.outcome == "skipped" and self.reason == "scheduled" and not self.by_rule

    def readable_rule(self) -> Rule | None:
        return Timing(*self.timing).readable() if self.timing else None

    def cover(self, rule: Rule, until: float) -> None:
        """Stand for its own time, and for all that follow it up to a moment."""
        span = moment(self.nominal), moment(until)
        self.count = 1 + rule.count(*span)
        self.through = max((it.timestamp() for it in rule.latest(*span, 1)), default=self.nominal)


class RunRecord(NamedTuple):
    """A run, with what its job adds."""

    run: RunRow
    started: float | None = None
    error: str | None = None

    @classmethod
    def of(cls, row: Sequence[Any]) -> "RunRecord":
        """From a run's columns, followed by its job's start and error."""
        return cls(RunRow(*row[:-2]), *row[-2:])


class Backlog(NamedTuple):
    """A schedule's unfinished runs."""

    since: float  # when the oldest fired
    waiter_since: float | None  # the same for those that wait because of While busy
    in_line: int  # how many are catch-ups or backfills


class RunJob(NamedTuple):
    """The ids of a schedule and of the job of one of its runs."""

    schedule: int
    job: int
