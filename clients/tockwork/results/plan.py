"""The results of plan.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import Any, Literal, NotRequired, TypedDict


class PlanChangeField(TypedDict):
    field: str
    old: Any
    new: Any
    hidden: NotRequired[Literal[True]]


class PlanChange(TypedDict):
    kind: Literal["queue", "plan", "workflow", "schedule"]
    name: str
    effect: Literal["created", "changed", "removed", "taken over"]
    drift: bool
    fields: list[PlanChangeField]


class Action(TypedDict):
    label: str
    task: str
    args: dict[str, Any]


class WarningDetail(TypedDict):
    code: str
    message: str
    actions: list[Action]


class PlanChanges(TypedDict):
    name: str
    changed: bool
    changes: list[PlanChange]
    unchanged: int
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class Proposal(TypedDict):
    id: int
    state: Literal["pending", "approved", "rejected", "expired"]
    proposer: str
    reason: str
    created: str
    expires: str
    decided: str | None
    decided_by: str | None
    run: int | None
    run_state: str | None
    run_error: str | None


class PlanRunStep(TypedDict):
    step: int
    id: str | None
    task: str
    subject: str | None
    state: Literal["queued", "running", "succeeded", "failed", "cancelled", "skipped", "undone"]
    result: dict[str, Any] | None
    hidden: NotRequired[Literal[True]]
    cut: bool
    error: str | None
    items_done: int
    items_total: int | None


class PlanRun(TypedDict):
    id: int
    name: str | None
    state: Literal["running", "succeeded", "failed", "cancelled"]
    error: str | None
    atomic: bool
    total: int
    done: int
    author: str
    role: Literal["read", "operate", "admin"]
    started_by: str
    job: int | None
    created: str
    ended: str | None
    hidden: NotRequired[Literal[True]]
    steps: list[PlanRunStep]
    actions: list[Action]
    next: str | None


class PlanCheckStep(TypedDict):
    step: int
    id: str | None
    task: str
    subject: str | None
    state: Literal["succeeded", "failed"]
    effect: str | None
    result: None
    error: str | None


class PlanCheckFault(TypedDict):
    step: int | None
    field: str | None
    kind: str
    message: str


class PlanCheck(TypedDict):
    id: None
    state: Literal["succeeded", "failed"]
    steps: list[PlanCheckStep]
    faults: list[PlanCheckFault]
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class StoredPlan(TypedDict):
    name: str
    description: str | None
    total: int
    author: str
    role: Literal["read", "operate", "admin"]
    updated: str


class PlanSummary(TypedDict):
    id: int
    name: str | None
    state: Literal["running", "succeeded", "failed", "cancelled"]
    error: str | None
    atomic: bool
    total: int
    done: int
    author: str
    role: Literal["read", "operate", "admin"]
    started_by: str
    job: int | None
    created: str
    ended: str | None


class PlanHistory(TypedDict):
    items: list[PlanSummary]
    next: str | None


class PlanList(TypedDict):
    items: list[StoredPlan]
    next: str | None


class PlanOwner(TypedDict):
    owner: str | None


class PlanProposals(TypedDict):
    items: list[Proposal]
    next: str | None


class PlanPropose(Proposal):
    changed: bool


class PlanPut(StoredPlan):
    changed: bool
    created: bool


class ReviewSection(TypedDict):
    title: str
    text: str


class PlanReview(Proposal):
    atomic: bool
    runs: list[ReviewSection]
    replaces: list[ReviewSection]
    digest: str


class PlanSource(TypedDict):
    name: str
    plan: dict[str, Any]
    role: str
