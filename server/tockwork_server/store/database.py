"""Connections and transactions, and all in which SQLite and PostgreSQL differ over them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from tockwork_server.errors import Invalid, Unavailable
from tockwork_server.store import driver

READERS = 4
WRITE_LOCK = int.from_bytes(b"tockwork")

# A connection whose packets vanish must fail within seconds, also while it only waits or listens.
_IMPATIENCE = {
    "connect_timeout": "5",
    "tcp_user_timeout": "5000",
    "keepalives_idle": "2",
    "keepalives_interval": "1",
}

_SQLITE_OUTAGES = {
    sqlite3.SQLITE_FULL: "its disk is full",
    sqlite3.SQLITE_IOERR: "its disk is full or failing",
    sqlite3.SQLITE_CANTOPEN: "its file cannot be opened",
    sqlite3.SQLITE_READONLY: "its file cannot be written",
    sqlite3.SQLITE_BUSY: "another program has locked it",
    sqlite3.SQLITE_CORRUPT: "its file is damaged",
    sqlite3.SQLITE_NOTADB: "its file is not a database",
}


class Database:
    def __init__(self, url: str | sa.URL) -> None:
        self.url = _parse_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self._writer = self._engine(1, writes=True)
        self._readers = self._engine(READERS, writes=False)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        begin = "BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        with _transaction(self._readers, begin) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that no other writer overlaps.

        On PostgreSQL the nodes take turns through one lock, so an operation means the same on both
        databases, nothing deadlocks, and ids grow in the order of the commits.
        """
        lock = f"BEGIN; SELECT pg_advisory_xact_lock({WRITE_LOCK})"
        with _transaction(
            self._writer, "BEGIN IMMEDIATE" if self.is_sqlite else lock
        ) as connection:
            yield connection

    def use_write_ahead_log(self) -> None:
        if self.is_sqlite:
            with self._writer.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")

    def close(self) -> None:
        self._readers.dispose()
        self._writer.dispose()  # last, since the last connection checkpoints

    def _engine(self, size: int, *, writes: bool) -> sa.Engine:
        url = self.url
        if self.is_sqlite and not writes:
            # Only one connection may write or checkpoint: most SQLite releases can corrupt a
            # write-ahead log when two do. A read-only one does neither.
            path = (url.database or "").replace("%", "%25").replace("?", "%3F").replace("#", "%23")
            url = url.set(database=f"file:{path}", query={"mode": "ro", "uri": "true"})
        engine = sa.create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            pool_size=size,
            max_overflow=0,
            pool_reset_on_return=None,
            hide_parameters=True,
            connect_args={"cached_statements": 512} if self.is_sqlite else {},
            execution_options={"preserve_rowcount": True},  # else an INSERT counts -1 on PostgreSQL
        )

        @sa.event.listens_for(engine, "connect")
        def configure(connection: Any, _: object) -> None:
            if self.is_sqlite:
                connection.execute("PRAGMA synchronous=FULL")
                return
            # In a large job table the look for work is overestimated, and compiled at each run.
            connection.execute("SET jit = off")
            if writes:
                # A plan is kept while its table grows, and only a plain index scan marks the entries
                # of jobs that have left the queue, so that the next look skips them.
                connection.execute("SET enable_seqscan = off; SET enable_bitmapscan = off")
                # A node that freezes in a transaction must not keep the others from writing.
                connection.execute("SET idle_in_transaction_session_timeout = '5s'")

        return engine


def sqlite_url(path: Path) -> sa.URL:
    return sa.URL.create("sqlite", database=str(path))


def outage(error: BaseException) -> Unavailable | None:
    """The error for a caller, if the database is at fault and not the statement."""
    if not isinstance(error, sa.exc.DBAPIError):
        return None
    if isinstance(error.orig, sqlite3.Error):
        cause = _SQLITE_OUTAGES.get(getattr(error.orig, "sqlite_errorcode", 0) & 0xFF)
    elif getattr(error.orig, "sqlstate", None) == "53100":
        cause = "its disk is full"
    elif error.connection_invalidated or isinstance(error, sa.exc.OperationalError):
        past_a_limit = (getattr(error.orig, "sqlstate", None) or "").startswith("54")
        cause = None if past_a_limit else "there is no connection to it"
    else:
        cause = None
    if cause is None:
        return None
    return Unavailable(f"The database is unavailable: {cause}. Try again once that is mended.")


@contextmanager
def explaining_outages() -> Iterator[None]:
    """For the owner at the command line, who is also told the driver's own words."""
    try:
        yield
    except sa.exc.DBAPIError as error:
        if unavailable := outage(error):
            raise Unavailable(f"{unavailable} ({error.orig})") from error
        raise


@contextmanager
def _transaction(engine: sa.Engine, begin: str) -> Iterator[sa.Connection]:
    with engine.connect() as connection:
        try:
            connection.begin()  # or SQLAlchemy would skip the rollback, and reconnect in mid-transaction
            driver.run(connection, begin)
        except sa.exc.DBAPIError as error:
            connection.rollback()
            if not error.connection_invalidated:
                raise
            connection.exec_driver_sql(begin)  # the server restarted while the connection was idle
        try:
            yield connection
            # After an error that someone caught, PostgreSQL takes a bare COMMIT for a ROLLBACK.
            is_sqlite = engine.dialect.name == "sqlite"
            driver.run(connection, "COMMIT" if is_sqlite else "SELECT 1; COMMIT")
        except BaseException:
            with suppress(sa.exc.SQLAlchemyError):
                connection.rollback()
            raise


def _parse_url(text: str | sa.URL) -> sa.URL:
    with suppress(sa.exc.ArgumentError, ValueError):
        url = sa.make_url(text)
        if url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
            return url.set(drivername="postgresql+psycopg", query=_IMPATIENCE | dict(url.query))
        if url.drivername == "sqlite" and url.database:
            return url
    raise Invalid("A database URL looks like postgresql://USER@HOST/NAME.", field="database")
