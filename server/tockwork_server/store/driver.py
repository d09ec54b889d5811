"""SQL on the driver's own cursor, which fails as it would through SQLAlchemy."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

Convert = Callable[[Any], Any]


class Answer(NamedTuple):
    rows: Sequence[Any]
    changed: int


def run(connection: sa.Connection, sql: str, *params: Any, many: bool = False) -> tuple[Any, Any]:
    """The cursor, and the rows that it gave."""
    driver = connection.connection.dbapi_connection
    assert driver
    dialect = connection.dialect
    try:
        cursor: Any = driver.cursor()
        (cursor.executemany if many else cursor.execute)(sql, *params)
        # psycopg builds its description anew whenever it is asked.
        has_rows = dialect.name == "sqlite" or cursor.rownumber is not None
        return cursor, cursor.fetchall() if has_rows else []
    except dialect.loaded_dbapi.Error as error:
        if is_lost := dialect.is_disconnect(error, driver, None):
            connection.invalidate(error)
        raise sa.exc.DBAPIError.instance(
            sql, None, error, dialect.loaded_dbapi.Error, connection_invalidated=is_lost
        ) from error


def to_driver(kind: sa.types.TypeEngine[Any], dialect: sa.Dialect) -> Convert | None:
    return kind.dialect_impl(dialect).bind_processor(dialect)
