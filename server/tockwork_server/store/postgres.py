"""PostgreSQL: several nodes write side by side.

Every write transaction takes one advisory lock. A concurrent one shares it, and locks the rows that
it acts on. An exclusive one has it alone, and so needs no other lock and cannot deadlock.
"""

import asyncio
import json
import logging
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.sql import quote
from sqlalchemy.dialects import postgresql

from tockwork_server.errors import Invalid
from tockwork_server.store import bulk
from tockwork_server.store.bulk import Names, Rows, Values, WholeRows
from tockwork_server.store.database import Database, new_engine, run_sql

log = logging.getLogger(__name__)

WRITE_LOCK = int.from_bytes(b"tockwork")
COMMIT_LOCK = WRITE_LOCK + 1
CHANNEL = "tockwork"
PAYLOAD_BYTES = 7000  # NOTIFY takes fewer than 8,000
ONE_SEND = 8000  # bytes; libpq sends what it has once that is 8 KiB

# A connection whose packets vanish must fail within seconds, also while it only waits or listens.
_IMPATIENCE = {
    "connect_timeout": "5",
    "tcp_user_timeout": "5000",
    "keepalives_idle": "2",
    "keepalives_interval": "1",
}
_PRIMARY = {"target_session_attrs": "primary"}  # of several hosts
_READ_ONLY = "25006"
_ROWS = "jsonb_array_elements(%(rows)s::jsonb)"
_DIALECT = postgresql.dialect()  # type: ignore[no-untyped-call]
_SERVER_PID = sa.select(sa.func.pg_backend_pid())
_COUNTERS = sa.text(
    "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema()"
)
_OID = sa.text("SELECT CAST(:table AS regclass)::oid::bigint")
# In a large job table the look for work is overestimated, and would be compiled at each run.
_FOR_READERS = "SET jit = off"
# A plan is kept while its table grows, and only a plain index scan marks the entries of jobs that
# have left the queue, so that the next look skips them. A node that freezes in a transaction must
# not keep the others from writing, whether it has stopped asking, stopped reading an answer, or
# vanished from the network.
_FOR_WRITERS = f"""{_FOR_READERS}; SET enable_seqscan = off; SET enable_bitmapscan = off;
    SET idle_in_transaction_session_timeout = '5s'; SET tcp_user_timeout = '5s';
    SET tcp_keepalives_idle = 2; SET tcp_keepalives_interval = 1"""

# Over a Unix socket, no timeout cuts off a writer that freezes while it is sent a long answer. Another
# node can, if it has the same database role, or pg_read_all_stats and pg_signal_backend.
_CUT_FROZEN_WRITERS = f"""
    SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND datname = current_database()
    AND (classid::bigint << 32 | objid::bigint) = {WRITE_LOCK}
    AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite')
    AND query_start < clock_timestamp() - interval '4 seconds'"""


