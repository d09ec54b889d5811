"""Column types that behave alike on SQLite and PostgreSQL."""

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles

# SQLite numbers rows by itself only in a column that is declared INTEGER.
Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Time: sa.Double[float] = sa.Double()  # seconds since the epoch
Json = sa.JSON(none_as_null=True)
Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")  # sorts by code point


@compiles(sa.JSON, "sqlite")
def _json_as_text(*_: object, **__: object) -> str:
    """In a column declared JSON, SQLite would turn 1.0 into 1 and round a long integer."""
    return "TEXT"


def storable(text: str) -> str:
    """Text from a job or a library, less the NULs and lone surrogates that a database refuses."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")
