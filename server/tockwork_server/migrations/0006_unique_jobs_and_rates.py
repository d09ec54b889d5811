"""Unique jobs, queues' rates, and the arguments with which an idempotency key was first used."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Name, Time

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("unique_key", Name))
    unfinished = sa.text("unique_key IS NOT NULL AND state IN ('queued', 'running')")
    op.create_index(
        "jobs_unique",
        "jobs",
        ["unique_key", "command"],
        unique=True,
        sqlite_where=unfinished,
        postgresql_where=unfinished,
    )
    op.add_column("queues", sa.Column("rate", sa.Double, nullable=False, server_default="0"))
    op.add_column("queues", sa.Column("next_start", Time))
    op.add_column("first_results", sa.Column("digest", sa.Text))