class Postgres(Database):
    is_shared = True
    _begin_to_read = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

    def __init__(self, url: sa.URL) -> None:
        query = _IMPATIENCE | _PRIMARY | dict(url.query) | {"client_encoding": "UTF8"}
        super().__init__(url.set(drivername="postgresql+psycopg", query=query))
        self._sender = uuid.uuid4().hex

    def is_exclusive(self, *, wanted: bool) -> bool:
        return wanted

    def commit(
        self, connection: sa.Connection, last: Mapping[sa.Table, Rows], topics: Collection[str]
    ) -> None:
        """It is all one message, so no node can freeze while it holds the lock that orders ids."""
        # The first statement also fails after a caught error, where a bare COMMIT would roll back.
        steps = [f"SELECT pg_advisory_xact_lock({COMMIT_LOCK})" if last else "SELECT 1"]
        for table, rows in last.items():
            shape, params = _as_parameters(table, bulk.values(table, bulk.given(rows), rows))
            steps.append(_insertion(*shape) % {name: quote(text) for name, text in params.items()})
        steps += (f"NOTIFY {CHANNEL}, {quote(payload)}" for payload in self._payloads(topics))
        run_sql(connection, "; ".join([*steps, "COMMIT"]))

    def insert(self, connection: sa.Connection, table: sa.Table, rows: Rows) -> list[int]:
        shape, params = _as_parameters(table, bulk.values(table, bulk.given(rows), rows))
        if (id := table.autoincrement_column) is None:
            connection.exec_driver_sql(_insertion(*shape), params)
            return []
        sql = f'{_insertion(*shape)} RETURNING "{id.name}"'
        return sorted(connection.exec_driver_sql(sql, params).scalars().all())

    def update(
        self, connection: sa.Connection, table: sa.Table, rows: Rows, *, whole: bool
    ) -> Sequence[Sequence[Any]]:
        shape, params = _as_parameters(table, bulk.values(table, names := tuple(rows[0]), rows))
        params["keys"] = f"{{{','.join(map(str, map(itemgetter(bulk.key_of(names)), rows)))}}}"
        return connection.exec_driver_sql(_change(*shape, whole=whole), params).all()

    def upsert(self, connection: sa.Connection, table: sa.Table, rows: WholeRows) -> None:
        shape, params = _as_parameters(table, bulk.whole_values(table, rows))
        connection.exec_driver_sql(f"{_insertion(*shape)} {bulk.or_replacement(table)}", params)

    def last_ids(self, connection: sa.Connection, tables: Sequence[sa.Table]) -> dict[str, int]:
        last = {row[0]: row[1] for row in connection.execute(_COUNTERS)}
        return {table.name: last.get(_counter_of(table)) or 0 for table in tables}

    def set_last_id(self, connection: sa.Connection, table: sa.Table, id: int) -> None:
        counter = sa.func.pg_get_serial_sequence(table.name, _id_of(table))
        connection.scalar(sa.select(sa.func.setval(counter, id)))

    def clear_copy_mark(self, connection: sa.Connection, note: sa.Column[int]) -> bool:
        """pg_restore makes each table anew, with another oid."""
        oid = connection.scalar(_OID, {"table": note.table.name})
        before = connection.scalar(sa.select(note))
        connection.execute(note.table.update().values({note: oid}))
        return before not in (None, oid)

    async def listen(self, hear: Callable[[Collection[str] | None], None]) -> None:
        while True:
            try:
                async with await psycopg.AsyncConnection.connect(**self._login()) as listener:
                    await listener.execute(f"LISTEN {CHANNEL}")
                    hear(None)
                    async for notice in listener.notifies():
                        sender, *topics = notice.payload.split("\n")
                        if sender != self._sender:
                            hear(topics)
            except psycopg.Error as error:
                log.warning("Not listening to the other nodes: %s", error)
                await asyncio.sleep(0.5)

    def require_fitness(self) -> None:
        # With both open, a pooler that shares its server connections shows by their process ids.
        first = self._write_connection()
        with self._readers.connect() as second:
            pids = [each.scalar(_SERVER_PID) for each in (first, second, first, first, second)]
            encoding = first.exec_driver_sql("SHOW server_encoding").scalar()
        if not pids[0] == pids[2] == pids[3] != pids[1] == pids[4]:
            raise Invalid(
                "The database is behind a pooler in transaction mode, such as PgBouncer, which "
                "carries neither LISTEN nor a session's settings. Connect to PostgreSQL directly, "
                "or set pool_mode = session.",
                field="database",
            )
        if encoding != "UTF8":
            raise Invalid(
                f"The database's encoding is {encoding}, which cannot hold all text. Use one that "
                "is made with 'createdb --encoding=UTF8 --template=template0'.",
                field="database",
            )

    def allow_pauses(self, connection: sa.Connection) -> None:
        run_sql(connection, "SET LOCAL idle_in_transaction_session_timeout = '60s'")

    def cut_frozen_writers(self, connection: sa.Connection) -> None:
        run_sql(connection, _CUT_FROZEN_WRITERS)

    def _engine(self, *, writes: bool) -> sa.Engine:
        engine = new_engine(
            self.url, writes=writes, set_up=_FOR_WRITERS if writes else _FOR_READERS
        )
        if writes:
            sa.event.listen(engine, "handle_error", _leave_if_read_only)
            sa.event.listen(engine, "do_executemany", _send_as_one_message)
            sa.event.listen(engine, "do_execute", _send_whole_if_long)
        return engine

    def _login(self) -> dict[str, Any]:
        _, options = self._writer.dialect.create_connect_args(self.url)
        return {**options, "autocommit": True}

    def _begin_to_write(self, *, exclusive: bool) -> str:
        lock = "pg_advisory_xact_lock" if exclusive else "pg_advisory_xact_lock_shared"
        return f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT {lock}({WRITE_LOCK})"

    def _payloads(self, topics: Collection[str]) -> Iterator[str]:
        lines, size = [self._sender], 0
        for topic in topics:
            if size > PAYLOAD_BYTES:
                yield "\n".join(lines)
                lines, size = [self._sender], 0
            lines.append(topic)
            size += len(topic.encode()) + 1
        if topics:
            yield "\n".join(lines)


