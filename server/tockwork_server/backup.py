"""Copying an SQLite store, and what a Hub does on finding that its store is such a copy."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tockwork_server.cluster import whereabouts
from tockwork_server.cluster.orphans import Orphans
from tockwork_server.errors import Conflict, Invalid, Unavailable
from tockwork_server.home import Home
from tockwork_server.jobs import queries
from tockwork_server.jobs.lifecycle import Jobs
from tockwork_server.jobs.model import Cause, End, Outcome
from tockwork_server.store.transaction import Tx
from tockwork_server.tables import running_at_backup

_MARK_RUNNING = (
    "INSERT OR IGNORE INTO running_at_backup SELECT id FROM jobs WHERE state = 'running'"
)
_LOST = Outcome(
    Cause.LOST,
    error="It was running when the backup was made, and the store was restored from that.",
    hopeless=True,  # it has most likely done its work, so no retry may repeat it
)


def write(home: Home, target: Path, database: str | None = None) -> None:
    """Copy the store as it stood at one moment. The target appears whole, or not at all."""
    store = _store_of(home, database)
    try:
        _require_replaceable(store, target)
        target = target.resolve()
        with tempfile.TemporaryDirectory(prefix=".tockwork-backup-", dir=target.parent) as folder:
            draft = Path(folder) / "copy"
            draft.touch(0o600)
            _copy(store, draft)
            draft.replace(target)
        _sync(target.parent)
    except OSError as error:
        raise Invalid(f"{target} cannot be written: {error.strerror}.") from error
    except sqlite3.Error as error:
        raise Unavailable(f"The store could not be copied to {target}: {error}.") from error


def settle_restored(jobs: Jobs, orphans: Orphans, tx: Tx) -> None:
    """End as lost the jobs that were running in a copy, before anything would resume or retry them."""
    ids = tx.scalars(running_at_backup.delete().returning(running_at_backup.c.job))
    # The work that a task has started is in the copy too, and its job only follows it.
    cut_off = [j for j in queries.find_all(tx, ids) if not orphans.is_task(j) or j.handle is None]
    jobs.finish(tx, [End(job, _LOST) for job in cut_off])


def _store_of(home: Home, database: str | None) -> Path:
    if database or whereabouts.noted(home):
        raise Conflict(
            f"The store of {home.root} is not its SQLite file. Back PostgreSQL up with pg_dump."
        )
    store = home.database.resolve()
    if not store.is_file():
        raise Invalid(f"There is no store at {store}. Check --home.")
    return store


def _require_replaceable(store: Path, target: Path) -> None:
    own = [Path(f"{store}{suffix}") for suffix in ("", "-wal", "-shm", "-journal")]
    if target.resolve() in own or (target.exists() and target.samefile(store)):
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


def _copy(store: Path, draft: Path) -> None:
    # Read-only, since a second connection that writes or checkpoints could corrupt the store.
    with (
        closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True)) as source,
        closing(sqlite3.connect(draft, isolation_level=None)) as copy,
    ):
        source.backup(copy)  # in one step, which is one read transaction
        copy.execute("PRAGMA journal_mode=DELETE")
        copy.execute(_MARK_RUNNING)
        if copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it is damaged")
    _sync(draft)


def _sync(path: Path) -> None:
    fd = os.open(path, os.O_RDONLY)
    try:
        os.fsync(fd)
    finally:
        os.close(fd)
