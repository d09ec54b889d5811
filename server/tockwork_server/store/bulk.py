"""Writing many rows with few statements, in the way that is fastest on each database."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from operator import countOf, itemgetter
from typing import Any

import sqlalchemy as sa

from tockwork_server.store import driver
from tockwork_server.store.driver import Convert

Rows = Sequence[Mapping[str, Any]]
Names = tuple[str, ...]

AT_ONCE = 32  # rows in a statement on SQLite, which keeps one prepared for each count
OLD = "old_"  # before a column's name, for the value that a row must have
# To PostgreSQL the rows travel as one text: psycopg is slow with many parameters, and with arrays.
_GIVEN = "jsonb_array_elements(%s::jsonb) AS given"


def insert(connection: sa.Connection, table: sa.Table, rows: Rows) -> list[int]:
    """The new ids in the rows' order, if the table numbers its rows. It may hold no bytes."""
    dialect = connection.dialect
    names = _given(rows)
    head, tail = _insertion(table, names, dialect)
    values = _values(table, names, dialect, rows)
    if dialect.name != "sqlite":
        _, found = driver.run(connection, head + tail, [json.dumps(values)])
        return sorted(id for (id,) in found)
    for start in range(0, len(rows), AT_ONCE):
        some = values[start : start + AT_ONCE]
        sql = head + ", ".join([tail] * len(some))
        cursor, _ = driver.run(connection, sql, list(chain.from_iterable(some)))
    if table.autoincrement_column is None:
        return []
    return list(range(cursor.lastrowid - len(rows) + 1, cursor.lastrowid + 1))  # one writer


def insert_into_each(connection: sa.Connection, tables: Mapping[sa.Table, Rows]) -> None:
    """On PostgreSQL, in one round trip."""
    dialect = connection.dialect
    if dialect.name == "sqlite" or len(tables) < 2:
        for table, rows in tables.items():
            insert(connection, table, rows)
        return
    parts, values = [], []
    for n, (table, rows) in enumerate(tables.items()):
        names = _given(rows)
        parts.append(f"part{n} AS ({''.join(_insertion(table, names, dialect))})")
        values.append(json.dumps(_values(table, names, dialect, rows)))
    driver.run(connection, f"WITH {', '.join(parts)} SELECT 1", values)


def update(connection: sa.Connection, table: sa.Table, rows: Rows) -> int:
    dialect = connection.dialect
    names = tuple(sorted(rows[0], key=lambda name: name.startswith(OLD)))  # as the SQL has them
    sql, values = _change(table, names, dialect), _values(table, names, dialect, rows)
    if dialect.name == "sqlite":
        cursor, _ = driver.run(connection, sql, values, many=True)
    else:
        ids = ",".join(str(row[f"{OLD}id"]) for row in rows)
        cursor, _ = driver.run(connection, sql, [json.dumps(values), f"{{{ids}}}"])
    return int(cursor.rowcount)


def _given(rows: Rows) -> Names:
    return tuple(
        name
        for name, first in rows[0].items()
        if first is not None or countOf(map(itemgetter(name), rows), None) < len(rows)
    )


def _values(table: sa.Table, names: Names, dialect: sa.Dialect, rows: Rows) -> list[list[Any]]:
    """The rows as lists of what the driver takes."""
    pick = itemgetter(*names)
    values = [list(pick(row)) if len(names) > 1 else [pick(row)] for row in rows]
    for index, convert in _converters(table, names, dialect):
        last = converted = None  # neighbours often hold the very same object
        for row in values:
            if (value := row[index]) is not last:
                last, converted = value, None if value is None else convert(value)
            row[index] = converted
    return values


@lru_cache(maxsize=256)
def _converters(table: sa.Table, names: Names, dialect: sa.Dialect) -> list[tuple[int, Convert]]:
    def converter(kind: sa.types.TypeEngine[Any]) -> Convert | None:
        if isinstance(kind, sa.JSON):
            return json.dumps
        if dialect.name == "sqlite":
            return driver.to_driver(kind, dialect)
        return int if isinstance(kind, sa.Integer) else None  # JSON Schema takes 2.0 for one

    found = enumerate(converter(_column(table, name).type) for name in names)
    return [(index, convert) for index, convert in found if convert]


@lru_cache(maxsize=256)
def _insertion(table: sa.Table, names: Names, dialect: sa.Dialect) -> tuple[str, str]:
    quote = dialect.identifier_preparer.quote
    head = f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, names))}) "
    if dialect.name == "sqlite":
        return f"{head}VALUES ", f"({', '.join('?' * len(names))})"
    tail = f"SELECT {', '.join(_cells(table, names, dialect))} FROM {_GIVEN}"
    if (id := table.autoincrement_column) is not None:
        tail += f" RETURNING {quote(id.name)}"
    return head, tail


@lru_cache(maxsize=256)
def _change(table: sa.Table, names: Names, dialect: sa.Dialect) -> str:
    quote = dialect.identifier_preparer.quote
    terms = {
        name: f"{quote(_column(table, name).name)} = {cell}"
        for name, cell in zip(names, _cells(table, names, dialect), strict=True)
    }
    new = ", ".join(term for name, term in terms.items() if not name.startswith(OLD))
    old = " AND ".join(term for name, term in terms.items() if name.startswith(OLD))
    if dialect.name == "sqlite":
        return f"UPDATE {quote(table.name)} SET {new} WHERE {old}"
    # With the ids apart, no plan that was made while the table was small can read all of it.
    among = "id = ANY(%s::bigint[])"
    return f"UPDATE {quote(table.name)} SET {new} FROM {_GIVEN} WHERE {among} AND {old}"


def _cells(table: sa.Table, names: Names, dialect: sa.Dialect) -> list[str]:
    """The SQL for each value of a given row."""
    if dialect.name == "sqlite":
        return ["?"] * len(names)
    kinds = (_column(table, name).type.compile(dialect) for name in names)
    return [f"(given ->> {n})::{kind}" for n, kind in enumerate(kinds)]


def _column(table: sa.Table, name: str) -> sa.Column[Any]:
    return table.c[name.removeprefix(OLD)]
