"""The cause of a delivery's last failure. Older ones have none, and so get one more try."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("deliveries", sa.Column("cause", sa.Text()))
