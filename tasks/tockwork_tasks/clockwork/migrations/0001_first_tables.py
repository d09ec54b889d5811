"""The first tables of clockwork."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Id, Json, Name, Time

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("schedule", Id, nullable=False),
        sa.Column("number", Id, nullable=False),
        sa.Column("nominal", Time, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("fired", Time, nullable=False),
        sa.Column("by_rule", sa.Boolean()),
        sa.Column("job", Id),
        sa.Column("ended", Time),
        sa.Column("count", Id, nullable=False),
        sa.Column("through", Time),
        sa.Column("note", sa.Text()),
        sa.Column("spare", sa.Boolean()),
        sa.PrimaryKeyConstraint("schedule", "number"),
    )
    op.create_index("runs_by_job", "runs", ["job"])
    op.create_index("runs_once", "runs", ["schedule", "nominal", "by_rule"], unique=True)
    op.create_index(
        "runs_open",
        "runs",
        ["schedule", "outcome", "number"],
        sqlite_where=sa.text("ended IS NULL"),
        postgresql_where=sa.text("ended IS NULL"),
    )
    op.create_index(
        "runs_spare",
        "runs",
        ["ended"],
        sqlite_where=sa.text("spare IS NOT NULL"),
        postgresql_where=sa.text("spare IS NOT NULL"),
    )
    op.create_table(
        "schedules",
        sa.Column("id", Id, nullable=False),
        sa.Column("name", Name, nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("zone", sa.Text(), nullable=False),
        sa.Column("anchor", Time, nullable=False),
        sa.Column("command", Name, nullable=False),
        sa.Column("options", Json, nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("while_busy", sa.Text(), nullable=False),
        sa.Column("missed", sa.Text(), nullable=False),
        sa.Column("at_most", sa.Integer(), nullable=False),
        sa.Column("jitter", sa.Double(), nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("paused_until", Time),
        sa.Column("next", Time),
        sa.Column("due", Time),
        sa.Column("reached", Time, nullable=False),
        sa.Column("runs", Id, nullable=False),
        sa.Column("last", Id),
        sa.Column("failing", sa.Boolean(), nullable=False),
        sa.Column("fault", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("schedules_by_due", "schedules", ["due"])
    op.create_index("schedules_by_name", "schedules", ["name"], unique=True)
