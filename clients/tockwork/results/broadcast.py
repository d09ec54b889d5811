"""The results of broadcast.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import Any, Literal, NotRequired, TypedDict


class Broadcast(TypedDict):
    point: str
    namespace: str
    setting: str
    value: str
    literal: bool
    by: str
    visible_to: Literal["read", "operate", "admin"]
    hidden: NotRequired[Literal[True]]
    time: NotRequired[str]
    change: NotRequired[Literal["set", "cancelled", "expired"]]


class Action(TypedDict):
    label: str
    task: str
    args: dict[str, Any]


class WarningDetail(TypedDict):
    code: str
    message: str
    actions: list[Action]


class BroadcastCancel(TypedDict):
    items: list[Broadcast]
    changed: bool
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class BroadcastClear(TypedDict):
    items: list[Broadcast]
    changed: bool
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class BroadcastExpire(TypedDict):
    items: list[Broadcast]
    changed: bool
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]


class BroadcastHistory(TypedDict):
    items: list[Broadcast]
    next: str | None


class BroadcastList(TypedDict):
    items: list[Broadcast]
    next: str | None


class BroadcastPut(TypedDict):
    items: list[Broadcast]
    changed: bool
    warnings: list[str]
    warning_details: NotRequired[list[WarningDetail]]
