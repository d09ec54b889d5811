"""What led to a run that a job or a plan began."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Json

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("workflow_runs", sa.Column("trail", Json))
