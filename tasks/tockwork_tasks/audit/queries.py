"""The query behind audit.list."""

from typing import Any

import sqlalchemy as sa

from tockwork_server.roles import CHAT_MARK
from tockwork_server.store.paging import page
from tockwork_server.store.transaction import Reader, Row
from tockwork_server.tables import audit
from tockwork_server.times import iso

APPROVED_BY = ", approved by "  # between the two names in the calls of a proposal


def listing(db: Reader, args: dict[str, Any]) -> dict[str, Any]:
    filters = {key: args[key] for key in ("task", "subject") if key in args}
    query = sa.select(audit).filter_by(**filters)
    if "caller" in args:
        query = query.where(_names(args["caller"]))
    return page(db, query, audit.c.id, args, _as_json, descending=True)


def _names(name: str) -> sa.ColumnElement[bool]:
    caller, forms = audit.c.caller, [name, name + CHAT_MARK]
    proposed = (caller.startswith(form + APPROVED_BY, autoescape=True) for form in forms)
    return sa.or_(
        caller.in_(forms), *proposed, caller.endswith(APPROVED_BY + name, autoescape=True)
    )


def _as_json(row: Row) -> dict[str, Any]:
    return {**row._mapping, "time": iso(row.time)}
