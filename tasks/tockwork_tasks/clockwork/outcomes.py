"""What a job's end means for its run and its schedule, and how old runs end."""

from collections.abc import Sequence

import sqlalchemy as sa

from tockwork_server import events
from tockwork_server.errors import Conflict
from tockwork_server.jobs.model import Job
from tockwork_server.parts import Parts
from tockwork_server.store.lists import among
from tockwork_server.store.transaction import Tx
from tockwork_tasks.clockwork import changes, queries, words
from tockwork_tasks.clockwork.batch import announce, start_waiting
from tockwork_tasks.clockwork.model import Run, Schedule
from tockwork_tasks.clockwork.tables import runs, schedules
from tockwork_tasks.job import why as job_why

PRUNED_AT_ONCE = 1000


_OF_JOBS = (
    sa.select(runs.c.job, schedules.c.id, schedules.c.name, schedules.c.failing)
    .join_from(runs, schedules, schedules.c.id == runs.c.schedule)
    .where(among(runs.c.job, "jobs"))
    .order_by(schedules.c.id)
    .with_for_update(of=schedules, key_share=True)
)
_RUN_OF_JOB = sa.select(runs).where(runs.c.job == sa.bindparam("job"))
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
    troubled = {id for job, id, _, failing in owners if failing or jobs[job].state != "succeeded"}
    for job, id, _, _ in owners:
        if id in troubled and (schedule := queries.by_id(tx, id)):
            _tell_people(hub, tx, schedule, Run(*tx.one(_RUN_OF_JOB, {"job": job})), jobs[job])
    for id in tx.scalars(_WITH_WAITING_RUNS, {"ids": [owner.id for owner in owners]}):
        if schedule := queries.by_id(tx, id):
            start_waiting(hub, tx, schedule)


def _reopened(tx: Tx, job: Job) -> None:
    schedule = queries.find(tx, job.owner or "")
    other = schedule and queries.first_running(tx, schedule.id)
    if schedule and other and schedule.while_busy != "parallel":
        raise Conflict(
            f"The runs of {schedule.name!r} do not overlap, and its job {other.job} has not ended. "
            "Try again after that, or start a new run.",
            code="busy",
            actions=[words.run_now(schedule.name)],
        )
    tx.update(runs, [{"old_job": job.id, "outcome": "running", "ended": None}])
    events.emit(tx, "run.changed", name=job.owner)


def prune(hub: Parts, tx: Tx, before: float) -> bool:
    """A schedule's own row says how far it has fired, so no time fires again once its run is gone."""
    more_changes = changes.prune(tx, before)
    return queries.prune(tx, before, PRUNED_AT_ONCE) == PRUNED_AT_ONCE or more_changes


def _tell_people(hub: Parts, tx: Tx, schedule: Schedule, run: Run, job: Job) -> None:
    failed = job.state in ("failed", "lost")
    if failed or (schedule.failing and job.state == "succeeded"):
        what = words.of_run(schedule, queries.Record(run, error=job.error))
        message = f"{schedule.name!r}{'' if failed else ' works again'}: {what}"
        kind = job.state if failed else "recovered"
        actions = job_why.ended(hub, tx, job).actions if failed else []
        hub.inbox.post(tx, words.notice(schedule, kind, message, job.id, actions))
        queries.change(tx, schedule.id, failing=failed)
