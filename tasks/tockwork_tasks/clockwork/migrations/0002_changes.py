"""The record of changes, for clockwork.undo."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Id, Json, Name, Time

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "schedule_changes",
        sa.Column("id", Id, nullable=False),
        sa.Column("name", Name, nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("before", Json),
        sa.Column("time", Time, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("schedule_changes_by_name", "schedule_changes", ["name", "id"])
    op.create_index("schedule_changes_by_time", "schedule_changes", ["time"])
