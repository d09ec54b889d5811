"""The tables of workflows. engine/rows.py says what the columns of runs and tasks mean."""

from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, Table, Text

from tockwork_server.store.columns import Id, Json, Name, Time
from tockwork_server.store.migrate import Tables
from tockwork_server.tables import partial_index

metadata = sa.MetaData()
TABLES = Tables("workflow", metadata, Path(__file__).parent / "migrations")

# What one workflow.put stored. A row never changes, so `version` can key a cache.
versions = Table(
    "workflow_versions",
    metadata,
    Column("version", Name, primary_key=True),
    Column("workflow", Name, nullable=False, index=True),
    Column("digest", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("floating", Boolean, nullable=False),  # its initial point counts from the present
    Column("vars", Json, nullable=False),
    Column("definition", Json),  # either this
    Column("rendered", Json),  # or flow.cylc, after includes and templating
)

files = Table(
    "workflow_files",
    metadata,
    Column("version", Name, primary_key=True),
    Column("path", Name, primary_key=True),
    Column("executable", Boolean, nullable=False),
    Column("data", sa.LargeBinary, nullable=False),
)

# The global.cylc of each base folder that has one. That with the highest `turn` is in force.
site_files = Table(
    "workflow_site_files",
    metadata,
    Column("folder", Name, primary_key=True),  # its marker
    Column("node", Name, nullable=False),
    Column("digest", Text, nullable=False),
    Column("refusal", Text),  # what is wrong with the file as it is now
    Column("rendered", Text),  # the last good one, as JSON
    Column("turn", Integer, nullable=False),  # 0 if there never was a good one
)

# What one node asks another before it gives it a run. A row lasts until it is answered.
questions = Table(
    "workflow_questions",
    metadata,
    Column("id", Name, primary_key=True),
    Column("node", Name, primary_key=True),
    Column("asked", Time, nullable=False),
    Column("question", Json, nullable=False),
    Column("answer", Json),
)

# A workflow is the one of its runs that is `current`.
runs = Table(
    "workflow_runs",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Name, nullable=False),
    Column("number", Integer, nullable=False),
    Column("uuid", Text, nullable=False),
    Column("latest", Name, nullable=False),
    Column("version", Name, nullable=False),
    Column("anchor", Time),
    Column("initial", Text, nullable=False),
    Column("current", Boolean, nullable=False),
    Column("state", Name, nullable=False),
    Column("reason", Text),
    Column("stopping", Boolean, nullable=False),
    Column("mode", Text, nullable=False),
    Column("node", Name),
    Column("node_id", Text),
    Column("epoch", Integer, nullable=False),
    Column("root", Text),
    Column("stranded", Text),
    Column("stop_after", BigInteger),
    Column("stop_task", Text),
    Column("hold_after", BigInteger),
    Column("base", BigInteger),
    Column("runahead", BigInteger),
    Column("horizon", BigInteger),
    Column("oldest_broadcast", BigInteger),
    Column("tally", Json, nullable=False),
    Column("timers", Json),
    Column("task_events", Json),
    Column("mailed", Json),
    Column("untold", Json, key="pending_fanout"),
    Column("due", Time),
    Column("behind", Boolean, nullable=False),
    Column("started", Time),
    Column("ended", Time),
    Column("handlers_until", Time),
    Column("bounds", Json),
    Column("trail", Json),
    Column("stop_at", Time),
    Column("abort_on_failure", Boolean),
    Index("workflow_runs_by_name", "name", "number", unique=True),
    Index("workflow_runs_by_state", "state"),
    partial_index("workflow_runs_due", "due", where="due IS NOT NULL"),
    sqlite_autoincrement=True,
)

