"""Column types that behave alike on SQLite and PostgreSQL."""

import sqlalchemy as sa

# SQLite numbers rows by itself only in a column that is declared INTEGER.
Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Time: sa.Double[float] = sa.Double()  # seconds since the epoch
Json = sa.JSON(none_as_null=True)
Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")  # sorts by code point


def storable(text: str) -> str:
    """Text from a job or a library, less the NULs and lone surrogates that a database refuses."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")
