"""What a job's end means for its run and its schedule, and how old runs end."""

from collections.abc import Sequence

import sqlalchemy as sa

from tockwork_server import events
from tockwork_server.advice import cancel
from tockwork_server.errors import Conflict
from tockwork_server.jobs.model import Job
from tockwork_server.parts import Parts
from tockwork_server.store.lists import among
from tockwork_server.store.transaction import Tx
from tockwork_tasks.clockwork import (
    changes,
    drops,
    end_notices,
    history,
    queries,
    run_queries,
    words,
)
from tockwork_tasks.clockwork.model import RunRow, Schedule
from tockwork_tasks.clockwork.new_runs import announce
from tockwork_tasks.clockwork.tables import runs, schedules
from tockwork_tasks.clockwork.waiting_runs import start_waiting

PRUNED_AT_ONCE = 1000

_SUCCESS_MATTERS = (
    schedules.c.failing | (schedules.c.notify_on != "failure") | (runs.c.reason == "backfill")
)
_OF_JOBS = (
    sa.select(runs.c.job, schedules.c.id, schedules.c.name, _SUCCESS_MATTERS)
    .join_from(runs, schedules, schedules.c.id == runs.c.schedule)
    .where(among(runs.c.job, "jobs"))
    .order_by(schedules.c.id)
    .with_for_update(of=schedules, key_share=True)
)
_IN_FULL = (
    sa.select(schedules, runs)
    .join_from(runs, schedules, schedules.c.id == runs.c.schedule)
    .where(among(runs.c.job, "jobs"))
    .order_by(runs.c.job)
)
_WITH_WAITING_RUNS = (
    sa.select(runs.c.schedule)
    .where(among(runs.c.schedule, "ids"), runs.c.ended.is_(None), runs.c.outcome == "waiting")
    .distinct()
)


def on_jobs(hub: Parts, tx: Tx, jobs: Sequence[Job]) -> None:
    for job in jobs:
        if job.state == "queued":
            _reopened(tx, job)
    if ended := {job.id: job for job in jobs if job.is_final}:
        _ended(hub, tx, ended)


def _ended(hub: Parts, tx: Tx, jobs: dict[int, Job]) -> None:
    """A schedule is read whole only if there is a notice to post or a run to start."""
    owners = tx.all(_OF_JOBS, {"jobs": list(jobs)})
    ends = [{"old_job": job.id, "outcome": job.state, "ended": job.ended} for job in jobs.values()]
    tx.update(runs, ends)
    announce(tx, {owner.name for owner in owners})
    notable = {id for job, id, _, matters in owners if matters or jobs[job].state != "succeeded"}
    if notable:
        _look_closer(hub, tx, {job: jobs[job] for job, id, _, _ in owners if id in notable})
    for id in tx.scalars(_WITH_WAITING_RUNS, {"ids": [owner.id for owner in owners]}):
        if schedule := queries.by_id(tx, id):
            start_waiting(hub, tx, schedule)


def _look_closer(hub: Parts, tx: Tx, jobs: dict[int, Job]) -> None:
    width, seen = len(schedules.c), dict[int, Schedule]()
    for row in tx.all(_IN_FULL, {"jobs": list(jobs)}):
        schedule, run = seen.setdefault(row[0], Schedule(*row[:width])), RunRow(*row[width:])
        assert run.job
        end_notices.tell(hub, tx, schedule, run, jobs[run.job])
        if (run.reason, run.outcome) == ("backfill", "succeeded"):
            drops.make_up(tx, run)


def _reopened(tx: Tx, job: Job) -> None:
    schedule = queries.find(tx, job.owner or "")
    other = schedule and run_queries.first_running(tx, schedule.id)
    if schedule and other and other.job and schedule.while_busy != "parallel":
        new_run = [] if schedule.while_busy == "skip" else [words.run_now(schedule.name)]
        raise Conflict(
            f"The runs of {schedule.name!r} do not overlap, and its job {other.job} has not ended. "
            "Try again after that, or cancel it.",
            code="busy",
            actions=[cancel(other.job), *new_run],
        )
    anew = {"outcome": "running", "ended": None, "queued": tx.now, "warn_at": None}
    tx.update(runs, [{"old_job": job.id, **anew}])
    events.emit(tx, "run.changed", name=job.owner)


def prune(hub: Parts, tx: Tx, before: float) -> bool:
    """A schedule's own row says how far it has fired, so no time fires again once its run is gone."""
    more_changes = changes.prune(tx, before)
    return history.prune(tx, before, PRUNED_AT_ONCE) == PRUNED_AT_ONCE or more_changes
