"""A base folder's note that its store is on PostgreSQL, lest it be given another store."""

import sqlalchemy as sa

from tockwork_server.errors import Conflict
from tockwork_server.home import Home, publish
from tockwork_server.store.database import Database
from tockwork_server.tables import nodes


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


def require_own(home: Home, database: Database) -> None:
    """Another store would hide the folder's schedules, and its job ids would overwrite the logs."""
    where, given = noted(home), shown(database.url)
    if where == given or not (where or home.database.exists()) or _knows(database, home):
        return
    if where:
        raise Conflict(
            f"This base folder's store is the database {where}, and {given} does not know the "
            "folder. Use another base folder for it. If it is the same store at a new address, "
            f"write that in {home.store_note}.",
            field="database",
        )
    raise Conflict(
        "This base folder has a SQLite store. Carry it over with 'tockwork move-store', use another "
        f"base folder, or give it up by deleting {home.database}.",
        field="database",
    )


def _knows(database: Database, home: Home) -> bool:
    with database.reading() as connection:
        if not sa.inspect(connection).has_table(nodes.name):
            return False
        return home.marker() in connection.scalars(sa.select(nodes.c.folder)).all()
