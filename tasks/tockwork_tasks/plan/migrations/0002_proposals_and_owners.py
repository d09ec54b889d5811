"""Proposals, what an approved run expects, and which file owns what."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Id, Json, Name, Time

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("plan_documents", sa.Column("expected", Json))
    op.create_table(
        "plan_proposals",
        sa.Column("id", Id, nullable=False),
        sa.Column("proposer", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("request", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("notice", Id),
        sa.Column("created", Time, nullable=False),
        sa.Column("expires", Time, nullable=False),
        sa.Column("decision", sa.Text()),
        sa.Column("decided", Time),
        sa.Column("decided_by", sa.Text()),
        sa.Column("run", Id),
        sa.Column("document", Json, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "plan_owned",
        sa.Column("kind", Name, nullable=False),
        sa.Column("name", Name, nullable=False),
        sa.Column("owner", Name, nullable=False),
        sa.Column("schedule", Id, nullable=False),
        sa.Column("pauses", sa.Boolean(), nullable=False),
        sa.Column("declared", sa.Text(), nullable=False),
        sa.Column("stored", sa.Text(), nullable=False),
        sa.Column("applied", Time, nullable=False),
        sa.PrimaryKeyConstraint("kind", "name"),
    )
    op.create_index("ix_plan_owned_owner", "plan_owned", ["owner"])
