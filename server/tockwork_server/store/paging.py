"""Pages of a list, by a cursor on one unique column."""

from collections.abc import Callable, Mapping
from typing import Any

import sqlalchemy as sa

from tockwork_server.errors import Invalid
from tockwork_server.store.transaction import Reader, Row


def page(
    db: Reader,
    query: sa.Select[*tuple[Any, ...]],
    key: sa.Column[Any],
    args: Mapping[str, Any],
    show: Callable[[Row], Any],
    *,
    descending: bool = False,
) -> dict[str, Any]:
    """The `{items, next}` of a task that lists, for the `limit` and `cursor` in its arguments."""
    limit = args["limit"]
    rows = db.all(one_page(query, key, args, descending=descending))
    following = str(rows[limit - 1]._mapping[key]) if len(rows) > limit else None
    return {"items": [show(row) for row in rows[:limit]], "next": following}


def one_page(
    query: sa.Select[*tuple[Any, ...]],
    key: sa.Column[Any],
    args: Mapping[str, Any],
    *,
    descending: bool,
) -> sa.Select[*tuple[Any, ...]]:
    """The query cut down to a page and one row more, which shows that another page follows."""
    if "cursor" in args:
        cursor = _number(args["cursor"]) if isinstance(key.type, sa.Integer) else args["cursor"]
        query = query.where(key < cursor if descending else key > cursor)
    return query.order_by(key.desc() if descending else key).limit(args["limit"] + 1)


def page_of(items: list[dict[str, Any]], args: Mapping[str, Any]) -> dict[str, Any]:
    """The same for named items that are at hand, in the order of their names."""
    limit = args["limit"]
    after = [item for item in items if item["name"] > args.get("cursor", "")]
    after.sort(key=lambda item: item["name"])
    return {"items": after[:limit], "next": after[limit - 1]["name"] if after[limit:] else None}


def _number(cursor: str) -> int:
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) <= 18):
        raise Invalid("The cursor must be the `next` of an earlier page.", field="cursor")
    return int(cursor)
