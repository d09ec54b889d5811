"""The results of token.*.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import Literal, TypedDict


class TokenCreate(TypedDict):
    name: str
    role: Literal["read", "operate", "admin"]
    token: str


class TokenListItem(TypedDict):
    name: str
    role: Literal["read", "operate", "admin"]
    scope: str | None
    created: str


class TokenList(TypedDict):
    items: list[TokenListItem]
    next: str | None


class TokenRevoke(TypedDict):
    name: str
    role: Literal["read", "operate", "admin"]
    scope: str | None
    created: str
    changed: bool
