"""Stores that start quickly. Migrating, and compiling SQL, would be most of a short test."""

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


class _Compiled(dict):
    """SQLAlchemy's keys begin with an engine's own dialect. Here any of that name will do."""

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


_COMPILED = _Compiled()


def share_compiled_statements(database):
    for engine in (database._writer, database._readers):
        engine.update_execution_options(compiled_cache=_COMPILED)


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
