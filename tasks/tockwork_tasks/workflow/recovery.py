"""What the runs must forget or reckon anew when the store, or the clock, has gone back."""

import sqlalchemy as sa

from tockwork_server.clock_steps import Correction
from tockwork_server.jobs import queries as job_table
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Tx
from tockwork_server.tables import jobs
from tockwork_tasks.workflow.engine import effective, messages, queries
from tockwork_tasks.workflow.engine.rows import Countdown, Gate
from tockwork_tasks.workflow.engine.run import TIMERS
from tockwork_tasks.workflow.hosts import down_nodes
from tockwork_tasks.workflow.tables import owed, runs, tasks, waits


def on_restore(hub: Parts, tx: Tx) -> None:
    """A job that is queued again may have run since, and left what it said under its own id."""
    queued = sa.select(jobs.c.id).where(
        jobs.c.state == "queued", jobs.c.command.in_(effective.SCRIPTS)
    )
    for job in job_table.find_all(tx, tx.scalars(queued)):
        for path in (messages.path_of(hub.home, job), down_nodes.exit_file(hub, job)):
            path.unlink(missing_ok=True)


def on_clock(hub: Parts, tx: Tx, correction: Correction) -> None:
    for column in (tasks.c.retry_at, tasks.c.turn, waits.c.due, owed.c.due, runs.c.handlers_until):
        correction.shift(tx, column)
    correction.shift(tx, tasks.c.due, tasks.c.gate == Gate.JOB)
    # Any other instance works out anew what it waits for, which may be a time of day.
    waiting = tasks.c.due > tx.now, tasks.c.gate != Gate.JOB
    tx.run(tasks.update().where(*waiting).values(due=tx.now))
    for run in queries.live_runs(tx):
        timers = {
            event: Countdown(since and min(since, tx.now), seconds)
            for event, (since, seconds) in (run.timers or {}).items()
        }
        tx.run(runs.update().filter_by(id=run.id).values(due=tx.now, timers=timers or None))
    tx.signal(TIMERS)
