"""The actions of notices. Older ones have none."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Json

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("notices", sa.Column("actions", Json))
