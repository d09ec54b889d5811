"""Many rows as the lists of values that one statement takes."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from operator import countOf, itemgetter
from typing import Any

import sqlalchemy as sa

Rows = Sequence[Mapping[str, Any]]
Names = tuple[str, ...]

OLD = "old_"  # before a column's name, for the value that a row must have

_encode = json.JSONEncoder(check_circular=False).encode


def given(rows: Rows) -> Names:
    """The columns that are not null in every row."""
    return tuple(
        name
        for name, first in rows[0].items()
        if first is not None or countOf(map(itemgetter(name), rows), None) < len(rows)
    )


def values(table: sa.Table, names: Names, rows: Rows) -> list[list[Any]]:
    pick = itemgetter(*names)
    lists = [list(pick(row)) if len(names) > 1 else [pick(row)] for row in rows]
    for index, convert in _converters(table, names):
        last = converted = None  # neighbours often hold the very same object
        for row in lists:
            if (value := row[index]) is not last:
                last, converted = value, None if value is None else convert(value)
            row[index] = converted
    return lists


def column(table: sa.Table, name: str) -> sa.Column[Any]:
    return table.c[name.removeprefix(OLD)]


def key_of(names: Names) -> str:
    """The first `old_` name, by which a changed row is found."""
    return next(name for name in names if name.startswith(OLD))


def change(table: sa.Table, names: Names, cells: Sequence[str], source: str) -> str:
    """An UPDATE from `source`, whose `cells` are a given row's values. It ends in its WHERE."""
    terms = [
        (name.startswith(OLD), f'"{column(table, name).name}" = {cell}')
        for name, cell in zip(names, cells, strict=True)
    ]
    new = ", ".join(term for is_old, term in terms if not is_old)
    old = " AND ".join(term for is_old, term in terms if is_old)
    return f'UPDATE "{table.name}" SET {new} FROM {source} AS given WHERE {old}'


def insertion(table: sa.Table, names: Names) -> str:
    columns = ", ".join(f'"{name}"' for name in names)
    return f'INSERT INTO "{table.name}" ({columns})'


def _as_json(value: Any) -> str:
    return "{}" if value == {} else _encode(value)


@lru_cache(maxsize=256)
def _converters(table: sa.Table, names: Names) -> list[tuple[int, Callable[[Any], Any]]]:
    # JSON Schema takes 2.0 for an integer.
    converters: dict[type, Callable[[Any], Any]] = {sa.JSON: _as_json, sa.Integer: int}
    return [
        (index, convert)
        for index, name in enumerate(names)
        for kind, convert in converters.items()
        if isinstance(column(table, name).type, kind)
    ]
