"""The counters from which tables take their ids."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from tockwork_server.store.migrate import Tables
from tockwork_server.store.transaction import Reader, Tx

_OF_SQLITE = sa.text("SELECT name, seq FROM sqlite_sequence").columns()
_OF_POSTGRESQL = sa.text(
    "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema()"
).columns()
_SEQUENCES = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


class Counters:
    """Of the tables that promise never to use an id again."""

    def __init__(self, parts: Sequence[Tables], *, is_sqlite: bool) -> None:
        self._is_sqlite = is_sqlite
        self._names = {
            table.name: table.name if is_sqlite else f"{table.name}_{column.name}_seq"
            for part in parts
            for table in part.metadata.sorted_tables
            if (column := table.autoincrement_column) is not None
            and table.dialect_options["sqlite"]["autoincrement"]
        }

    def read(self, db: Reader) -> dict[str, int]:
        """The last id that each has given out, by its table."""
        rows = db.all(_OF_SQLITE if self._is_sqlite else _OF_POSTGRESQL)
        last = {row[0]: row[1] for row in rows}
        return {table: last.get(counter) or 0 for table, counter in self._names.items()}

    def raise_to(self, tx: Tx, used: Mapping[str, int]) -> None:
        for table, last in self.read(tx).items():
            if used.get(table, 0) <= last:
                continue
            if self._is_sqlite:
                tx.run(_SEQUENCES.delete().where(_SEQUENCES.c.name == table))
                tx.run(_SEQUENCES.insert().values(name=table, seq=used[table]))
            else:
                tx.scalar(sa.select(sa.func.setval(self._names[table], used[table])))
