"""Batches, runners and causes of jobs, and lanes that sort by type, node and priority."""

import json

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Id, Name

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute("ALTER TABLE jobs RENAME COLUMN slurm_id TO external_id")
    op.add_column("jobs", sa.Column("batch", Id))
    op.add_column("jobs", sa.Column("runner", Name))
    op.add_column("jobs", sa.Column("cause", sa.Text()))
    op.execute(
        """UPDATE jobs SET runner = 'Slurm'
        WHERE NOT holds_slot AND (pending IS NOT NULL OR external_id IS NOT NULL)"""
    )
    op.execute("UPDATE jobs SET cause = 'timed_out' WHERE error LIKE 'Timed out%'")
    op.execute("UPDATE jobs SET cause = 'unrunnable' WHERE error LIKE 'Its job file is not valid%'")
    op.drop_index("jobs_ready")
    _sort_lanes()
    for name, columns, where in [
        ("jobs_in_lanes", ["lane", "id"], sa.text("lane IS NOT NULL AND not_before IS NULL")),
        ("jobs_in_queues", ["queue"], sa.text("state = 'queued'")),
    ]:
        op.create_index(name, "jobs", columns, sqlite_where=where, postgresql_where=where)


def _sort_lanes() -> None:
    connection, rows = op.get_bind(), []
    queued = sa.text("SELECT id, lane, priority FROM jobs WHERE state = 'queued'")
    for id, lane, priority in connection.execute(queued):
        queue, origin, node, command = json.loads(lane)
        parts = [command, node, f"{1_000_000 - priority:07}", queue, origin]
        rows.append({"id": id, "lane": json.dumps(parts, ensure_ascii=False)})
    if rows:
        connection.execute(sa.text("UPDATE jobs SET lane = :lane WHERE id = :id"), rows)
