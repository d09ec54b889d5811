"""The results of job.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import Any, Literal, NotRequired, TypedDict


class Job(TypedDict):
    id: int
    command: str
    args: dict[str, Any]
    hidden: NotRequired[Literal[True]]
    state: Literal["queued", "running", "succeeded", "failed", "cancelled", "lost"]
    attempt: int
    node: str | None
    result: Any
    error: str | None
    exit_code: int | None
    created: str
    started: str | None
    ended: str | None
    pending: str | None
    at: NotRequired[str | None]
    unique: NotRequired[str | None]
    retry_at: str | None
    queue: str
    priority: int
    retries: int
    timeout: float | None
    author: str
    role: Literal["read", "operate", "admin"]
    origin: str | None
    owner: str | None


class JobGetAttempt(TypedDict):
    attempt: int
    state: Literal["queued", "running", "succeeded", "failed", "cancelled", "lost"]
    node: str | None
    started: str | None
    ended: str | None
    error: str | None
    exit_code: int | None


class JobGet(Job):
    attempts: list[JobGetAttempt]


class JobList(TypedDict):
    items: list[Job]
    next: str | None


class JobLog(TypedDict):
    text: str
    start: int
    end: int
    found: bool
    size: int
    attempt: int
    hidden: NotRequired[Literal[True]]
    state: Literal["queued", "running", "succeeded", "failed", "cancelled", "lost"]


class Action(TypedDict):
    label: str
    task: str
    args: dict[str, Any]


class WarningDetail(TypedDict):
    code: str
    message: str
    actions: list[Action]


class JobRetry(Job):
    warnings: NotRequired[list[str]]
    warning_details: NotRequired[list[WarningDetail]]


class JobSubmit(Job):
    existing: NotRequired[bool]
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class JobSubmitMany(TypedDict):
    ids: list[int]
    existing: NotRequired[list[int]]
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class JobTypesItem(TypedDict):
    name: str
    description: str
    kind: Literal["built-in", "task", "argv", "python", "slurm"]
    role: Literal["read", "operate", "admin"]
    args: dict[str, Any] | None


class JobTypes(TypedDict):
    items: list[JobTypesItem]
    next: str | None


class JobWhy(TypedDict):
    reason: str
    advice: str
    actions: list[Action]
    cause: Literal[
        "no_worker",
        "role",
        "arguments",
        "node_down",
        "host_unreachable",
        "delayed",
        "retry_wait",
        "queue_full",
        "rate_limited",
        "no_slot",
        "starting",
        "pending",
        "running",
        "succeeded",
        "nobody_told",
        "failed",
        "cancelled",
        "lost",
    ]
    code: Literal[
        "no_worker",
        "role",
        "arguments",
        "node_down",
        "host_unreachable",
        "delayed",
        "retry_wait",
        "queue_full",
        "rate_limited",
        "no_slot",
        "starting",
        "pending",
        "running",
        "succeeded",
        "nobody_told",
        "failed",
        "cancelled",
        "lost",
    ]
