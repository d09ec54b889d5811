"""The results of workflow.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import Any, Literal, NotRequired, TypedDict


class WorkflowCleanCycle(TypedDict):
    point: str
    folders: list[str]
    files: int
    bytes: int


class Action(TypedDict):
    label: str
    task: str
    args: dict[str, Any]


class WarningDetail(TypedDict):
    code: str
    message: str
    actions: list[Action]


class WorkflowClean(TypedDict):
    before: str
    cycles: list[WorkflowCleanCycle]
    changed: bool
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class WorkflowConfig(TypedDict):
    value: dict[str, Any] | str


class WorkflowOwed(TypedDict):
    count: int
    due: str


class Workflow(TypedDict):
    name: str
    state: Literal["new", "running", "paused", "stalled", "stopped", "completed", "aborted"]
    reason: str | None
    node: str | None
    stranded: NotRequired[str]
    stop_at: NotRequired[str]
    run: int
    uuid: str
    mode: Literal["live", "simulation", "dummy", "skip"]
    initial: str
    played_with: NotRequired[dict[str, Any]]
    reload_pending: bool
    started: str | None
    ended: str | None
    counts: NotRequired[dict[str, int]]
    owed: NotRequired[WorkflowOwed]
    folder: str
    changed: NotRequired[bool]
    created: NotRequired[bool]
    warnings: NotRequired[list[str]]
    warning_details: NotRequired[list[WarningDetail]]


class WorkflowEventsItem(TypedDict):
    time: str
    event: str
    message: str
    id: str | None
    job: int | None
    submit: int | None


class WorkflowEvents(TypedDict):
    items: list[WorkflowEventsItem]
    next: str | None


class WorkflowExtTrigger(TypedDict):
    ids: list[str]
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class WorkflowGraph(TypedDict):
    nodes: list[str]
    edges: list[list[str]]
    families: dict[str, list[str]]


class WorkflowHistory(TypedDict):
    items: list[Workflow]
    next: str | None


class WorkflowHold(TypedDict):
    ids: list[str]
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class WorkflowKill(TypedDict):
    ids: list[str]
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class WorkflowList(TypedDict):
    items: list[Workflow]
    next: str | None


class WorkflowMessage(TypedDict):
    changed: bool


class WorkflowRelease(TypedDict):
    ids: list[str]
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class WorkflowRemove(TypedDict):
    ids: list[str]
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class WorkflowRuntimeSettings(TypedDict):
    value: str
    source: str
    visible_to: NotRequired[Literal["read", "operate", "admin"]]
    hidden: NotRequired[Literal[True]]


class WorkflowRuntime(TypedDict):
    settings: dict[str, WorkflowRuntimeSettings]
    families: list[str]


class WorkflowSet(TypedDict):
    ids: list[str]
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class WorkflowShowItemPrerequisiteOutput(TypedDict):
    id: str
    output: str
    message: str
    met: bool


class WorkflowShowItemPrerequisite(TypedDict):
    expression: str
    met: bool
    outputs: list[WorkflowShowItemPrerequisiteOutput]


class WorkflowShowItemTrigger(TypedDict):
    label: str
    call: str
    met: bool


class WorkflowShowItemOutput(TypedDict):
    id: str
    output: str
    message: str
    met: bool


class WorkflowShowItem(TypedDict):
    id: str
    point: str
    name: str
    state: str
    held: bool
    waits_for: str | None
    active: bool
    parentless: bool
    meta: dict[str, str]
    prerequisites: list[WorkflowShowItemPrerequisite]
    triggers: list[WorkflowShowItemTrigger]
    outputs: list[WorkflowShowItemOutput]
    branches: list[str]
    completion: str
    complete: bool


class WorkflowShow(TypedDict):
    meta: dict[str, str]
    items: list[WorkflowShowItem]


class WorkflowSourceFile(TypedDict):
    path: str
    text: NotRequired[str]
    base64: NotRequired[str]
    executable: NotRequired[bool]


class WorkflowSource(TypedDict):
    name: str
    role: str
    source: NotRequired[str]
    definition: NotRequired[dict[str, Any]]
    files: NotRequired[list[WorkflowSourceFile]]
    vars: NotRequired[dict[str, Any]]


class WorkflowStateItem(TypedDict):
    id: str
    point: str
    name: str
    state: str
    outputs: dict[str, str]


class WorkflowState(TypedDict):
    items: list[WorkflowStateItem]
    before_start: bool
    next: str | None


WorkflowTasksItem = TypedDict(
    "WorkflowTasksItem",
    {
        "id": str,
        "point": str,
        "name": str,
        "state": Literal[
            "waiting",
            "submitted",
            "running",
            "succeeded",
            "failed",
            "submit-failed",
            "expired",
            "removed",
        ],
        "held": bool,
        "try": int,
        "submits": int,
        "job": int | None,
        "waits_for": Literal[
            "runahead",
            "prerequisites",
            "clock",
            "triggers",
            "retry",
            "release",
            "last_job",
            "handlers",
            "queue",
            None,
        ],
        "incomplete": bool,
        "queue": str,
        "outputs": list[str],
        "error": str | None,
        "started": str | None,
        "ended": str | None,
        "seconds": float | None,
    },
)


class WorkflowTasks(TypedDict):
    items: list[WorkflowTasksItem]
    next: str | None


class WorkflowTrigger(TypedDict):
    ids: list[str]
    downstream: NotRequired[list[str]]
    changed: NotRequired[bool]
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class WorkflowValidate(TypedDict):
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class WorkflowWhy(TypedDict):
    reason: str
    advice: str
    code: str
    actions: list[Action]
