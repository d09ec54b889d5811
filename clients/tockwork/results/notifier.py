"""The results of notifier.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import TypedDict


class NotifierListItem(TypedDict):
    name: str


class NotifierList(TypedDict):
    items: list[NotifierListItem]
    next: str | None
