"""Many rows as the lists of values that one statement takes."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from operator import countOf, itemgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

Rows = Sequence[Mapping[str, Any]]
WholeRows = Sequence[tuple[Any, ...]]  # in the order of the table's columns
Names = tuple[str, ...]

OLD = "old_"  # before a column's name, for the value that a row must have
SPAN = "span"  # a column: see `has_spans`
MANY = 32  # rows, from which it pays to give once a value that they all have

_encode = json.JSONEncoder(check_circular=False).encode


def given(rows: Rows) -> Names:
    """The columns that are not null in every row."""
    return tuple(
        name
        for name, first in rows[0].items()
        if first is not None or countOf(map(itemgetter(name), rows), None) < len(rows)
    )


def has_spans(table: sa.Table, names: Names) -> bool:
    """Whether each new row takes as many ids as its `span` says, and gets the last."""
    return SPAN in names and "takes_ids" in table.c[SPAN].info


class Values(NamedTuple):
    shared: dict[str, Any]  # by column
    own: Names
    rows: list[tuple[Any, ...]]  # the values of the `own` columns


def values(table: sa.Table, names: Names, rows: Rows) -> Values:
    return _values(table, {name: list(map(itemgetter(name), rows)) for name in names})


def whole_values(table: sa.Table, rows: WholeRows) -> Values:
    return _values(table, dict(zip(table.c.keys(), zip(*rows, strict=True), strict=True)))


def _values(table: sa.Table, columns: dict[str, Sequence[Any]]) -> Values:
    """The first column and the `old_` ones are never shared, since they count and find the rows."""
    names, shared = tuple(columns), {}
    for name, convert in _converters(table, names):
        columns[name] = _converted(columns[name], convert)
    if len(columns[names[0]]) >= MANY:
        for name in names[1:]:
            if not name.startswith(OLD) and (cells := columns[name]).count(cells[0]) == len(cells):
                shared[name] = columns.pop(name)[0]
    return Values(shared, tuple(columns), list(zip(*columns.values(), strict=True)))


def _converted(cells: Sequence[Any], convert: Callable[[Any], Any]) -> list[Any]:
    """Neighbours often hold the very same object."""
    last = done = None
    return [
        done if cell is last else (done := None if (last := cell) is None else convert(cell))
        for cell in cells
    ]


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


def returning(table: sa.Table, names: Names, *, whole: bool) -> str:
    """The end of a `change`."""
    columns = table.c if whole else [column(table, key_of(names))]
    return "RETURNING " + ", ".join(f'"{each.name}"' for each in columns)


def insertion(table: sa.Table, names: Names, cells: Sequence[str]) -> str:
    """An INSERT that lacks only its FROM."""
    columns = ", ".join(f'"{name}"' for name in names)
    return f'INSERT INTO "{table.name}" ({columns}) SELECT {", ".join(cells)}'


@lru_cache(maxsize=16)
def or_replacement(table: sa.Table) -> str:
    """What follows an `insertion` and its FROM. Without the WHERE, SQLite would read a join's ON."""
    key = ", ".join(f'"{each.name}"' for each in table.primary_key)
    rest = (f'"{each.name}" = excluded."{each.name}"' for each in table.c if not each.primary_key)
    return f"WHERE true ON CONFLICT ({key}) DO UPDATE SET {', '.join(rest)}"


def _as_json(value: Any) -> str:
    return "{}" if value == {} else _encode(value)


@lru_cache(maxsize=256)
def _converters(table: sa.Table, names: Names) -> list[tuple[str, Callable[[Any], Any]]]:
    # JSON Schema takes 2.0 for an integer.
    converters: dict[type, Callable[[Any], Any]] = {sa.JSON: _as_json, sa.Integer: int}
    return [
        (name, convert)
        for name in names
        for kind, convert in converters.items()
        if isinstance(column(table, name).type, kind)
    ]
