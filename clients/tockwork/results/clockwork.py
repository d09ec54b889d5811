"""The results of clockwork.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import Any, Literal, NotRequired, TypedDict


class Action(TypedDict):
    label: str
    task: str
    args: dict[str, Any]


class Run(TypedDict):
    number: int
    nominal: str
    started: str | None
    ended: str | None
    reason: Literal["scheduled", "catch-up", "manual", "backfill"]
    outcome: Literal[
        "waiting", "running", "skipped", "dropped", "succeeded", "failed", "cancelled", "lost"
    ]
    job: int | None
    count: int
    through: str | None
    note: str | None
    actions: list[Action]


class WarningDetail(TypedDict):
    code: str
    message: str
    actions: list[Action]


class ClockworkBackfill(TypedDict):
    items: list[Run]
    next: str | None
    name: str
    words: str
    zone: str
    now: str
    times: list[str]
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class Schedule(TypedDict):
    name: str
    rule: str
    words: str
    zone: str
    anchor: str
    once: bool
    daily: str | None
    command: str
    args: dict[str, Any]
    hidden: NotRequired[Literal[True]]
    queue: str
    priority: int
    retries: int
    retry_delay: float
    timeout: float | None
    node: str | None
    transfer: bool | None
    notify: list[str] | None
    while_busy: Literal["wait", "skip", "parallel", "replace"]
    warn_after: float | None
    success_within: float | None
    notify_on: Literal["failure", "output", "change", "always"]
    overdue: bool
    skips: list[str]
    missed: Literal["all", "once", "none"]
    at_most: int
    jitter: float
    paused: bool
    paused_until: str | None
    finished: bool
    author: str
    role: Literal["read", "operate", "admin"]
    now: str
    next: str | None
    last: Run | None
    times: list[str]


class ClockworkDismiss(TypedDict):
    name: str
    dismissed: int
    changed: bool


class ClockworkFire(Run):
    name: str
    words: str
    zone: str
    now: str
    times: list[str]
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class ClockworkHistory(TypedDict):
    items: list[Run]
    next: str | None
    words: str
    zone: str
    now: str
    times: list[str]


class ClockworkList(TypedDict):
    items: list[Schedule]
    next: str | None


class ClockworkPause(Schedule):
    changed: bool


class ClockworkPreviewDay(TypedDict):
    date: str
    count: int
    first: str | None
    left_out: Literal["holiday", "excepted", "not_chosen", "before_start", "after_end", None]
    holiday: str | None


class ClockworkPreview(TypedDict):
    words: str
    zone: str
    now: str
    times: list[str]
    once: bool
    daily: str | None
    days: NotRequired[list[ClockworkPreviewDay]]


class ClockworkPut(Schedule):
    changed: bool
    created: bool
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class ClockworkResume(Schedule):
    changed: bool
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class ClockworkSkip(Schedule):
    skipped: str
    changed: bool


class ClockworkStatus(TypedDict):
    read_only: bool
    firing_node: str | None
    run_schedules: bool
    node: str
    zone: str
    now: str


class ClockworkUndo(Schedule):
    undone: Literal["put", "skip", "delete"]
    undone_from: str
    removed: bool
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class ClockworkUpcomingItem(TypedDict):
    name: str
    words: str
    zone: str
    times: list[str]
    count: int


class ClockworkUpcoming(TypedDict):
    now: str
    until: str
    items: list[ClockworkUpcomingItem]
    more: bool


class ClockworkWhy(TypedDict):
    reason: str
    advice: str
    actions: list[Action]
    cause: Literal[
        "broken",
        "paused",
        "not_firing",
        "job_waiting",
        "running",
        "waiting",
        "failed",
        "lost",
        "cancelled",
        "skipped",
        "dropped",
        "dismissed",
        "left_out",
        "overdue",
        "succeeded",
        "nobody_told",
        "not_due",
    ]
    code: Literal[
        "broken",
        "paused",
        "not_firing",
        "job_waiting",
        "running",
        "waiting",
        "failed",
        "lost",
        "cancelled",
        "skipped",
        "dropped",
        "dismissed",
        "left_out",
        "overdue",
        "succeeded",
        "nobody_told",
        "not_due",
    ]
    words: str
    zone: str
    now: str
    times: list[str]
