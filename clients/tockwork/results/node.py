"""The results of node.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import Literal, NotRequired, TypedDict


class Node(TypedDict):
    name: str
    state: Literal["up", "stopping", "down"]
    host: str
    url: str | None
    started: str
    slots: int
    running: int
    fires: bool


class NodeList(TypedDict):
    items: list[Node]
    next: str | None


class NodeSettings(TypedDict):
    slots: NotRequired[int]
    run_schedules: NotRequired[bool]
    master: NotRequired[bool]
    kill_grace: NotRequired[float]
    stop_grace: NotRequired[float]
