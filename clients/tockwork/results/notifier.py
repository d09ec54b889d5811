"""The results of notifier.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import TypedDict


class NotifierAdd(TypedDict):
    name: str


class NotifierListItem(TypedDict):
    name: str


class NotifierList(TypedDict):
    items: list[NotifierListItem]
    next: str | None


class NotifierRemove(TypedDict):
    name: str


class NotifierTest(TypedDict):
    name: str
    error: str | None
