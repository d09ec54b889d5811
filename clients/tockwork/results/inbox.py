"""The results of inbox.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import Literal, TypedDict


class InboxAck(TypedDict):
    acknowledged: int
    unread: int
    changed: bool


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
