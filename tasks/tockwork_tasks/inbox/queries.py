"""Notices and their deliveries, as callers see them."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from tockwork_server.errors import Invalid
from tockwork_server.store.paging import fitting
from tockwork_server.store.transaction import Reader, Row
from tockwork_server.tables import deliveries, notices
from tockwork_server.times import iso

_c = deliveries.c


def listing(db: Reader, args: dict[str, Any]) -> dict[str, Any]:
    """By their latest occurrence, so that a failure which is back stands above its recovery."""
    query = (
        sa.select(notices)
        if args["all"]
        else sa.select(notices).where(notices.c.acknowledged.is_(None))
    )
    if "cursor" in args:
        query = query.where(sa.tuple_(notices.c.last, notices.c.id) < _read_cursor(args["cursor"]))
    query = query.order_by(notices.c.last.desc(), notices.c.id.desc()).limit(args["limit"] + 1)
    rows, more = fitting(db.all(query), args["limit"], tuple)
    found: dict[str, Any] = {"items": list(map(_notice_as_json, rows))}
    found["next"] = f"{rows[-1].last!r}/{rows[-1].id}" if more else None
    delivered = deliveries_by_notice(db, [item["id"] for item in found["items"]])
    for item in found["items"]:
        item["deliveries"] = delivered.get(item["id"], [])
    return found


def deliveries_by_id(db: Reader, ids: Collection[int]) -> list[dict[str, Any]]:
    rows = db.all(sa.select(deliveries).where(_c.id.in_(ids)).order_by(_c.notifier))
    return [_delivery_as_json(row, row.ended if row.state == "sent" else None) for row in rows]


def deliveries_by_notice(db: Reader, ids: Collection[int]) -> dict[int, list[dict[str, Any]]]:
    """For each notice, its latest delivery to each notifier."""
    sent = sa.func.max(sa.case((_c.state == "sent", _c.ended))).label("sent")
    latest = (
        sa.select(sa.func.max(_c.id).label("id"), sent)
        .where(_c.notice.in_(ids))
        .group_by(_c.notice, _c.notifier)
        .subquery()
    )
    query = sa.select(deliveries, latest.c.sent).join_from(deliveries, latest, _c.id == latest.c.id)
    found = defaultdict(list)
    for row in db.all(query.order_by(_c.notifier)):
        found[row.notice].append(_delivery_as_json(row, row.sent))
    return found


def _delivery_as_json(row: Row, sent: float | None) -> dict[str, Any]:
    shown = {key: getattr(row, key) for key in ("notifier", "state", "tries", "error")}
    return shown | {"next_try": iso(row.due if row.state == "pending" else None), "sent": iso(sent)}


def _notice_as_json(row: Row) -> dict[str, Any]:
    shown: dict[str, Any] = {**row._mapping, "code": row.kind, "actions": row.actions or []}
    return shown | {key: iso(shown[key]) for key in ("first", "last", "acknowledged")}


def _read_cursor(cursor: str) -> sa.Tuple:
    if not (parts := re.fullmatch(r"([0-9]{1,12}\.[0-9]+)/([0-9]{1,18})", cursor)):
        raise Invalid("The cursor must be the 'next' of an earlier page.", field="cursor")
    return sa.tuple_(
        sa.literal(float(parts[1]), sa.Double), sa.literal(int(parts[2]), sa.BigInteger)
    )
