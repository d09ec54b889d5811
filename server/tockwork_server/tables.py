"""The server's own tables. Namespaces keep theirs beside their handlers."""

from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import Boolean, Column, Double, Index, Integer, Table, Text

from tockwork_server.store.columns import Id, Json, Name, Time
from tockwork_server.store.migrate import Tables

metadata = sa.MetaData()
TABLES = Tables("server", metadata, Path(__file__).parent / "migrations")


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    rows = sa.text(where)
    return Index(name, *columns, unique=unique, sqlite_where=rows, postgresql_where=rows)


HOLDS_ITS_KEY = "unique_key IS NOT NULL AND state IN ('queued', 'running')"

# `Job` in jobs/model.py says what the columns mean.
jobs = Table(
    "jobs",
    metadata,
    Column("id", Id, primary_key=True),
    Column("command", Name, nullable=False),
    Column("args", Json, nullable=False),
    Column("queue", Name, nullable=False),
    Column("priority", Integer, nullable=False),
    Column("retries", Integer, nullable=False),
    Column("retry_delay", Double, nullable=False),
    Column("timeout", Double),
    Column("only_on", Name),
    Column("transfer", Boolean),
    Column("notify", Json),
    Column("author", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("origin", Name),
    Column("owner", Name),
    Column("env", Json),
    Column("created", Time, nullable=False),
    Column("state", Name, nullable=False),
    Column("lane", Name),
    Column("not_before", Time),
    Column("attempt", Integer, nullable=False),
    Column("retried", Integer, nullable=False),
    Column("node", Name),
    Column("holds_slot", Boolean),
    Column("batch", Id),
    Column("runner", Name),
    Column("cancelled_by", Text),
    Column("handle", Json),
    Column("pending", Text),
    Column("external_id", Name),
    Column("started", Time),
    Column("ended", Time),
    Column("result", Json),
    Column("error", Text),
    Column("exit_code", Integer),
    Column("cause", Text),
    Column("trail", Json),
    Column("unique_key", Name),
    # It holds every column that job.list filters by, so no filter reads a row that it leaves out.
    Index("jobs_by_state", "state", "id", "command", "queue", "origin", "owner", "node", "only_on"),
    partial_index("jobs_in_lanes", "lane", "id", where="lane IS NOT NULL AND not_before IS NULL"),
    partial_index("jobs_in_queues", "queue", where="state = 'queued'"),
    partial_index("jobs_delayed", "not_before", where="not_before IS NOT NULL"),
    partial_index("jobs_ended", "ended", where="ended IS NOT NULL"),
    partial_index("jobs_unique", "unique_key", "command", where=HOLDS_ITS_KEY, unique=True),
    sqlite_autoincrement=True,
)

# The attempts that another one followed. A job's latest is in its own row.
attempts = Table(
    "attempts",
    metadata,
    Column("job", Id, primary_key=True),
    Column("attempt", Integer, primary_key=True),
    Column("state", Text, nullable=False),
    Column("node", Name),
    Column("started", Time),
    Column("ended", Time),
    Column("error", Text),
    Column("exit_code", Integer),
)

queues = Table(
    "queues",
    metadata,
    Column("name", Name, primary_key=True),
    Column("limit", Integer, nullable=False),
    Column("rate", Double, nullable=False, server_default="0"),
    Column("next_start", Time),  # that the rate allows
)

# `NodeRow` in nodes.py says what the columns mean.
nodes = Table(
    "nodes",
    metadata,
    Column("name", Name, primary_key=True),
    Column("id", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("url", Text),
    Column("folder", Text, nullable=False),
    Column("transient", Boolean, nullable=False),
    Column("started", Time, nullable=False),
    Column("up_since", Time, nullable=False),
    Column("heard", Time),
    Column("expires", Time),
    Column("job_types", Json, nullable=False),
    Column("configured", Json, nullable=False),
    Column("overrides", Json, nullable=False),
    Column("stop", Text),
    Column("condemned", Text),
    Column("strain", Text),
    Column("readings", Json, nullable=False),
)

log_blocks = Table(
    "log_blocks",
    metadata,
    Column("job", Id, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("attempt", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("data", sa.LargeBinary, nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("name", Name, nullable=False, index=True),
    Column("role", Text, nullable=False),
    Column("scope", Text),
    Column("created", Time, nullable=False),
    Column("revoked", Time, index=True),
)

first_results = Table(
    "first_results",
    metadata,
    Column("task", Name, primary_key=True),
    Column("caller", Name, primary_key=True),
    Column("key", Name, primary_key=True),
    Column("result", Json, nullable=False),
    Column("time", Time, nullable=False, index=True),
    Column("digest", Text),  # of the call's arguments
)

events = Table(
    "events",
    metadata,
    Column("id", Id, primary_key=True),
    Column("time", Time, nullable=False),
    Column("kind", Text, nullable=False),
    Column("data", Json, nullable=False),
    # The length of `data`, if that is a list of several events' data.
    Column("span", Integer, info={"takes_ids": True}),
    sqlite_autoincrement=True,
)

audit = Table(
    "audit",
    metadata,
    Column("id", Id, primary_key=True),
    Column("time", Time, nullable=False, index=True),
    Column("caller", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("task", Text, nullable=False),
    Column("subject", Text),
    Column("args", Text, nullable=False),
    sqlite_autoincrement=True,
)

notices = Table(
    "notices",
    metadata,
    Column("id", Id, primary_key=True),
    Column("kind", Name, nullable=False),
    Column("subject", Name, nullable=False),
    Column("message", Text, nullable=False),
    Column("job", Id),
    Column("count", Integer, nullable=False),
    Column("first", Time, nullable=False),
    Column("last", Time, nullable=False),
    Column("acknowledged", Time, index=True),
    Column("actions", Json),
    partial_index("notices_unread", "kind", "subject", where="acknowledged IS NULL"),
    sqlite_autoincrement=True,
)

# One message to one notifier.
deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Id, primary_key=True),
    Column("notice", Id, nullable=False),
    Column("notifier", Name, nullable=False),
    Column("title", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("planned", Time, nullable=False),  # for the first try
    Column("due", Time),  # the next try, or the end of the sender's lease
    Column("tries", Integer, nullable=False),
    Column("node", Name),
    Column("error", Text),
    Column("ended", Time, index=True),
    Column("cause", Text),  # of the `error`: a FailureCause
    Index("deliveries_by_notice", "notice", "notifier", "id"),
    partial_index("deliveries_owed", "notifier", "due", "id", where="due IS NOT NULL"),
    sqlite_autoincrement=True,
)

shared_settings = Table(
    "shared_settings",
    metadata,
    Column("node", Name, primary_key=True),
    Column("notifiers", Json, nullable=False),  # their names, and never their URLs
    Column("retention_days", Double, nullable=False),
    Column("seen", Time, nullable=False),
)

# One row.
store_state = Table(
    "store_state",
    metadata,
    Column("restores", Integer, nullable=False),  # how many it has been through
    Column("id", Text),  # which a backup shares
    Column("table_oid", sa.BigInteger),  # of this table on PostgreSQL, where a restore changes it
    Column("clock_reached", Time),  # before it was set back, perhaps wrongly
)

# The releases whose data a migration has found, and that no start has yet looked over.
upgrades = Table("upgrades", metadata, Column("release", Name, primary_key=True))
