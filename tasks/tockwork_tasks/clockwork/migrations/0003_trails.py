"""What led to a run that a job or a plan asked for."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Json

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("runs", sa.Column("trail", Json))
