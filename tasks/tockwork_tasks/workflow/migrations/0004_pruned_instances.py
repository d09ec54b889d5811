"""How the instances ended that retention has deleted."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Id, Json, Name

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "workflow_pruned",
        sa.Column("id", Id, primary_key=True),
        sa.Column("run", Id, nullable=False),
        sa.Column("name", Name, nullable=False),
        sa.Column("first", sa.BigInteger(), nullable=False),
        sa.Column("last", sa.BigInteger(), nullable=False),
        sa.Column("step", sa.BigInteger(), nullable=False),
        sa.Column("state", Name, nullable=False),
        sa.Column("outputs", Json, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("workflow_pruned_by_task", "workflow_pruned", ["run", "name", "id"])
