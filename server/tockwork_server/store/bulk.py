"""Many rows as the lists of values that one statement takes."""

import json
from collections.abc import Mapping, Sequence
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
    pick = itemgetter(*names) if names[1:] else lambda row: (row[names[0]],)
    return _values(table, names, list(map(pick, rows)))


def whole_values(table: sa.Table, rows: WholeRows) -> Values:
    return _values(table, _names_of(table), rows)


def _values(table: sa.Table, names: Names, rows: WholeRows) -> Values:
    """The first column and the `old_` ones are never shared, since they count and find the rows."""
    columns: list[Sequence[Any]] = list(zip(*rows, strict=True))
    for place in _json_places(table, names):
        columns[place] = _as_json(columns[place])
    if len(rows) < MANY:
        return Values({}, names, list(zip(*columns, strict=True)))
    own, shared = dict(zip(names, columns, strict=True)), {}
    for name in names[1:]:
        if not name.startswith(OLD) and (cells := own[name]).count(cells[0]) == len(cells):
            shared[name] = own.pop(name)[0]
    return Values(shared, tuple(own), list(zip(*own.values(), strict=True)))


def _as_json(cells: Sequence[Any]) -> list[str | None]:
    """Neighbours often hold the very same object."""
    texts, last, text = list[str | None](), None, None
    for cell in cells:
        if cell is not last:
            last, text = cell, None if cell is None else "{}" if cell == {} else _encode(cell)
        texts.append(text)
    return texts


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


@lru_cache(maxsize=16)
def _names_of(table: sa.Table) -> Names:
    return tuple(table.c.keys())


@lru_cache(maxsize=256)
def _json_places(table: sa.Table, names: Names) -> list[int]:
    return [n for n, name in enumerate(names) if isinstance(column(table, name).type, sa.JSON)]
