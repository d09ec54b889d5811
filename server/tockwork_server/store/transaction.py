"""What an operation sees of the database."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import sqlalchemy as sa

from tockwork_server.store.bulk import Rows, WholeRows
from tockwork_server.store.database import Database, outage, run_sql

T = TypeVar("T")
Row = sa.Row[*tuple[Any, ...]]
Params = Mapping[str, Any] | Rows | None


class Redo(BaseException):
    """Has the writer undo the transaction and run it again exclusively. No operation catches it.

    If its cause is an outage, or it comes from that second run, the whole group fails with the cause.
    """

    def __init__(self, *, careful: bool) -> None:
        self.careful = careful


class Reader:
    """One consistent view of the database, at the time `now`."""

    def __init__(self, database: Database, connection: sa.Connection, now: float) -> None:
        self._database = database
        self.connection = connection
        self.now = now

    def all(self, statement: sa.Executable, params: Params = None) -> Sequence[Row]:
        return self._execute(statement, params).all()

    def stream(self, query: sa.Select[*tuple[Any, ...]], at_once: int) -> sa.Result[Any]:
        """Rows that are fetched a few at a time, as they are asked for. Close it with `with`."""
        return self._execute(query.execution_options(yield_per=at_once), None)

    def first(self, statement: sa.Executable, params: Params = None) -> Row | None:
        """Every row is read, so a query that could give many needs a LIMIT."""
        rows = self.all(statement, params)
        return rows[0] if rows else None

    def one(self, statement: sa.Executable, params: Params = None) -> Row:
        [row] = self.all(statement, params)
        return row

    def scalar(self, statement: sa.Executable, params: Params = None) -> Any:
        rows = self.all(statement, params)
        return rows[0][0] if rows else None

    def scalars(self, statement: sa.Executable, params: Params = None) -> Sequence[Any]:
        return [row[0] for row in self.all(statement, params)]

    def last_ids(self, tables: Sequence[sa.Table]) -> dict[str, int]:
        return self._database.last_ids(self.connection, tables)

    def _execute(self, statement: sa.Executable, params: Params) -> sa.CursorResult[Any]:
        return self.connection.execute(statement, params)


class Tx(Reader):
    """A write transaction. No other overlaps it, unless all its operations are `concurrent`.

    An operation may be undone and run again, so it changes nothing outside the database except
    through `after_commit`.
    """

    def __init__(
        self,
        database: Database,
        connection: sa.Connection,
        now: float,
        *,
        exclusive: bool = True,
        careful: bool = True,
    ) -> None:
        super().__init__(database, connection, now)
        self.is_exclusive = exclusive
        self.is_careful = careful  # false on a first try, which spares the savepoints
        self.writes = 0
        self.appended: list[tuple[sa.Table, Rows]] = []
        self.callbacks: list[Callable[[], object]] = []
        self.deferred: list[Callable[[Tx], object]] = []
        self.topics: list[str] = []  # for the other nodes
        self.own_topics: list[str] = []
        self.has_listeners = True  # False spares the NOTIFY, once it is known that no node listens

    def run(self, statement: sa.Executable, params: Params = None) -> int:
        """Run a statement and count the rows changed; or run it for each item of a list."""
        if isinstance(params, Sequence) and not params:
            return 0
        with self._execute(statement, params) as result:
            return result.rowcount

    def insert(self, table: sa.Table, rows: Rows) -> list[int]:
        """Add many rows quickly, and return their ids if the table numbers its rows."""
        self.writes += 1
        return self._database.insert(self.connection, table, rows) if rows else []

    def update(
        self, table: sa.Table, rows: Rows, *, whole: bool = False
    ) -> Sequence[Sequence[Any]]:
        """Change many rows quickly. Each is found by its `old_` keys, of which the first names an
        indexed integer column. Returns the rows that were found: `whole`, or only that column.
        """
        self.writes += 1
        return self._database.update(self.connection, table, rows, whole=whole) if rows else []

    def upsert(self, table: sa.Table, rows: WholeRows) -> None:
        """Write many rows quickly, each in place of any that has its primary key."""
        self.writes += 1
        if rows:
            self._database.upsert(self.connection, table, rows)

    def set_last_id(self, table: sa.Table, id: int) -> None:
        self.writes += 1
        self._database.set_last_id(self.connection, table, id)

    def clear_copy_mark(self, note: sa.Column[int]) -> bool:
        self.writes += 1
        return self._database.clear_copy_mark(self.connection, note)

    def append(self, table: sa.Table, *rows: Mapping[str, Any]) -> None:
        """Insert rows with the commit, so that their ids grow in the order of commits."""
        self.appended.append((table, rows))

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Call this on the event loop once the commit is durable. Callbacks keep their order."""
        self.callbacks.append(callback)

    def defer(self, operation: Callable[["Tx"], object]) -> None:
        """Run an operation once at the end of this transaction, however often it is asked for."""
        if operation not in self.deferred:
            self.deferred.append(operation)

    def signal(self, topic: str, *, here: bool = True) -> None:
        """After the commit, wake those who watch a topic: on other nodes, and on this one."""
        self.topics.append(topic)
        if here:
            self.own_topics.append(topic)

    def signal_each(self, topics: Iterable[str]) -> None:
        self.topics += (listed := list(topics))
        self.own_topics += listed

    def exclude_others(self) -> None:
        """For code that reads and then acts with no lock of its own, in a `concurrent` operation."""
        if not self.is_exclusive:
            raise Redo(careful=False)

    @contextmanager
    def contained(self) -> Iterator[None]:
        """A savepoint for a block that seldom fails. It costs nothing until the block does."""
        if self.is_careful:
            with self.savepoint():
                yield
            return
        try:
            yield
        except Exception as error:
            raise Redo(careful=True) from error

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """If the block raises, undo all that it did and keep the rest of the transaction."""
        run_sql(self.connection, "SAVEPOINT part")
        try:
            with self.effects_undone_on_error():
                yield
                run_sql(self.connection, "RELEASE SAVEPOINT part")
        except Exception as error:
            try:
                run_sql(self.connection, "ROLLBACK TO SAVEPOINT part")
                run_sql(self.connection, "RELEASE SAVEPOINT part")
            except sa.exc.SQLAlchemyError as ended:  # by a full disk or a lost connection
                raise Redo(careful=True) from error if outage(error) else ended
            raise

    def dry_run(self, operation: Callable[["Tx"], T]) -> T:
        """What an operation would return. Nothing of it remains."""
        try:
            with self.savepoint():
                result = operation(self)
                raise _Undo
        except _Undo:
            return result

    @contextmanager
    def effects_undone_on_error(self) -> Iterator[None]:
        effects: list[list[Any]] = [self.appended, self.callbacks, self.deferred]
        effects += self.topics, self.own_topics
        marks = [len(kind) for kind in effects]
        try:
            yield
        except Exception:
            for kind, mark in zip(effects, marks, strict=True):
                del kind[mark:]
            raise

    def _execute(self, statement: sa.Executable, params: Params) -> sa.CursorResult[Any]:
        self.writes += not statement.is_select
        return self.connection.execute(statement, params)


class _Undo(Exception):
    pass
