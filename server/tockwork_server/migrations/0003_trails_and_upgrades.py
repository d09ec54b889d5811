"""What led to a job, and a note that a store which 0.1.0 used is yet to be looked over."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Json, Name

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("trail", Json))
    op.create_table("upgrades", sa.Column("release", Name, primary_key=True))
    op.execute("""INSERT INTO upgrades ("release") SELECT DISTINCT '0.1.0' FROM tokens""")
