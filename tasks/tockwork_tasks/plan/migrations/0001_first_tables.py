"""The first tables of plan."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Id, Json, Name, Time

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "plan_documents",
        sa.Column("run", Id, nullable=False),
        sa.Column("document", Json, nullable=False),
        sa.PrimaryKeyConstraint("run"),
    )
    op.create_table(
        "plan_items",
        sa.Column("run", Id, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("result", Json),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("run", "position"),
    )
    op.create_table(
        "plan_runs",
        sa.Column("id", Id, nullable=False),
        sa.Column("name", Name),
        sa.Column("state", Name, nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("atomic", sa.Boolean(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.Column("characters", sa.BigInteger(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("started_by", sa.Text(), nullable=False),
        sa.Column("job", Id),
        sa.Column("ancestors", Json, nullable=False),
        sa.Column("quiet", sa.Boolean(), nullable=False),
        sa.Column("driver", sa.Text(), nullable=False),
        sa.Column("lease", Time, nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("created", Time, nullable=False),
        sa.Column("ended", Time),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_plan_runs_ended", "plan_runs", ["ended"])
    op.create_index("plan_runs_by_name", "plan_runs", ["name", "id"])
    op.create_index("plan_runs_by_state", "plan_runs", ["state", "id"])
    op.create_table(
        "plan_steps",
        sa.Column("run", Id, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text()),
        sa.Column("task", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text()),
        sa.Column("state", sa.Text()),
        sa.Column("error", sa.Text()),
        sa.Column("items_done", sa.Integer(), nullable=False),
        sa.Column("items_total", sa.Integer()),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("begun", Json),
        sa.Column("result", Json),
        sa.PrimaryKeyConstraint("run", "number"),
    )
    op.create_table(
        "plans",
        sa.Column("name", Name, nullable=False),
        sa.Column("description", sa.Text()),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("updated", Time, nullable=False),
        sa.Column("document", Json, nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
