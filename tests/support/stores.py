"""New stores that have their tables already. Migrating would be most of a Hub's first start."""

import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

from tockwork_server.home import Home
from tockwork_server.namespace import tables_of
from tockwork_server.store.migrate import migrate
from tockwork_server.store.urls import open_database, sqlite_url
from tockwork_tasks import installed

BUILT_IN = installed.namespaces()  # before a test installs a plugin


def make_tables(url):
    with closing(open_database(url)) as database:
        migrate(database, tables_of(BUILT_IN))


def furnish(folder):
    """Give a base folder that no Hub has used an SQLite store."""
    home = Home(folder)
    if not (home.database.exists() or home.token.exists()):
        folder.mkdir(parents=True, exist_ok=True)
        home.database.touch(0o600)
        home.database.write_bytes(_sqlite_store())


@cache
def _sqlite_store():
    with tempfile.TemporaryDirectory() as folder:
        make_tables(sqlite_url(path := Path(folder) / "store"))
        return path.read_bytes()
