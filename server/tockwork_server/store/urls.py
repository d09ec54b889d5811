"""Which database a URL names."""

import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import sqlalchemy as sa

from tockwork_server.errors import Invalid
from tockwork_server.store.database import Database
from tockwork_server.store.sqlite import Sqlite

# libpq's several hosts, or a socket's folder, which SQLAlchemy takes only as `?host=A,B&port=1,2`.
_OTHER_HOSTS = re.compile(r"(\w[\w+]*://(?:[^@]*@)?)([^@/?]*[,%][^@/?]*)((?:[/?][^@]*)?)")
_HOST = re.compile(r"\[?(.*?)\]?(?::(\d+))?")


def open_database(text: str | sa.URL) -> Database:
    """It connects at its first use."""
    with suppress(sa.exc.ArgumentError, ValueError):
        url = _parse(text) if isinstance(text, str) else text
        if url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
            from tockwork_server.store.postgres import Postgres  # psycopg is slow to import

            return Postgres(url)
        if url.drivername == "sqlite" and url.database:
            return Sqlite(url)
    raise Invalid("A database URL looks like postgresql://USER@HOST/NAME.", field="database")


def _parse(text: str) -> sa.URL:
    before, mark, options = text.partition("?")
    text = before + mark + options.replace("+", "%2B")  # which is no space to libpq
    if (other := _OTHER_HOSTS.fullmatch(text)) is None:
        return sa.make_url(text)
    start, hosts, rest = other.groups()
    found = [match for each in hosts.split(",") if (match := _HOST.fullmatch(each))]
    names = ",".join(unquote(each[1]) for each in found)
    query = {"host": names}
    if any(each[2] for each in found):
        query["port"] = ",".join(each[2] or "5432" for each in found)
    return sa.make_url(start + rest).update_query_dict(query)


def sqlite_url(path: Path) -> sa.URL:
    return sa.URL.create("sqlite", database=str(path))
