"""The store's own row. A backup is now marked as a whole, and not by its running jobs."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Time

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    state = op.create_table(
        "store_state",
        sa.Column("restores", sa.Integer, nullable=False),
        sa.Column("id", sa.Text),
        sa.Column("table_oid", sa.BigInteger),
        sa.Column("clock_reached", Time),
    )
    op.bulk_insert(state, [{"restores": 0}])
    connection = op.get_bind()
    is_copy = connection.scalar(sa.text("SELECT count(*) FROM running_at_backup"))
    if is_copy and connection.dialect.name == "sqlite":
        op.execute("PRAGMA user_version = 1")
    op.drop_table("running_at_backup")
