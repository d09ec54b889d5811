"""The first tables of workflow."""

import sqlalchemy as sa
from alembic import op

from tockwork_server.store.columns import Id, Json, Name, Time

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "workflow_broadcast_history",
        sa.Column("id", Id, nullable=False),
        sa.Column("run", Id, nullable=False),
        sa.Column("time", Time, nullable=False),
        sa.Column("point", sa.BigInteger(), nullable=False),
        sa.Column("namespace", Name, nullable=False),
        sa.Column("section", Name, nullable=False),
        sa.Column("item", Name, nullable=False),
        sa.Column("cycle", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("literal", sa.Boolean(), nullable=False),
        sa.Column("change", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "workflow_broadcast_history_by_run", "workflow_broadcast_history", ["run", "id"]
    )
    op.create_table(
        "workflow_broadcasts",
        sa.Column("id", Id, nullable=False),
        sa.Column("run", Id, nullable=False),
        sa.Column("time", Time, nullable=False),
        sa.Column("point", sa.BigInteger(), nullable=False),
        sa.Column("namespace", Name, nullable=False),
        sa.Column("section", Name, nullable=False),
        sa.Column("item", Name, nullable=False),
        sa.Column("cycle", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("literal", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("workflow_broadcasts_by_run", "workflow_broadcasts", ["run", "id"])
    op.create_index(
        "workflow_broadcasts_key",
        "workflow_broadcasts",
        ["run", "point", "namespace", "section", "item"],
        unique=True,
    )
    op.create_table(
        "workflow_events",
        sa.Column("id", Id, nullable=False),
        sa.Column("run", Id, nullable=False),
        sa.Column("time", Time, nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("task", sa.Text()),
        sa.Column("job", Id),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("workflow_events_by_run", "workflow_events", ["run", "id"])
    op.create_table(
        "workflow_files",
        sa.Column("version", Name, nullable=False),
        sa.Column("path", Name, nullable=False),
        sa.Column("executable", sa.Boolean(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("version", "path"),
    )
    op.create_table(
        "workflow_outside_events",
        sa.Column("id", Id, nullable=False),
        sa.Column("run", Id, nullable=False),
        sa.Column("signature", Name, nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("point", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "workflow_outside_events_by_point", "workflow_outside_events", ["run", "point", "signature"]
    )
    op.create_table(
        "workflow_owed",
        sa.Column("id", Id, nullable=False),
        sa.Column("run", Id, nullable=False),
        sa.Column("node", Name),
        sa.Column("kind", Name, nullable=False),
        sa.Column("time", Time, nullable=False),
        sa.Column("due", Time, nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("what", Json, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("workflow_owed_by_run", "workflow_owed", ["run", "kind", "id"])
    op.create_index("workflow_owed_due", "workflow_owed", ["due"])
    op.create_table(
        "workflow_questions",
        sa.Column("id", Name, nullable=False),
        sa.Column("node", Name, nullable=False),
        sa.Column("asked", Time, nullable=False),
        sa.Column("question", Json, nullable=False),
        sa.Column("answer", Json),
        sa.PrimaryKeyConstraint("id", "node"),
    )
    op.create_table(
        "workflow_runs",
        sa.Column("id", Id, nullable=False),
        sa.Column("name", Name, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("latest", Name, nullable=False),
        sa.Column("version", Name, nullable=False),
        sa.Column("anchor", Time),
        sa.Column("initial", sa.Text(), nullable=False),
        sa.Column("current", sa.Boolean(), nullable=False),
        sa.Column("state", Name, nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("stopping", sa.Boolean(), nullable=False),
        sa.Column("mode", sa.Text(), nullable=False),
        sa.Column("node", Name),
        sa.Column("node_id", sa.Text()),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("root", sa.Text()),
        sa.Column("stranded", sa.Text()),
        sa.Column("stop_after", sa.BigInteger()),
        sa.Column("stop_task", sa.Text()),
        sa.Column("hold_after", sa.BigInteger()),
        sa.Column("base", sa.BigInteger()),
        sa.Column("runahead", sa.BigInteger()),
        sa.Column("horizon", sa.BigInteger()),
        sa.Column("oldest_broadcast", sa.BigInteger()),
        sa.Column("tally", Json, nullable=False),
        sa.Column("timers", Json),
        sa.Column("task_events", Json),
        sa.Column("mailed", Json),
        sa.Column("untold", Json),
        sa.Column("due", Time),
        sa.Column("behind", sa.Boolean(), nullable=False),
        sa.Column("started", Time),
        sa.Column("ended", Time),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("workflow_runs_by_name", "workflow_runs", ["name", "number"], unique=True)
    op.create_index("workflow_runs_by_state", "workflow_runs", ["state"])
    op.create_index(
        "workflow_runs_due",
        "workflow_runs",
        ["due"],
        sqlite_where=sa.text("due IS NOT NULL"),
        postgresql_where=sa.text("due IS NOT NULL"),
    )
    op.create_table(
        "workflow_site_files",
        sa.Column("folder", Name, nullable=False),
        sa.Column("node", Name, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("refusal", sa.Text()),
        sa.Column("rendered", sa.Text()),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("folder"),
    )
    op.create_table(
        "workflow_tasks",
        sa.Column("run", Id, nullable=False),
        sa.Column("point", sa.BigInteger(), nullable=False),
        sa.Column("name", Name, nullable=False),
        sa.Column("cycle", sa.Text(), nullable=False),
        sa.Column("queue", Name, nullable=False),
        sa.Column("state", Name, nullable=False),
        sa.Column("gate", Name),
        sa.Column("turn", Time),
        sa.Column("spawned", sa.Boolean(), nullable=False),
        sa.Column("followed", sa.Boolean(), nullable=False),
        sa.Column("held", sa.Boolean(), nullable=False),
        sa.Column("forced", sa.Boolean(), nullable=False),
        sa.Column("late", sa.Boolean(), nullable=False),
        sa.Column("reach", sa.BigInteger(), nullable=False),
        sa.Column("outputs", Json),
        sa.Column("progress", Json),
        sa.Column("granted", Json),
        sa.Column("missed", Json),
        sa.Column("triggers", Json),
        sa.Column("submits", sa.Integer(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("retried", sa.Integer(), nullable=False),
        sa.Column("resubmitted", sa.Integer(), nullable=False),
        sa.Column("retry_at", Time),
        sa.Column("due", Time),
        sa.Column("job", Id),
        sa.Column("heard", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("started", Time),
        sa.Column("ended", Time),
        sa.PrimaryKeyConstraint("run", "point", "name"),
    )
    op.create_index(
        "workflow_gates",
        "workflow_tasks",
        ["run", "gate", "queue", "turn", "point", "name"],
        sqlite_where=sa.text("gate IS NOT NULL"),
        postgresql_where=sa.text("gate IS NOT NULL"),
    )
    op.create_index(
        "workflow_pool",
        "workflow_tasks",
        ["run", "point"],
        sqlite_where=sa.text("gate IS NOT NULL"),
        postgresql_where=sa.text("gate IS NOT NULL"),
    )
    op.create_index(
        "workflow_tasks_by_job",
        "workflow_tasks",
        ["job"],
        sqlite_where=sa.text("job IS NOT NULL"),
        postgresql_where=sa.text("job IS NOT NULL"),
    )
    op.create_index(
        "workflow_tasks_due",
        "workflow_tasks",
        ["run", "due"],
        sqlite_where=sa.text("due IS NOT NULL"),
        postgresql_where=sa.text("due IS NOT NULL"),
    )
    op.create_table(
        "workflow_versions",
        sa.Column("version", Name, nullable=False),
        sa.Column("workflow", Name, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("floating", sa.Boolean(), nullable=False),
        sa.Column("vars", Json, nullable=False),
        sa.Column("definition", Json),
        sa.Column("rendered", Json),
        sa.PrimaryKeyConstraint("version"),
    )
    op.create_index("ix_workflow_versions_workflow", "workflow_versions", ["workflow"])
    op.create_table(
        "workflow_waits",
        sa.Column("run", Id, nullable=False),
        sa.Column("point", sa.BigInteger(), nullable=False),
        sa.Column("name", Name, nullable=False),
        sa.Column("label", Name, nullable=False),
        sa.Column("signature", Name, nullable=False),
        sa.Column("call", Json),
        sa.Column("interval", sa.Double()),
        sa.Column("due", Time),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("run", "point", "name", "label"),
    )
    op.create_index("workflow_waits_by_signature", "workflow_waits", ["run", "signature"])
    op.create_index("workflow_waits_due", "workflow_waits", ["run", "due"])
