"""The results of inbox.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import Any, Literal, TypedDict


class InboxAck(TypedDict):
    acknowledged: int
    unread: int
    changed: bool


class Action(TypedDict):
    label: str
    task: str
    args: dict[str, Any]


class NoticeDeliverie(TypedDict):
    notifier: str
    state: Literal["pending", "sending", "sent", "failed"]
    tries: int
    error: str | None
    next_try: str | None
    sent: str | None


class Notice(TypedDict):
    id: int
    kind: str
    code: str
    actions: list[Action]
    subject: str
    message: str
    job: int | None
    count: int
    first: str
    last: str
    acknowledged: str | None
    deliveries: list[NoticeDeliverie]


class InboxList(TypedDict):
    items: list[Notice]
    next: str | None
    unread: int
