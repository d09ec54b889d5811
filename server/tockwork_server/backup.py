"""Copying an SQLite store."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tockwork_server.cluster import store_note
from tockwork_server.errors import Conflict, Invalid, Unavailable
from tockwork_server.home import Home, sync
from tockwork_server.store.sqlite import MARK_COPY, files_of


def write(home: Home, target: Path, database: str | None = None) -> None:
    """Copy the store as it stood at one moment. The target appears whole, or not at all."""
    store = _store_of(home, database)
    try:
        _require_replaceable(store, target)
        target = target.resolve()
        with tempfile.TemporaryDirectory(prefix=".tockwork-backup-", dir=target.parent) as folder:
            draft = Path(folder) / "copy"
            copy(store, draft)
            draft.replace(target)
        sync(target.parent)
    except OSError as error:
        raise Invalid(f"{target} cannot be written: {error.strerror}.") from error
    except sqlite3.Error as error:
        raise Unavailable(f"The store could not be copied to {target}: {error}.") from error


def _store_of(home: Home, database: str | None) -> Path:
    if database or store_note.noted(home):
        raise Conflict(
            f"The store of {home.root} is not its SQLite file. Back PostgreSQL up with pg_dump."
        )
    store = home.database.resolve()
    if not store.is_file():
        raise Invalid(f"There is no store at {store}. Check --home.")
    return store


def _require_replaceable(store: Path, target: Path) -> None:
    if target.resolve() in files_of(store) or (target.exists() and target.samefile(store)):
        raise Invalid(f"{target} is the store itself. Name another file.")
    if Path(f"{target.resolve()}-wal").exists():
        raise Invalid(f"{target} is a database in use. Name another file.")
    if not target.exists():
        return
    if not target.is_file():
        raise Invalid(f"{target} is not a file. Name one, such as tockwork-backup.db.")
    with target.open("rb") as file:
        if file.read(16) not in (b"", b"SQLite format 3\0") or _is_a_hubs_file(store, target):
            raise Invalid(f"{target} exists, and is not an earlier backup. Name another file.")


def _is_a_hubs_file(store: Path, target: Path) -> bool:
    """The store of a Hub that is stopped, or an empty file of this one's, such as its lock."""
    path = target.resolve()
    is_store = path.name == Home(path.parent).database.name and Home(path.parent).token.exists()
    return is_store or (path.parent == store.parent and path.stat().st_size == 0)


def copy(store: Path, draft: Path) -> None:
    """Make a checked, private copy, which a Hub knows for one."""
    draft.touch(0o600)
    # Read-only, since a second connection that writes or checkpoints could corrupt the store.
    with (
        closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True)) as source,
        closing(sqlite3.connect(draft, isolation_level=None)) as target,
    ):
        source.backup(target)  # in one step, which is one read transaction
        target.execute("PRAGMA journal_mode=DELETE")
        target.execute(MARK_COPY)
        if target.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it is damaged")
    sync(draft)