def _id_of(table: sa.Table) -> str:
    assert table.autoincrement_column is not None
    return table.autoincrement_column.name


def _counter_of(table: sa.Table) -> str:
    return f"{table.name}_{_id_of(table)}_seq"


def _send_as_one_message(cursor: Any, statement: str, each: list[Any], _: object) -> bool:
    """No timeout of the server's runs between the messages of a pipeline, or of one statement."""
    with psycopg.ClientCursor(cursor.connection) as binder:
        text = ";".join(binder.mogrify(statement, params) for params in each)
    cursor.execute(text, prepare=False)
    return True


def _send_whole_if_long(cursor: Any, statement: str, params: Mapping[str, Any], _: object) -> bool:
    """A short one keeps its prepared plan, since all its messages leave in one system call."""
    values = (getattr(it, "obj", it) for it in params.values())  # JSON and bytes come wrapped
    is_long = len(statement) + 2 * sum(map(len, map(ascii, values))) > ONE_SEND  # JSON adds escapes
    is_plain = not isinstance(cursor, psycopg.ServerCursor)
    return is_long and is_plain and _send_as_one_message(cursor, statement, [params], _)


def _leave_if_read_only(context: sa.engine.ExceptionContext) -> None:
    """A session that began in a failover may stay read-only, and a new one may find the primary."""
    if getattr(context.original_exception, "sqlstate", None) == _READ_ONLY:
        context.is_disconnect = True


def _as_parameters(
    table: sa.Table, given: Values
) -> tuple[tuple[sa.Table, Names, Names], dict[str, Any]]:
    """The rows travel as text: psycopg is slow with many parameters, and with arrays."""
    shared, own, values = given
    params = {"shared": json.dumps(list(shared.values())), "rows": json.dumps(values)}
    return (table, tuple(shared), own), params


@lru_cache(maxsize=256)
def _insertion(table: sa.Table, shared: Names, own: Names) -> str:
    names, cells = shared + own, _cells(table, shared, own)
    if bulk.has_spans(table, names):
        # The commit's lock, or an exclusive write, keeps other nodes off the counter meanwhile.
        counter = f"'{_counter_of(table)}'"
        span = f"coalesce({cells[names.index(bulk.SPAN)]}, 1)"
        names += (_id_of(table),)
        cells.append(f"setval({counter}, nextval({counter}) + {span} - 1)")
    return f"{bulk.insertion(table, names, cells)} FROM {_ROWS} AS given"


@lru_cache(maxsize=256)
def _change(table: sa.Table, shared: Names, own: Names, *, whole: bool) -> str:
    """With the keys apart from the rows, no plan made while the table was small reads all of it."""
    key = bulk.column(table, bulk.key_of(own)).name
    sql = bulk.change(table, shared + own, _cells(table, shared, own), _ROWS)
    return f'{sql} AND "{key}" = ANY(%(keys)s::bigint[]) {bulk.returning(table, own, whole=whole)}'


def _cells(table: sa.Table, shared: Names, own: Names) -> list[str]:
    def cell(source: str, place: int, name: str) -> str:
        kind = bulk.column(table, name).type
        if isinstance(kind, sa.Integer):  # JSON Schema takes 2.0 for one, and so does this cast
            return f"nullif({source} -> {place}, 'null')::bigint"
        return f"({source} ->> {place})::{kind.compile(_DIALECT)}"

    # As a subquery, a shared value is worked out once.
    once = [f"(SELECT {cell('%(shared)s::jsonb', *each)})" for each in enumerate(shared)]
    return once + [cell("given", *each) for each in enumerate(own)]
