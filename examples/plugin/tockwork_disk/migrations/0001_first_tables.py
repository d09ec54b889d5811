"""The first tables of disk."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Id, Time

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "disk_readings",
        sa.Column("id", Id, primary_key=True),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("free", sa.BigInteger(), nullable=False),
        sa.Column("time", Time, nullable=False),
    )
