"""Schedules and their runs. The classes of model.py say what the columns mean."""

from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import Boolean, Column, Double, Index, Integer, Table, Text

from tockwork_server.store.columns import Id, Json, Name, Time
from tockwork_server.store.migrate import Tables
from tockwork_server.tables import partial_index

metadata = sa.MetaData()
TABLES = Tables("clockwork", metadata, Path(__file__).parent / "migrations")

schedules = Table(
    "schedules",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Name, nullable=False),
    Column("rule", Text, nullable=False),
    Column("zone", Text, nullable=False),
    Column("anchor", Time, nullable=False),
    Column("command", Name, nullable=False),
    Column("options", Json, nullable=False),
    Column("author", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("while_busy", Text, nullable=False),
    Column("missed", Text, nullable=False),
    Column("at_most", Integer, nullable=False),
    Column("jitter", Double, nullable=False),
    Column("paused", Boolean, nullable=False),
    Column("paused_until", Time),
    Column("next", Time),
    Column("due", Time),
    Column("reached", Time, nullable=False),
    Column("runs", Id, nullable=False),
    Column("last", Id),
    Column("failing", Boolean, nullable=False),
    Column("fault", Text),
    Column("skips", Json),
    Column("warn_after", Double),
    Column("success_within", Double),
    Column("notify_on", Text, nullable=False, server_default="failure"),
    Column("overdue_job", Id),
    Column("success_due", Time),
    Column("output_digest", Text),
    partial_index("schedules_by_success_due", "success_due", where="success_due IS NOT NULL"),
    Index("schedules_by_name", "name", unique=True),
    Index("schedules_by_due", "due"),
    sqlite_autoincrement=True,
)

runs = Table(
    "runs",
    metadata,
    Column("schedule", Id, primary_key=True),
    Column("number", Id, primary_key=True),
    Column("nominal", Time, nullable=False),
    Column("reason", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("fired", Time, nullable=False),
    Column("by_rule", Boolean),
    Column("job", Id),
    Column("ended", Time),
    Column("count", Id, nullable=False),
    Column("through", Time),
    Column("note", Text),
    Column("spare", Boolean),
    Column("trail", Json),
    Column("queued", Time),
    Column("warn_at", Time),
    Column("outstanding", Id),
    Column("timing", Json),
    Column("again", Boolean),
    Column("part_of", Id),
    Column("missed", Id),
    # Nulls differ from each other, so this binds only the runs that the rule made.
    Index("runs_once", "schedule", "nominal", "by_rule", unique=True),
    Index("runs_by_job", "job"),
    partial_index("runs_open", "schedule", "outcome", "number", where="ended IS NULL"),
    partial_index("runs_spare", "ended", where="spare IS NOT NULL"),
    partial_index("runs_succeeded", "schedule", "ended", where="outcome = 'succeeded'"),
    partial_index("runs_dropped", "schedule", "outstanding", where="outcome = 'dropped'"),
)

# Written out, since a bound value would not match the partial indexes.
SUCCEEDED = runs.c.outcome == sa.literal_column("'succeeded'")
DROPPED = runs.c.outcome == sa.literal_column("'dropped'")

OF_SCHEDULE = runs.c.schedule == sa.bindparam("of")
BUSY_SINCE = sa.func.coalesce(runs.c.queued, runs.c.fired)

# changes.py says what the columns mean.
changes = Table(
    "schedule_changes",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Name, nullable=False),
    Column("action", Text, nullable=False),
    Column("before", Json),
    Column("time", Time, nullable=False),
    Index("schedule_changes_by_name", "name", "id"),
    Index("schedule_changes_by_time", "time"),
)
