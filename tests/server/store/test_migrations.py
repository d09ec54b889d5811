"""Migrations, for the server and every installed namespace."""

import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from tockwork_server.errors import Conflict
from tockwork_server.store.migrate import migrate
from tockwork_server.store.urls import open_database
from tockwork_server.tables import TABLES
from tockwork_tasks import installed

PARTS = [TABLES, *(each.tables for each in installed.namespaces() if each.tables)]


def shape(database):
    """All that the database says of its tables."""
    with database.writing() as connection:
        inspector = sa.inspect(connection)
        tables = [name for name in inspector.get_table_names() if not name.startswith("alembic")]
        facts = {
            (table, aspect): sorted(map(repr, getattr(inspector, f"get_{aspect}")(table)))
            for table in tables
            for aspect in ("columns", "foreign_keys", "unique_constraints", "check_constraints")
        }
        facts["keys"] = {table: inspector.get_pk_constraint(table) for table in tables}
        indexes = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'"
        if not database.is_shared:
            indexes = """SELECT sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL
                UNION SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'"""
        facts["indexes"] = {
            text for text in connection.scalars(sa.text(indexes)) if "alembic" not in text
        }
        return facts


@pytest.mark.no_tables
def test_migrating_gives_the_tables_that_the_code_describes(request, database, tmp_path):
    other = database and request.getfixturevalue("postgres").new_database()
    with (
        closing(open_database(database or f"sqlite:///{tmp_path}/migrated")) as migrated,
        closing(open_database(other or f"sqlite:///{tmp_path}/described")) as described,
    ):
        migrate(migrated, PARTS)
        migrate(migrated, PARTS)
        with described.writing() as connection:
            for part in PARTS:
                part.metadata.create_all(connection)
        assert shape(migrated) == shape(described)


async def test_a_base_folder_from_a_newer_release_is_refused_untouched(live):
    def contents():
        return {path: path.read_bytes() for path in live.home.rglob("*") if path.is_file()}

    await live.run("shell", {"script": "echo kept"})
    await live.stop()
    with closing(sqlite3.connect(live.home / "tockwork.db")) as connection, connection:
        connection.execute(f"UPDATE {PARTS[-1].version_table} SET version_num = '9999'")
    before = contents()
    with pytest.raises(Conflict, match=r"newer release.*9999.*Upgrade"):
        await live.start()
    assert contents() == before


async def test_a_postgresql_database_from_a_newer_release_is_refused(start_hub, postgres):
    live = await start_hub(database=postgres.new_database())
    newer = sa.text(f"UPDATE {TABLES.version_table} SET version_num = '9999'")
    await live.hub.store.write(lambda tx: tx.run(newer))
    with pytest.raises(Conflict, match="newer release"):
        await live.restart()
