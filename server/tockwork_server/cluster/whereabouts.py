"""A base folder's note that its store is on PostgreSQL, lest it be given an empty SQLite one."""

import sqlalchemy as sa

from tockwork_server.errors import Conflict
from tockwork_server.home import Home, publish


def noted(home: Home) -> str | None:
    return home.store_note.read_text().strip() if home.store_note.exists() else None


def is_noted(home: Home, url: sa.URL) -> bool:
    return noted(home) == shown(url)


def note(home: Home, url: sa.URL) -> None:
    if not is_noted(home, url):
        publish(home.store_note, shown(url)).close()


def shown(url: sa.URL) -> str:
    """The URL without its password or options."""
    return str(sa.URL.create("postgresql", url.username, None, url.host, url.port, url.database))


def require_sqlite(home: Home) -> None:
    if where := noted(home):
        raise Conflict(
            f"This base folder's store is the database {where}. Name it with --database or "
            f"TOCKWORK_DATABASE. To use SQLite here instead, delete {home.store_note}.",
            field="database",
        )
