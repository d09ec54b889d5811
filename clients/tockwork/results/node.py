"""The results of node.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import Any, Literal, NotRequired, TypedDict


class NodeTookOver(TypedDict):
    node: str
    url: str
    time: str


class NodeSettings(TypedDict):
    slots: NotRequired[int]
    run_schedules: NotRequired[bool]
    master: NotRequired[bool]
    kill_grace: NotRequired[float]
    stop_grace: NotRequired[float]
    transfer: NotRequired[bool]
    max_load: NotRequired[float]
    max_memory: NotRequired[float]
    lease: NotRequired[float]
    lost_after: NotRequired[float]


class Node(TypedDict):
    name: str
    state: Literal["up", "stopping", "down", "standby"]
    host: str
    url: str | None
    started: str
    slots: int
    running: int
    fires: bool
    heard: str | None
    took_over: NotRequired[NodeTookOver]
    lost_at: str | None
    overloaded: str | None
    master: bool
    condemned: Literal["graceful", "forced", None]
    condemned_in_file: bool
    readings: dict[str, Any]
    settings: NodeSettings


class NodeList(TypedDict):
    items: list[Node]
    next: str | None