tasks = Table(
    "workflow_tasks",
    metadata,
    Column("run", Id, primary_key=True),
    Column("point", BigInteger, primary_key=True),
    Column("name", Name, primary_key=True),
    Column("cycle", Text, nullable=False),
    Column("queue", Name, nullable=False),
    Column("state", Name, nullable=False),
    Column("gate", Name),
    Column("turn", Time),
    Column("spawned", Boolean, nullable=False),
    Column("followed", Boolean, nullable=False),
    Column("held", Boolean, nullable=False),
    Column("forced", Boolean, nullable=False),
    Column("late", Boolean, nullable=False),
    Column("reach", BigInteger, nullable=False),
    Column("outputs", Json),
    Column("progress", Json),
    Column("granted", Json),
    Column("missed", Json),
    Column("triggers", Json),
    Column("submits", Integer, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("retried", Integer, nullable=False),
    Column("resubmitted", Integer, nullable=False),
    Column("retry_at", Time),
    Column("due", Time),
    Column("job", Id),
    Column("heard", Integer, nullable=False),
    Column("error", Text),
    Column("started", Time),
    Column("ended", Time),
    partial_index("workflow_pool", "run", "point", where="gate IS NOT NULL"),
    partial_index(
        "workflow_gates", "run", "gate", "queue", "turn", "point", "name", where="gate IS NOT NULL"
    ),
    partial_index("workflow_tasks_due", "run", "due", where="due IS NOT NULL"),
    partial_index("workflow_tasks_by_job", "job", where="job IS NOT NULL"),
)

# How the instances ended that retention has deleted: those of one task, from `first` to `last`.
pruned = Table(
    "workflow_pruned",
    metadata,
    Column("id", Id, primary_key=True),
    Column("run", Id, nullable=False),
    Column("name", Name, nullable=False),
    *(Column(key, BigInteger, nullable=False) for key in ("first", "last", "step")),
    Column("state", Name, nullable=False),
    Column("outputs", Json, nullable=False),
    Index("workflow_pruned_by_task", "run", "name", "id"),
    sqlite_autoincrement=True,
)

# The xtriggers and external triggers that instances wait for. Equal calls have one signature.
waits = Table(
    "workflow_waits",
    metadata,
    Column("run", Id, primary_key=True),
    Column("point", BigInteger, primary_key=True),
    Column("name", Name, primary_key=True),
    Column("label", Name, primary_key=True),
    Column("signature", Name, nullable=False),
    Column("call", Json),
    Column("interval", Double),
    Column("due", Time),
    Column("error", Text),  # of the latest call
    Index("workflow_waits_by_signature", "run", "signature"),
    Index("workflow_waits_due", "run", "due"),
)

# What workflow.ext_trigger announced. `point` is that of the instance which it let go.
outside_events = Table(
    "workflow_outside_events",
    metadata,
    Column("id", Id, primary_key=True),
    Column("run", Id, nullable=False),
    Column("signature", Name, nullable=False),
    Column("event", Text, nullable=False),
    Column("point", BigInteger),
    Index("workflow_outside_events_by_point", "run", "point", "signature"),
    sqlite_autoincrement=True,
)

events = Table(
    "workflow_events",
    metadata,
    Column("id", Id, primary_key=True),
    Column("run", Id, nullable=False),
    Column("time", Time, nullable=False),
    Column("event", Text, nullable=False),
    Column("message", Text, nullable=False),
    Column("task", Text),
    Column("job", Id),
    Column("submit", Integer),  # how often the instance had been submitted
    Index("workflow_events_by_run", "run", "id"),
    sqlite_autoincrement=True,
)


def _broadcast_table(name: str, *more: sa.schema.SchemaItem) -> Table:
    """engine/broadcasts.py says what the columns mean."""
    return Table(
        name,
        metadata,
        Column("id", Id, primary_key=True),
        Column("run", Id, nullable=False),
        Column("time", Time, nullable=False),
        Column("point", BigInteger, nullable=False),
        *(Column(key, Name, nullable=False) for key in ("namespace", "section", "item")),
        *(Column(key, Text, nullable=False) for key in ("cycle", "value", "author", "role")),
        Column("literal", Boolean, nullable=False),
        Index(f"{name}_by_run", "run", "id"),
        *more,
        sqlite_autoincrement=True,
    )


broadcasts = _broadcast_table(
    "workflow_broadcasts",
    Index("workflow_broadcasts_key", "run", "point", "namespace", "section", "item", unique=True),
)
broadcast_history = _broadcast_table(
    "workflow_broadcast_history", Column("change", Text, nullable=False)
)

# The handlers and mail that events have called for, until each is done.
owed = Table(
    "workflow_owed",
    metadata,
    Column("id", Id, primary_key=True),
    Column("run", Id, nullable=False),
    Column("node", Name),  # the run's, at the time of the event
    Column("kind", Name, nullable=False),
    Column("time", Time, nullable=False),
    Column("due", Time, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("what", Json, nullable=False),
    Index("workflow_owed_by_run", "run", "kind", "id"),
    Index("workflow_owed_due", "due"),
    sqlite_autoincrement=True,
)

OF_A_RUN = (owed, broadcasts, broadcast_history, tasks, pruned, waits, outside_events, events)
