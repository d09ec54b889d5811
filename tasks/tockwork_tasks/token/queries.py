"""The queries behind token.*."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from tockwork_server.store.paging import page
from tockwork_server.store.transaction import Reader, Row
from tockwork_server.tables import tokens
from tockwork_server.times import iso

_LIVE = tokens.c.revoked.is_(None)


def latest(db: Reader, name: str) -> Row | None:
    """The live token of this name, or else the one that was revoked last."""
    named = sa.select(tokens).where(tokens.c.name == name)
    return db.first(named.order_by(tokens.c.revoked.desc().nulls_first()).limit(1))


def live_names(db: Reader) -> Sequence[str]:
    return db.scalars(sa.select(tokens.c.name).where(_LIVE, tokens.c.scope.is_(None)))


def listing(db: Reader, args: dict[str, Any]) -> dict[str, Any]:
    return page(db, sa.select(tokens).where(_LIVE), tokens.c.name, args, as_json)


def as_json(row: Row) -> dict[str, Any]:
    return {"name": row.name, "role": row.role, "scope": row.scope, "created": iso(row.created)}
