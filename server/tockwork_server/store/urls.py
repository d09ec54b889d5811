"""Which database a URL names."""

from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from tockwork_server.errors import Invalid
from tockwork_server.store.database import Database
from tockwork_server.store.sqlite import Sqlite


def open_database(text: str | sa.URL) -> Database:
    """It connects at its first use."""
    with suppress(sa.exc.ArgumentError, ValueError):
        url = sa.make_url(text)
        if url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
            from tockwork_server.store.postgres import Postgres  # psycopg is slow to import

            return Postgres(url)
        if url.drivername == "sqlite" and url.database:
            return Sqlite(url)
    raise Invalid("A database URL looks like postgresql://USER@HOST/NAME.", field="database")


def sqlite_url(path: Path) -> sa.URL:
    return sa.URL.create("sqlite", database=str(path))
