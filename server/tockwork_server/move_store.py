"""Carrying a base folder's SQLite store over to PostgreSQL, whole or not at all."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from tockwork_server.cluster import store_note
from tockwork_server.cluster.standby import FolderInUse
from tockwork_server.errors import Conflict, Invalid, NotFound
from tockwork_server.home import Home
from tockwork_server.jobs import log_copies, logs
from tockwork_server.namespace import Namespace, tables_of
from tockwork_server.store.database import explaining_outages
from tockwork_server.store.migrate import Tables, outdated, upgrade
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.store.urls import open_database, sqlite_url
from tockwork_server.tables import jobs, nodes

BATCH = 1000


def move_store(root: Path, url: str, namespaces: Sequence[Namespace]) -> dict[str, int]:
    """Copy every table, and return how many rows each has. The source is only read."""
    home, parts = Home(root), tables_of(namespaces)
    with (
        closing(open_database(url)) as target,
        closing(open_database(sqlite_url(home.database))) as source,
    ):
        if not target.is_shared:
            raise Invalid("The store can only be moved to PostgreSQL.", field="database")
        if not home.database.exists():
            raise NotFound(f"The base folder {root} has no SQLite store to move.")
        lock = home.try_lock()
        if lock is None:
            raise FolderInUse(home, "Stop it first.")
        with lock, explaining_outages():
            target.require_fitness()
            if where := store_note.noted(home):
                raise Conflict(
                    f"This base folder's store is the database {where} already. "
                    f"To move its old SQLite store all the same, delete {home.store_note}."
                )
            with source.reading() as old, target.writing() as new:
                target.allow_pauses(new)
                _require_known(old, parts)
                _require_empty(new)
                counts = _copy(home, Reader(source, old, 0), Tx(target, new, 0), parts)
            store_note.note(home, target.url)
    return counts


def _require_known(old: sa.Connection, parts: Sequence[Tables]) -> None:
    if outdated(old, parts):
        raise Conflict("The store's tables are out of date. Start and stop 'tockwork serve' once.")
    known = {name for part in parts for name in (part.version_table, *part.metadata.tables)}
    if unknown := sorted(set(sa.inspect(old).get_table_names()) - known):
        raise Conflict(
            f"No installed namespace has the store's tables {', '.join(unknown)}. "
            "Install their plugin, or drop them."
        )


def _require_empty(new: sa.Connection) -> None:
    if present := sorted(sa.inspect(new).get_table_names()):
        raise Conflict(
            f"That database is not empty: it has {len(present)} table(s), such as {present[0]}. "
            "Create a new one, and start no node on it before the move.",
            field="database",
        )


def _copy(home: Home, old: Reader, new: Tx, parts: Sequence[Tables]) -> dict[str, int]:
    upgrade(new.connection, parts)
    tables = [table for part in parts for table in part.metadata.sorted_tables]
    counts = {table.name: _copy_table(old.connection, new.connection, table) for table in tables}
    given = old.last_ids(tables)  # also to rows since deleted, whose ids must not come round again
    for table in tables:
        id = table.autoincrement_column
        if id is not None and (last := given[table.name] or old.scalar(sa.select(sa.func.max(id)))):
            new.set_last_id(table, last)
    new.run(nodes.update().values(state="down"))
    for job in old.connection.execute(sa.select(jobs.c.id, jobs.c.attempt)):
        for attempt in range(1, job.attempt + 1):
            if log_copies.has_grown(path := logs.path_of(home, job.id, attempt), 0):
                log_copies.update_for(path, 0).store(new, job.id, attempt)
    return counts


def _copy_table(old: sa.Connection, new: sa.Connection, table: sa.Table) -> int:
    new.execute(table.delete())  # what a migration put there is in the source too
    count = 0
    for rows in old.execute(sa.select(table)).mappings().partitions(BATCH):
        new.execute(table.insert(), [dict(row) for row in rows])
        count += len(rows)
    return count
