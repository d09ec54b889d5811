"""Pages of a list, by a cursor on one unique column. Each has a limit in items and one in bytes."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import sqlalchemy as sa

from tockwork_server.errors import Invalid
from tockwork_server.store.transaction import Reader, Row

T = TypeVar("T")

LARGEST_PAGE = 2 * 2**20
_ROWS_AT_ONCE = 10  # any of which may be a megabyte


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
    chosen = one_page(query, key, args, descending=descending)
    with db.stream(chosen, _ROWS_AT_ONCE) as found:  # what does not fit is never read
        rows, more = fitting(found, args["limit"], tuple)
    return {"items": list(map(show, rows)), "next": str(rows[-1]._mapping[key]) if more else None}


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
    after = [item for item in items if item["name"] > args.get("cursor", "")]
    after.sort(key=lambda item: item["name"])
    shown, more = fitting(after, args["limit"], dict)
    return {"items": shown, "next": shown[-1]["name"] if more else None}


def fitting(items: Iterable[T], limit: int, plain: Callable[[T], object]) -> tuple[list[T], bool]:
    """The first items that fit a page, and whether more follow. `plain` gives one as JSON would.

    A page has one item at least, however large that is.
    """
    taken: list[T] = []
    size = 0
    for item in items:
        size += len(json.dumps(plain(item), default=str))
        if len(taken) == limit or (taken and size > LARGEST_PAGE):
            return taken, True
        taken.append(item)
    return taken, False


def _number(cursor: str) -> int:
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) <= 18):
        raise Invalid("The cursor must be the 'next' of an earlier page.", field="cursor")
    return int(cursor)
