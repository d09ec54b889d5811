"""The first tables of server."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Id, Json, Name, Time

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "attempts",
        sa.Column("job", Id, nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("node", Name),
        sa.Column("started", Time),
        sa.Column("ended", Time),
        sa.Column("error", sa.Text()),
        sa.Column("exit_code", sa.Integer()),
        sa.PrimaryKeyConstraint("job", "attempt"),
    )
    op.create_table(
        "audit",
        sa.Column("id", Id, nullable=False),
        sa.Column("time", Time, nullable=False),
        sa.Column("caller", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("task", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text()),
        sa.Column("args", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_audit_time", "audit", ["time"])
    op.create_table(
        "deliveries",
        sa.Column("id", Id, nullable=False),
        sa.Column("notice", Id, nullable=False),
        sa.Column("notifier", Name, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("planned", Time, nullable=False),
        sa.Column("due", Time),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("node", Name),
        sa.Column("error", sa.Text()),
        sa.Column("ended", Time),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("deliveries_by_notice", "deliveries", ["notice", "notifier", "id"])
    op.create_index(
        "deliveries_owed",
        "deliveries",
        ["notifier", "due", "id"],
        sqlite_where=sa.text("due IS NOT NULL"),
        postgresql_where=sa.text("due IS NOT NULL"),
    )
    op.create_index("ix_deliveries_ended", "deliveries", ["ended"])
    op.create_table(
        "events",
        sa.Column("id", Id, nullable=False),
        sa.Column("time", Time, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("data", Json, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "first_results",
        sa.Column("task", Name, nullable=False),
        sa.Column("caller", Name, nullable=False),
        sa.Column("key", Name, nullable=False),
        sa.Column("result", Json, nullable=False),
        sa.Column("time", Time, nullable=False),
        sa.PrimaryKeyConstraint("task", "caller", "key"),
    )
    op.create_index("ix_first_results_time", "first_results", ["time"])
    op.create_table(
        "jobs",
        sa.Column("id", Id, nullable=False),
        sa.Column("command", Name, nullable=False),
        sa.Column("args", Json, nullable=False),
        sa.Column("queue", Name, nullable=False),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column("retries", sa.Integer(), nullable=False),
        sa.Column("retry_delay", sa.Double(), nullable=False),
        sa.Column("timeout", sa.Double()),
        sa.Column("only_on", Name),
        sa.Column("transfer", sa.Boolean()),
        sa.Column("notify", Json),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("origin", Name),
        sa.Column("owner", Name),
        sa.Column("env", Json),
        sa.Column("created", Time, nullable=False),
        sa.Column("state", Name, nullable=False),
        sa.Column("lane", Name),
        sa.Column("not_before", Time),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("retried", sa.Integer(), nullable=False),
        sa.Column("node", Name),
        sa.Column("holds_slot", sa.Boolean()),
        sa.Column("cancelled_by", sa.Text()),
        sa.Column("handle", Json),
        sa.Column("pending", sa.Text()),
        sa.Column("slurm_id", Name),
        sa.Column("started", Time),
        sa.Column("ended", Time),
        sa.Column("result", Json),
        sa.Column("error", sa.Text()),
        sa.Column("exit_code", sa.Integer()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "jobs_by_state",
        "jobs",
        ["state", "id", "command", "queue", "origin", "owner", "node", "only_on"],
    )
    op.create_index(
        "jobs_delayed",
        "jobs",
        ["not_before"],
        sqlite_where=sa.text("not_before IS NOT NULL"),
        postgresql_where=sa.text("not_before IS NOT NULL"),
    )
    op.create_index(
        "jobs_ended",
        "jobs",
        ["ended"],
        sqlite_where=sa.text("ended IS NOT NULL"),
        postgresql_where=sa.text("ended IS NOT NULL"),
    )
    op.create_index(
        "jobs_ready",
        "jobs",
        ["lane", sa.literal_column("priority DESC"), "id"],
        sqlite_where=sa.text("lane IS NOT NULL AND not_before IS NULL"),
        postgresql_where=sa.text("lane IS NOT NULL AND not_before IS NULL"),
    )
    op.create_table(
        "nodes",
        sa.Column("name", Name, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("transient", sa.Boolean(), nullable=False),
        sa.Column("started", Time, nullable=False),
        sa.Column("up_since", Time, nullable=False),
        sa.Column("heard", Time),
        sa.Column("expires", Time),
        sa.Column("job_types", Json, nullable=False),
        sa.Column("configured", Json, nullable=False),
        sa.Column("overrides", Json, nullable=False),
        sa.Column("stop", sa.Text()),
        sa.Column("condemned", sa.Text()),
        sa.Column("strain", sa.Text()),
        sa.Column("readings", Json, nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "notices",
        sa.Column("id", Id, nullable=False),
        sa.Column("kind", Name, nullable=False),
        sa.Column("subject", Name, nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("job", Id),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("first", Time, nullable=False),
        sa.Column("last", Time, nullable=False),
        sa.Column("acknowledged", Time),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_notices_acknowledged", "notices", ["acknowledged"])
    op.create_index(
        "notices_unread",
        "notices",
        ["kind", "subject"],
        sqlite_where=sa.text("acknowledged IS NULL"),
        postgresql_where=sa.text("acknowledged IS NULL"),
    )
    op.create_table(
        "queues",
        sa.Column("name", Name, nullable=False),
        sa.Column("limit", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "running_at_backup", sa.Column("job", Id, nullable=False), sa.PrimaryKeyConstraint("job")
    )
    op.create_table(
        "shared_settings",
        sa.Column("node", Name, nullable=False),
        sa.Column("notifiers", Json, nullable=False),
        sa.Column("retention_days", sa.Double(), nullable=False),
        sa.Column("seen", Time, nullable=False),
        sa.PrimaryKeyConstraint("node"),
    )
    op.create_table(
        "tokens",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("name", Name, nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text()),
        sa.Column("created", Time, nullable=False),
        sa.Column("revoked", Time),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_index("ix_tokens_name", "tokens", ["name"])
    op.create_index("ix_tokens_revoked", "tokens", ["revoked"])
    op.create_table(
        "log_blocks",
        sa.Column("job", Id, nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["job"], ["jobs.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job", "attempt", "number"),
    )
