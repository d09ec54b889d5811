"""Instances wait for the handlers of the events that they follow."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Time

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("workflow_runs", sa.Column("handlers_until", Time))
