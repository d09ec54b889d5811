"""A time at which a run stops, and whether a task's failure aborts it."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Time

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("workflow_runs", sa.Column("stop_at", Time))
    op.add_column("workflow_runs", sa.Column("abort_on_failure", sa.Boolean()))
