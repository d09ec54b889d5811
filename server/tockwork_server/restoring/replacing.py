"""Putting a backup in the place of a base folder's SQLite store."""

import os
import sqlite3
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from tockwork_server import backup
from tockwork_server.cluster import store_note
from tockwork_server.cluster.standby import FolderInUse
from tockwork_server.errors import Conflict, Invalid, Unavailable
from tockwork_server.home import Home, sync
from tockwork_server.store.migrate import Tables, outdated
from tockwork_server.store.sqlite import files_of
from tockwork_server.store.urls import open_database, sqlite_url
from tockwork_server.tables import TABLES


def restore(home: Home, source: Path, parts: Sequence[Tables], database: str | None) -> Path | None:
    """Gives the folder that keeps the store which was replaced, if there was one."""
    if database or store_note.noted(home):
        raise Conflict(
            f"The store of {home.root} is not its SQLite file. Restore PostgreSQL with pg_restore."
        )
    if not source.is_file():
        raise Invalid(f"There is no file at {source}.")
    store = home.database.resolve()
    if store.exists() and source.samefile(store):
        raise Invalid(f"{source} is the store itself. Name a backup.")
    home.make_private()
    if (lock := home.try_lock()) is None:
        raise FolderInUse(home, "Stop it first.")
    try:
        with lock, tempfile.TemporaryDirectory(prefix=".restore-", dir=store.parent) as folder:
            draft = Path(folder) / "copy"
            backup.copy(source.resolve(), draft)
            _require_usable(source, draft, parts)
            if os.geteuid() == 0:  # as with sudo, for a Hub that has a user of its own
                os.chown(draft, (owner := home.root.stat()).st_uid, owner.st_gid)
            return _swap(draft, store)
    except OSError as error:
        raise Unavailable(f"{source} could not be restored: {error.strerror}.") from error
    except sqlite3.Error as error:
        raise Invalid(f"{source} could not be restored: {error}.") from error


def _require_usable(source: Path, draft: Path, parts: Sequence[Tables]) -> None:
    with closing(open_database(sqlite_url(draft))) as copy, copy.reading() as connection:
        if not sa.inspect(connection).has_table(TABLES.version_table):
            raise Invalid(f"{source} is not a backup of tockwork's.")
        outdated(connection, parts)  # refuses a newer release's


def _swap(draft: Path, store: Path) -> Path | None:
    """The old store's write-ahead log goes with it, since SQLite would apply that to the new one."""
    kept = None
    if old := [path for path in files_of(store) if path.exists()]:
        prefix = time.strftime("before-restore-%Y%m%d-%H%M%S-")
        kept = Path(tempfile.mkdtemp(prefix=prefix, dir=store.parent))
        for path in old:
            path.replace(kept / path.name)
    draft.replace(store)
    sync(store.parent)
    return kept
