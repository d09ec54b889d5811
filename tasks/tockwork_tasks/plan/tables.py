"""Stored plans, runs, proposals, and what applied files own."""

from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table, Text

from tockwork_server.store.columns import Id, Json, Name, Time
from tockwork_server.store.migrate import Tables

metadata = sa.MetaData()
TABLES = Tables("plan", metadata, Path(__file__).parent / "migrations")

plans = Table(
    "plans",
    metadata,
    Column("name", Name, primary_key=True),
    Column("description", Text),
    Column("total", Integer, nullable=False),
    Column("author", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("updated", Time, nullable=False),
    Column("document", Json, nullable=False),
)

runs = Table(
    "plan_runs",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Name),  # of the stored plan
    Column("state", Name, nullable=False),
    Column("error", Text),
    Column("atomic", Boolean, nullable=False),
    Column("total", Integer, nullable=False),
    Column("done", Integer, nullable=False),  # steps that lie behind it
    Column("calls", Integer, nullable=False),
    Column("characters", BigInteger, nullable=False),
    Column("author", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("started_by", Text, nullable=False),
    Column("job", Id),  # that it is the work of
    Column("ancestors", Json, nullable=False),  # the trail of the call that started it
    Column("quiet", Boolean, nullable=False),  # something else tells of its failure
    Column("driver", Text, nullable=False),  # a node's id
    Column("lease", Time, nullable=False),
    Column("epoch", Integer, nullable=False),  # counts the times that it was resumed or taken over
    Column("turn", Integer, nullable=False),  # counts its driver's commits
    Column("created", Time, nullable=False),
    Column("ended", Time, index=True),
    Index("plan_runs_by_state", "state", "id"),
    Index("plan_runs_by_name", "name", "id"),
    sqlite_autoincrement=True,
)

# Apart from the run's row, which each step writes again.
documents = Table(
    "plan_documents",
    metadata,
    Column("run", Id, primary_key=True),
    Column("document", Json, nullable=False),
    Column("expected", Json),  # if the run was approved: the digests of what it may replace
)

steps = Table(
    "plan_steps",
    metadata,
    Column("run", Id, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("id", Text),
    Column("task", Text, nullable=False),
    Column("subject", Text),
    Column("state", Text),  # once it has ended
    Column("error", Text),
    Column("items_done", Integer, nullable=False),
    Column("items_total", Integer),
    Column("size", Integer, nullable=False),  # of the result
    Column("begun", Json),  # the result of a write whose wait has not succeeded yet
    Column("result", Json),
)

# The endings of the step under way, if it has for_each.
items = Table(
    "plan_items",
    metadata,
    Column("run", Id, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("result", Json),
    Column("error", Text),
)

proposals = Table(
    "plan_proposals",
    metadata,
    Column("id", Id, primary_key=True),
    Column("proposer", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("request", Text, nullable=False),  # a digest, by which a repeat is known
    Column("digest", Text, nullable=False),  # of what it would replace, when it was made
    Column("notice", Id),
    Column("created", Time, nullable=False),
    Column("expires", Time, nullable=False),
    Column("decision", Text),
    Column("decided", Time),
    Column("decided_by", Text),
    Column("run", Id),
    Column("document", Json, nullable=False),
    sqlite_autoincrement=True,
)

# owners.py says what the columns mean.
owned = Table(
    "plan_owned",
    metadata,
    Column("kind", Name, primary_key=True),
    Column("name", Name, primary_key=True),
    Column("owner", Name, nullable=False, index=True),
    Column("schedule", Id, nullable=False),
    Column("pauses", Boolean, nullable=False),
    Column("declared", Text, nullable=False),
    Column("stored", Text, nullable=False),
    Column("applied", Time, nullable=False),
)
