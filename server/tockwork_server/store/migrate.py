"""Bringing the tables up to date. The server and each namespace have an Alembic history of their own.

A history is a folder of files named `REVISION_what.py`, whose revisions count up from 0001.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from tockwork_server.errors import Conflict
from tockwork_server.store.database import Database, outage

_alembic = threading.Lock()  # Alembic keeps the migration under way in a global


@dataclass(frozen=True)
class Tables:
    name: str
    metadata: sa.MetaData
    migrations: Path

    @property
    def version_table(self) -> str:
        return f"alembic_version_{self.name}"

    def revisions(self) -> list[str]:
        return sorted(path.name.partition("_")[0] for path in self.migrations.glob("[0-9]*.py"))


def migrate(database: Database, parts: Sequence[Tables]) -> None:
    """Upgrade every part in one transaction. A newer release's database is refused untouched."""
    with database.writing() as connection:
        database.allow_pauses(connection)  # importing Alembic takes seconds on a busy machine
        upgrade(connection, parts)
    database.finish_setup()


def upgrade(connection: sa.Connection, parts: Sequence[Tables]) -> None:
    for part in outdated(connection, parts):
        try:
            _upgrade(connection, part)
        except Exception as error:
            if outage(error):  # the database is at fault, and not the migration
                raise
            cause = str(error).partition("\n")[0].rstrip(".")
            raise Conflict(
                f"The tables of {part.name!r} cannot be migrated, so the database is unchanged. "
                f"{type(error).__name__}: {cause}. If they are a plugin's, mend or uninstall it."
            ) from error


def outdated(connection: sa.Connection, parts: Sequence[Tables]) -> list[Tables]:
    present = set(sa.inspect(connection).get_table_names())
    behind = []
    for part in parts:
        stored = None
        if part.version_table in present:
            version = sa.table(part.version_table, sa.column("version_num"))
            stored = connection.scalar(sa.select(version))
        known = part.revisions()
        if stored is not None and stored not in known:
            raise Conflict(
                f"A newer release of tockwork wrote this database (its {part.name} tables are at "
                f"version {stored}; this release knows up to {known[-1]}). Upgrade tockwork."
            )
        if stored != known[-1]:
            behind.append(part)
    return behind


def _upgrade(connection: sa.Connection, part: Tables) -> None:
    # Alembic is slow to import, and most starts have nothing to migrate.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "version_table": part.version_table})
    for option, value in {
        "script_location": str(Path(__file__).parent / "alembic"),
        "version_locations": str(part.migrations),
        "path_separator": "newline",
    }.items():
        config.set_main_option(option, value.replace("%", "%%"))
    with _alembic:
        command.upgrade(config, "head")
