"""Overdue runs, output in notices, skipped times, and what a dropped row still owes."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Id, Json, Time

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for column in (
        sa.Column("warn_after", sa.Double()),
        sa.Column("success_within", sa.Double()),
        sa.Column("notify_on", sa.Text(), nullable=False, server_default="failure"),
        sa.Column("skips", Json),
        sa.Column("overdue_job", Id),
        sa.Column("success_due", Time),
        sa.Column("output_digest", sa.Text()),
    ):
        op.add_column("schedules", column)
    for column in (
        sa.Column("queued", Time),
        sa.Column("warn_at", Time),
        sa.Column("outstanding", Id),
        sa.Column("timing", Json),
        sa.Column("again", sa.Boolean()),
        sa.Column("part_of", Id),
        sa.Column("missed", Id),
    ):
        op.add_column("runs", column)
    _index("schedules_by_success_due", "schedules", ["success_due"], "success_due IS NOT NULL")
    _index("runs_succeeded", "runs", ["schedule", "ended"], "outcome = 'succeeded'")
    _index("runs_dropped", "runs", ["schedule", "outstanding"], "outcome = 'dropped'")
    _count_what_is_outstanding()
    _keep_rules_of_dropped_rows()


def _index(name: str, table: str, columns: list[str], where: str) -> None:
    partial = sa.text(where)
    op.create_index(name, table, columns, sqlite_where=partial, postgresql_where=partial)


def _count_what_is_outstanding() -> None:
    op.execute(
        """UPDATE runs SET outstanding = count - (
            SELECT count(DISTINCT later.nominal) FROM runs later
            WHERE later.schedule = runs.schedule
            AND later.nominal BETWEEN runs.nominal AND coalesce(runs.through, runs.nominal)
            AND later.reason = 'backfill' AND later.outcome = 'succeeded'
        ) WHERE outcome IN ('dropped', 'skipped')"""
    )


def _keep_rules_of_dropped_rows() -> None:
    db = op.get_bind()
    runs = sa.table("runs", sa.column("schedule"), sa.column("outcome"), sa.column("timing", Json))
    owners = sa.text(
        """SELECT id, rule, zone, anchor FROM schedules
        WHERE id IN (SELECT schedule FROM runs WHERE outcome = 'dropped')"""
    )
    for id, rule, zone, anchor in db.execute(owners).all():
        dropped = runs.update().where(runs.c.schedule == id, runs.c.outcome == "dropped")
        db.execute(dropped.values(timing=[rule, zone, anchor, None]))
