"""SQLite: one connection in one process writes, and the base folder's lock says which."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from tockwork_server.errors import Conflict
from tockwork_server.store import bulk
from tockwork_server.store.bulk import Names, Rows, Values, WholeRows
from tockwork_server.store.database import Database, new_engine, run_sql

OLDEST = (3, 35)  # the first with RETURNING
AT_ONCE = 64  # rows in a statement, of which one is kept prepared for each count
MARK_COPY = "PRAGMA user_version = 1"  # run on a backup, for `clear_copy_mark` to find

_COUNTERS = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))
_LAST_IDS = "SELECT name, seq FROM sqlite_sequence"


class Sqlite(Database):
    is_shared = False
    _begin_to_read = "BEGIN"

    def is_exclusive(self, *, wanted: bool) -> bool:
        return True

    def commit(
        self, connection: sa.Connection, last: Mapping[sa.Table, Rows], topics: Collection[str]
    ) -> None:
        for table, rows in last.items():
            self.insert(connection, table, rows)
        _run(connection, "COMMIT")

    def insert(self, connection: sa.Connection, table: sa.Table, rows: Rows) -> list[int]:
        if bulk.has_spans(table, names := bulk.given(rows)):
            last = self.last_ids(connection, [table])[table.name]
            rows = [{**row, "id": (last := last + (row[bulk.SPAN] or 1))} for row in rows]
            names += ("id",)
        ids = list[int]()
        for shape, values in _in_parts(table, bulk.values(table, names, rows)):
            last, _ = _run(connection, _insertion(shape), values)
            ids += range(last - shape.length + 1, last + 1)
        return [] if table.autoincrement_column is None else ids

    def update(
        self, connection: sa.Connection, table: sa.Table, rows: Rows, *, whole: bool
    ) -> Sequence[Sequence[Any]]:
        changed: list[Sequence[Any]] = []
        for shape, values in _in_parts(table, bulk.values(table, tuple(rows[0]), rows)):
            changed += _run(connection, _change(shape, whole=whole), values)[1]
        return [_decoded(table, row) for row in changed] if whole else changed

    def upsert(self, connection: sa.Connection, table: sa.Table, rows: WholeRows) -> None:
        for shape, values in _in_parts(table, bulk.whole_values(table, rows)):
            _run(connection, f"{_insertion(shape)} {bulk.or_replacement(table)}", values)

    def last_ids(self, connection: sa.Connection, tables: Sequence[sa.Table]) -> dict[str, int]:
        last = {row[0]: row[1] for row in _run(connection, _LAST_IDS)[1]}
        return {table.name: last.get(table.name) or 0 for table in tables}

    def set_last_id(self, connection: sa.Connection, table: sa.Table, id: int) -> None:
        connection.execute(_COUNTERS.delete().where(_COUNTERS.c.name == table.name))
        connection.execute(_COUNTERS.insert().values(name=table.name, seq=id))

    def clear_copy_mark(self, connection: sa.Connection, note: sa.Column[int]) -> bool:
        is_copy = bool(connection.exec_driver_sql("PRAGMA user_version").scalar())
        run_sql(connection, "PRAGMA user_version = 0")
        return is_copy

    async def listen(self, hear: Callable[[Collection[str] | None], None]) -> None:
        """No other node writes."""

    def require_fitness(self) -> None:
        if sqlite3.sqlite_version_info < OLDEST:
            raise Conflict(
                f"This Python has SQLite {sqlite3.sqlite_version}, and tockwork needs 3.35 or later. "
                "Install tockwork in a Python that brings its own (conda create -n tockwork -c "
                "conda-forge python pip), or name a PostgreSQL database with --database."
            )

    def finish_setup(self) -> None:
        with self._turn_to_write:
            run_sql(self._write_connection(), "PRAGMA journal_mode=WAL")

    def _engine(self, *, writes: bool) -> sa.Engine:
        url = self.url
        if not writes:
            # Only one connection may write or checkpoint: most SQLite releases can corrupt a
            # write-ahead log when two do. A read-only one does neither.
            path = (url.database or "").replace("%", "%25").replace("?", "%3F").replace("#", "%23")
            url = url.set(database=f"file:{path}", query={"mode": "ro", "uri": "true"})
        set_up = "PRAGMA synchronous=FULL"
        engine = new_engine(url, writes=writes, set_up=set_up, cached_statements=512)
        # On macOS a plain fsync leaves a commit in the drive's cache. Elsewhere this does nothing.
        sa.event.listen(engine, "connect", lambda made, _: made.execute("PRAGMA fullfsync=ON"))
        return engine

    def _begin_to_write(self, *, exclusive: bool) -> str:
        return "BEGIN IMMEDIATE"


def files_of(database: Path) -> list[Path]:
    """Its own file, and those that SQLite may keep beside it."""
    return [Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm", "-journal")]


def _run(
    connection: sa.Connection, sql: str, values: Sequence[Any] = ()
) -> tuple[int, list[Sequence[Any]]]:
    """The last row id and the rows. SQLAlchemy would take longer over them than SQLite does."""
    try:
        cursor = connection.connection.cursor()
        cursor.execute(sql, values)
        return cursor.lastrowid, list(cursor.fetchall())
    except sqlite3.Error as error:
        raise sa.exc.DBAPIError.instance(sql, None, error, sqlite3.Error) from error


class _Shape(NamedTuple):
    """What the text of a statement depends on."""

    table: sa.Table
    shared: Names
    own: Names
    length: int

    @property
    def cells(self) -> list[str]:
        return ["?"] * len(self.shared) + [f"given.column{n + 1}" for n in range(len(self.own))]

    @property
    def source(self) -> str:
        row = f"({', '.join('?' * len(self.own))})"
        return f"(VALUES {', '.join([row] * self.length)})"


def _in_parts(table: sa.Table, given: Values) -> Iterator[tuple[_Shape, tuple[Any, ...]]]:
    shared, own, values = given
    for start in range(0, len(values), AT_ONCE):
        some = values[start : start + AT_ONCE]
        yield _Shape(table, tuple(shared), own, len(some)), tuple(chain(shared.values(), *some))


@lru_cache(maxsize=512)
def _insertion(shape: _Shape) -> str:
    insertion = bulk.insertion(shape.table, shape.shared + shape.own, shape.cells)
    return f"{insertion} FROM {shape.source} AS given"


@lru_cache(maxsize=512)
def _change(shape: _Shape, *, whole: bool) -> str:
    update = bulk.change(shape.table, shape.shared + shape.own, shape.cells, shape.source)
    return f"{update} {bulk.returning(shape.table, shape.own, whole=whole)}"


def _decoded(table: sa.Table, row: Sequence[Any]) -> list[Any]:
    cells = list(row)
    for place, decode in _decoders(table):
        if cells[place] is not None:
            cells[place] = decode(cells[place])
    return cells


@lru_cache(maxsize=16)
def _decoders(table: sa.Table) -> list[tuple[int, Callable[[Any], Any]]]:
    kinds: dict[type, Callable[[Any], Any]] = {
        sa.JSON: json.loads,
        sa.Boolean: bool,
        sa.Double: float,
    }
    return [
        (place, decode)
        for place, column in enumerate(table.c)
        for kind, decode in kinds.items()
        if isinstance(column.type, kind)
    ]
