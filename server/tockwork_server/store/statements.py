"""Running statements. One that is built once and used again is also compiled only once.

For each execution SQLAlchemy spends several times what the database does. So from its second use, a
statement goes straight to the driver, with the SQL and the conversions that SQLAlchemy gave it.
"""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from sqlalchemy.sql import visitors

from tockwork_server.store import driver
from tockwork_server.store.driver import Answer, Convert

Values = Mapping[str, Any]
Params = Values | Sequence[Values] | None

LONGEST_LIST = 32  # for IN, where each length has SQL of its own
MOST_FORMS = 200


class _Known:
    """A statement that has run. It has a form for each set of parameters."""

    def __init__(self, fields: list[str]) -> None:
        self.fields = fields
        self.lists: list[str] | None = None
        self.forms: dict[object, _Form | None] = {}


_known: WeakKeyDictionary[sa.Executable, _Known] = WeakKeyDictionary()


def execute(connection: sa.Connection, statement: sa.Executable, params: Params) -> Answer:
    known = _known.get(statement)
    if known and (form := _form(known, connection.dialect, statement, params or {})):
        return form.run(connection, params or {})
    result = connection.execute(statement, params)
    if not known:
        is_query = statement.is_select or _columns(statement)
        _known[statement] = _Known(list(result.keys()) if is_query else [])
    return Answer(result.all() if result.returns_rows else [], result.rowcount)


def _form(
    known: _Known, dialect: sa.Dialect, statement: Any, params: Values | Sequence[Values]
) -> "_Form | None":
    if isinstance(params, list | tuple) and known.fields:
        return None  # only SQLAlchemy gathers the rows of many executions
    first = params if isinstance(params, Mapping) else params[0]
    if known.lists is None:
        binds = (each for each in visitors.iterate(statement) if isinstance(each, sa.BindParameter))
        known.lists = [bind.key for bind in binds if bind.expanding and bind.required]
    lengths = [len(first[name]) for name in known.lists]
    key = dialect.name, *first, *lengths
    if key not in known.forms:
        if max(lengths, default=0) > LONGEST_LIST or len(known.forms) >= MOST_FORMS:
            return None
        compiled = statement.compile(
            dialect=dialect, column_keys=list(first), for_executemany=not known.fields
        )
        is_plain = _is_plain(statement, compiled, known.fields)
        known.forms[key] = _Form(statement, compiled, first, known) if is_plain else None
    return known.forms[key]


def _is_plain(statement: sa.Executable, compiled: Any, fields: list[str]) -> bool:
    """Whether it is free of all that needs SQLAlchemy's work at each execution."""
    if not (statement.is_select or statement.is_dml) or compiled.prefetch:
        return False
    if len(_columns(statement)) not in (0, len(fields)):  # a column is selected twice
        return False
    return not compiled.escaped_bind_names and not any(
        bind.callable or bind.literal_execute or isinstance(bind.type, sa.TupleType)
        for bind in compiled.bind_names
    )


def _columns(statement: Any) -> list[Any]:
    return list(getattr(statement, "exported_columns", ()))


class _Form:
    """It must hold nothing that holds the statement, or that would never be freed."""

    def __init__(self, statement: Any, compiled: Any, params: Values, known: _Known) -> None:
        dialect = compiled.dialect
        state = compiled.construct_expanded_state(params)
        spelled = state.parameter_expansion
        self._sql = state.statement
        self._lists = [(name, spelled[name]) for name in known.lists or ()]
        converters = {
            each: convert
            for bind, name in compiled.bind_names.items()
            if (convert := driver.to_driver(bind.type, dialect))
            for each in spelled.get(name, [name])
        }
        self._converters = list(converters.items())
        given = {each for name in params for each in spelled.get(name, [name])}
        self._constants = {key: it for key, it in state.parameters.items() if key not in given}
        self._order: Convert | None = None
        if dialect.positional:
            names = state.positiontup
            self._order = (
                itemgetter(*names) if len(names) > 1 else lambda it: [it[n] for n in names]
            )
        columns = _columns(statement)
        self._types = [column.type for column in columns]
        keys = [(each,) if isinstance(each, sa.Column) else () for each in columns]
        self._row = sa.result_tuple(known.fields, keys or None)
        self._readers: list[tuple[int, Convert]] | None = None

    def run(self, connection: sa.Connection, params: Values | Sequence[Values]) -> Answer:
        if isinstance(params, list | tuple):
            bound = [self._bind(each) for each in params]
            cursor, _ = driver.run(connection, self._sql, bound, many=True)
            return Answer([], cursor.rowcount)
        cursor, rows = driver.run(connection, self._sql, self._bind(params))
        if rows and self._readers is None:
            self._readers = self._find_readers(connection.dialect, cursor.description)
        return Answer([self._read(row) for row in rows], cursor.rowcount)

    def _bind(self, params: Any) -> Any:
        values = {**self._constants, **params}
        for name, items in self._lists:
            values.update(zip(items, params[name], strict=True))
        for name, convert in self._converters:
            values[name] = convert(values[name])
        return self._order(values) if self._order else values

    def _find_readers(self, dialect: sa.Dialect, description: Any) -> list[tuple[int, Convert]]:
        return [
            (index, convert)
            for index, (kind, column) in enumerate(zip(self._types, description, strict=False))
            if (convert := kind.dialect_impl(dialect).result_processor(dialect, column[1]))
        ]

    def _read(self, row: Any) -> Any:
        if self._readers:
            row = list(row)
            for index, convert in self._readers:
                if row[index] is not None:
                    row[index] = convert(row[index])
        return self._row(tuple(row))
