"""A run keeps the points that it was played with, and an event its submit number."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Json

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("workflow_runs", sa.Column("bounds", Json))
    op.add_column("workflow_events", sa.Column("submit", sa.Integer()))
