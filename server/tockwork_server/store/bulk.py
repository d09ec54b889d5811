"""Inserting many rows with few statements, in the way that is fastest on each database."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import sqlalchemy as sa

from tockwork_server.store import driver
from tockwork_server.store.driver import Convert

AT_ONCE = 32  # rows in a statement on SQLite, which keeps one prepared for each count


def insert(
    connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]
) -> list[int]:
    """The new ids in the rows' order, if the table numbers its rows. It may hold no bytes."""
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    columns = {name: values for name, values in columns.items() if values.count(None) < len(rows)}
    dialect, names = connection.dialect, tuple(columns)
    head, converters, tail = _parts(table, names, dialect)
    values = [
        [None if value is None else convert(value) for value in column] if convert else column
        for column, convert in zip(columns.values(), converters, strict=True)
    ]
    if dialect.name != "sqlite":
        _, found = driver.run(connection, head + tail, [json.dumps(each) for each in values])
        return sorted(id for (id,) in found)
    flat = list(zip(*values, strict=True))
    for start in range(0, len(flat), AT_ONCE):
        some = flat[start : start + AT_ONCE]
        sql = head + ", ".join([tail] * len(some))
        cursor, _ = driver.run(connection, sql, list(chain.from_iterable(some)))
    if table.autoincrement_column is None:
        return []
    return list(range(cursor.lastrowid - len(rows) + 1, cursor.lastrowid + 1))  # one writer


@lru_cache(maxsize=256)
def _parts(
    table: sa.Table, names: tuple[str, ...], dialect: sa.Dialect
) -> tuple[str, list[Convert | None], str]:
    quote = dialect.identifier_preparer.quote
    kinds = [table.c[name].type for name in names]
    head = f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, names))}) "
    if dialect.name == "sqlite":
        converters = [driver.to_driver(kind, dialect) for kind in kinds]
        return f"{head}VALUES ", converters, f"({', '.join('?' * len(names))})"
    # Each column travels as one JSON list: psycopg is slow with many parameters, and with arrays.
    casts = (f"c{n}::{kind.compile(dialect)}" for n, kind in enumerate(kinds))
    lists = ", ".join(["json_array_elements_text(%s::json)"] * len(names))
    aliases = ", ".join(f"c{n}" for n in range(len(names)))
    tail = f"SELECT {', '.join(casts)} FROM ROWS FROM ({lists}) AS given ({aliases})"
    if (id := table.autoincrement_column) is not None:
        tail += f" RETURNING {quote(id.name)}"
    return head, [json.dumps if isinstance(kind, sa.JSON) else None for kind in kinds], tail
