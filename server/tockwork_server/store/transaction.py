"""What an operation sees of the database."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa

from tockwork_server.store import bulk, driver
from tockwork_server.store.driver import Answer
from tockwork_server.store.statements import Params, execute

T = TypeVar("T")
Row = sa.Row[*tuple[Any, ...]]


class _Series(NamedTuple):
    table: sa.Table
    first_id: int
    unsent: list[Mapping[str, Any]]  # the rows after the first


class Reader:
    """One consistent view of the database, at the time `now`."""

    def __init__(self, connection: sa.Connection, now: float) -> None:
        self.connection = connection
        self.now = now

    def all(self, statement: sa.Executable, params: Params = None) -> Sequence[Row]:
        return self._execute(statement, params).rows

    def first(self, statement: sa.Executable, params: Params = None) -> Row | None:
        """Every row is read, so a query that could give many needs a LIMIT."""
        rows = self._execute(statement, params).rows
        return rows[0] if rows else None

    def one(self, statement: sa.Executable, params: Params = None) -> Row:
        [row] = self.all(statement, params)
        return row

    def scalar(self, statement: sa.Executable, params: Params = None) -> Any:
        rows = self._execute(statement, params).rows
        return rows[0][0] if rows else None

    def scalars(self, statement: sa.Executable, params: Params = None) -> Sequence[Any]:
        return [row[0] for row in self._execute(statement, params).rows]

    def _execute(self, statement: sa.Executable, params: Params) -> Answer:
        return execute(self.connection, statement, params)


class Tx(Reader):
    """The write transaction, which no other writer on any node overlaps.

    An operation may be undone and run again, so it changes nothing outside the database except
    through `after_commit`.
    """

    def __init__(self, connection: sa.Connection, now: float) -> None:
        super().__init__(connection, now)
        self.writes = 0
        self.appended: list[tuple[sa.Table, dict[str, Any]]] = []
        self.callbacks: list[Callable[[], object]] = []
        self.deferred: list[Callable[[Tx], object]] = []
        self.topics: list[tuple[str, bool]] = []
        self.may_be_heard = True  # False spares the NOTIFY, once it is known that no node listens
        self._series: _Series | None = None

    def run(self, statement: sa.Executable, params: Params = None) -> int:
        """Run a statement, once for each item if `params` is a list, and count the rows changed."""
        if isinstance(params, Sequence) and not params:
            return 0
        return self._execute(statement, params).changed

    def insert(self, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> list[int]:
        """Add many rows quickly, and return their ids if the table numbers its rows."""
        self.flush()
        self.writes += 1
        return bulk.insert(self.connection, table, rows) if rows else []

    def insert_one(self, table: sa.Table, row: Mapping[str, Any]) -> int:
        """Add a row and return its id. Rows that follow one another are sent together.

        No other writer can take an id meanwhile, so the first row's tells those of the rest.
        """
        series = self._series
        if series is None or series.table is not table:
            [id] = self.insert(table, [row])
            self._series = _Series(table, id, [])
            return id
        self.writes += 1
        series.unsent.append(row)
        return series.first_id + len(series.unsent)

    def update(self, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> int:
        """Change many rows quickly, and count them. Each is found by `old_id` and other `old_` keys."""
        self.flush()
        self.writes += 1
        return bulk.update(self.connection, table, rows)

    def flush(self) -> None:
        """Send what `insert_one` has held back, as must be done before any other statement."""
        if (series := self._series) and series.unsent:
            self.writes += 1
            last_id = bulk.insert(self.connection, series.table, series.unsent)[-1]
            if last_id != series.first_id + len(series.unsent):
                raise RuntimeError(f"Another program has taken an id of {series.table.name}.")
        self._series = None  # not after an error, which must stop the commit even if it is caught

    def append(self, table: sa.Table, row: dict[str, Any]) -> None:
        """Insert a row just before the commit, together with the others for its table."""
        self.appended.append((table, row))

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Call this on the event loop once the commit is durable. Callbacks keep their order."""
        self.callbacks.append(callback)

    def defer(self, operation: Callable[["Tx"], object]) -> None:
        """Run an operation once at the end of this transaction, however often it is asked for."""
        if operation not in self.deferred:
            self.deferred.append(operation)

    def signal(self, topic: str, *, here: bool = True) -> None:
        """After the commit, wake those who watch a topic: on other nodes, and on this one."""
        self.topics.append((topic, here))

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """If the block raises, undo all that it did and keep the rest of the transaction."""
        self.flush()
        driver.run(self.connection, "SAVEPOINT part")
        try:
            with self.effects_undone_on_error():
                yield
                self.flush()
                driver.run(self.connection, "RELEASE SAVEPOINT part")
        except Exception as error:
            self._series = None
            # A full disk or a lost connection may have ended the whole transaction.
            try:
                driver.run(self.connection, "ROLLBACK TO SAVEPOINT part")
                driver.run(self.connection, "RELEASE SAVEPOINT part")
            except sa.exc.SQLAlchemyError:
                raise error from None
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
        effects: list[list[Any]] = [self.appended, self.callbacks, self.deferred, self.topics]
        marks = [len(kind) for kind in effects]
        try:
            yield
        except Exception:
            for kind, mark in zip(effects, marks, strict=True):
                del kind[mark:]
            raise

    def _execute(self, statement: sa.Executable, params: Params) -> Answer:
        self.flush()
        self.writes += not statement.is_select
        return execute(self.connection, statement, params)


class _Undo(Exception):
    pass
