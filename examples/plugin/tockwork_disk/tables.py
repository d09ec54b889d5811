"""The readings."""

from pathlib import Path

import sqlalchemy as sa

from tockwork_server.store.columns import Id, Time
from tockwork_server.store.migrate import Tables

metadata = sa.MetaData()
TABLES = Tables("disk", metadata, Path(__file__).parent / "migrations")

readings = sa.Table(
    "disk_readings",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("path", sa.Text, nullable=False),
    sa.Column("free", sa.BigInteger, nullable=False),
    sa.Column("time", Time, nullable=False),
)
