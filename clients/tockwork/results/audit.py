"""The results of audit.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import Literal, TypedDict


class AuditListItem(TypedDict):
    id: int
    time: str
    caller: str
    role: Literal["read", "operate", "admin"]
    task: str
    subject: str | None
    args: str


class AuditList(TypedDict):
    items: list[AuditListItem]
    next: str | None
