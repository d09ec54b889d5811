"""What the store asks of a database. `sqlite.py` and `postgres.py` each answer in their own way."""

import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa

from tockwork_server.errors import Unavailable
from tockwork_server.store.bulk import Rows, WholeRows

READERS = 4

_SQLITE_OUTAGES = {
    sqlite3.SQLITE_FULL: "its disk is full",
    sqlite3.SQLITE_IOERR: "its disk is full or failing",
    sqlite3.SQLITE_CANTOPEN: "its file cannot be opened",
    sqlite3.SQLITE_READONLY: "its file cannot be written",
    sqlite3.SQLITE_BUSY: "another program has locked it",
    sqlite3.SQLITE_CORRUPT: "its file is damaged",
    sqlite3.SQLITE_NOTADB: "its file is not a database",
}


class Database(ABC):
    is_shared: bool  # by nodes that have base folders of their own
    _begin_to_read: str

    def __init__(self, url: sa.URL) -> None:
        self.url = url
        self._writer = self._engine(writes=True)
        self._readers = self._engine(writes=False)
        self._turn_to_write = threading.Lock()
        self._kept: sa.Connection | None = None

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self._readers.connect() as connection, _transaction(connection, self._begin_to_read):
            yield connection
            run_sql(connection, "COMMIT")

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that no other writer overlaps."""
        with self.begun(exclusive=True) as connection:
            yield connection
            self.commit(connection, {}, ())

    @contextmanager
    def begun(self, *, exclusive: bool) -> Iterator[sa.Connection]:
        """A write transaction, which the block must `commit`."""
        begin = self._begin_to_write(exclusive=exclusive)
        with self._turn_to_write, _transaction(connection := self._write_connection(), begin):
            yield connection

    def close(self) -> None:
        self._readers.dispose()
        if kept := self._kept:  # last, since on SQLite the last connection checkpoints
            self._kept = None
            kept.close()
        self._writer.dispose()

    def _write_connection(self) -> sa.Connection:
        """It is kept, since a turn through the pool costs as much as a statement."""
        self._kept = self._kept or self._writer.connect()
        return self._kept

    @abstractmethod
    def is_exclusive(self, *, wanted: bool) -> bool:
        """Whether a transaction excludes all other writers, which it may do unasked."""

    @abstractmethod
    def commit(
        self, connection: sa.Connection, last: Mapping[sa.Table, Rows], topics: Collection[str]
    ) -> None:
        """Insert the `last` rows, with ids in the order of commits, and tell other nodes the topics."""

    @abstractmethod
    def insert(self, connection: sa.Connection, table: sa.Table, rows: Rows) -> list[int]:
        """The new ids in the rows' order, if the table numbers its rows. It may hold no bytes."""

    @abstractmethod
    def update(
        self, connection: sa.Connection, table: sa.Table, rows: Rows, *, whole: bool
    ) -> Sequence[Sequence[Any]]:
        """Of each row that was changed, its key or else the `whole`: see `Tx.update`."""

    @abstractmethod
    def upsert(self, connection: sa.Connection, table: sa.Table, rows: WholeRows) -> None: ...

    @abstractmethod
    def last_ids(self, connection: sa.Connection, tables: Sequence[sa.Table]) -> dict[str, int]:
        """By table, the last id that its counter has given out, or 0."""

    @abstractmethod
    def set_last_id(self, connection: sa.Connection, table: sa.Table, id: int) -> None: ...

    @abstractmethod
    def clear_copy_mark(self, connection: sa.Connection, note: sa.Column[int]) -> bool:
        """Whether the database shows that it is a copy, which from now on it does not.

        `note` is a column of a table with one row, which it may use to recognise itself.
        """

    @abstractmethod
    async def listen(self, hear: Callable[[Collection[str] | None], None]) -> None:
        """Pass on the topics of other nodes' commits, or None when some may have been missed."""

    @abstractmethod
    def require_fitness(self) -> None:
        """Refuse, with the cause, a database on which the Hub would fail later."""

    def allow_pauses(self, connection: sa.Connection) -> None:  # noqa: B027
        """Let this transaction be idle for longer than it takes to be judged frozen."""

    def cut_frozen_writers(self, connection: sa.Connection) -> None:  # noqa: B027
        """End the transactions of other nodes that have stopped in the middle of a statement."""

    def finish_setup(self) -> None:  # noqa: B027
        """Called once the tables are known to be this release's."""

    @abstractmethod
    def _engine(self, *, writes: bool) -> sa.Engine: ...

    @abstractmethod
    def _begin_to_write(self, *, exclusive: bool) -> str: ...


def new_engine(url: sa.URL, *, writes: bool, set_up: str, **connect_args: Any) -> sa.Engine:
    """Transactions are begun and committed in SQL, so the driver is left to commit nothing."""
    engine = sa.create_engine(
        url,
        isolation_level="AUTOCOMMIT",
        pool_size=1 if writes else READERS,
        max_overflow=0,
        pool_reset_on_return=None,
        hide_parameters=True,
        connect_args=connect_args,
        execution_options={"preserve_rowcount": True},  # else an INSERT counts -1 on PostgreSQL
    )
    sa.event.listen(engine, "connect", lambda connection, _: connection.execute(set_up))
    return engine


def run_sql(connection: sa.Connection, sql: str) -> None:
    connection.exec_driver_sql(sql, execution_options={"no_parameters": True}).close()


def outage(error: BaseException) -> Unavailable | None:
    """The error for a caller, if the database is at fault and not the statement."""
    if not isinstance(error, sa.exc.DBAPIError):
        return None
    if isinstance(error.orig, sqlite3.Error):
        cause = _SQLITE_OUTAGES.get(getattr(error.orig, "sqlite_errorcode", 0) & 0xFF)
    elif (code := getattr(error.orig, "sqlstate", None) or "") == "53100":
        cause = "its disk is full"
    elif code == "25006" and error.connection_invalidated:
        cause = "it is read-only"
    elif error.connection_invalidated or isinstance(error, sa.exc.OperationalError):
        is_the_statements = code.startswith(("40", "54"))  # a deadlock, or past a limit
        cause = None if is_the_statements else "there is no connection to it"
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
def _transaction(connection: sa.Connection, begin: str) -> Iterator[None]:
    try:
        try:
            run_sql(connection, begin)
        except sa.exc.DBAPIError as error:
            if not error.connection_invalidated:
                raise
            connection.rollback()
            run_sql(connection, begin)  # the server restarted while the connection was idle
        yield
    except BaseException:
        with suppress(sa.exc.SQLAlchemyError):
            connection.rollback()
        raise
