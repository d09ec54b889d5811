"""What a job's start and end, and the passing of time, do to a run."""

import logging
from collections.abc import Callable, Sequence

from tockwork_server.advice import Action
from tockwork_server.errors import Conflict
from tockwork_server.jobs import lifecycle
from tockwork_server.jobs import queries as job_table
from tockwork_server.jobs.model import Job
from tockwork_server.parts import Parts
from tockwork_server.store.database import outage
from tockwork_server.store.transaction import Tx
from tockwork_tasks.workflow.definition.model import XtriggerCall
from tockwork_tasks.workflow.definition.names import EXPIRED
from tockwork_tasks.workflow.engine import (
    advance,
    effective,
    journal,
    locks,
    queries,
    task_pool,
    tries,
    triggers,
)
from tockwork_tasks.workflow.engine.rows import Gate, RunRow, TaskRow
from tockwork_tasks.workflow.engine.run import Run
from tockwork_tasks.workflow.events import timeouts
from tockwork_tasks.workflow.versions import DefinitionCache, key_of

log = logging.getLogger(__name__)


def on_jobs(hub: Parts, tx: Tx, jobs: Sequence[Job]) -> None:
    for job in jobs:
        if job.state == "queued":
            raise Conflict(
                f"Job {job.id} is one try of a task in the workflow {job.owner!r}. "
                "To run that task again, trigger it.",
                code="workflow_job",
                actions=[
                    Action("Ask how the workflow stands", "workflow.why", {"name": job.owner})
                ],
            )
    _close(hub, tx, [job for job in jobs if job.is_final and job.command in effective.SCRIPTS])
    try:
        with tx.contained():
            _take(hub, tx, jobs, _take_change)
    except Exception as error:
        if outage(error):
            raise
        # The runs' timers try again, and abort a run if that fails too.
        log.exception("A workflow could not take the news of job %d", jobs[0].id)
        for row, _ in locks.runs_of_jobs(tx, [job.id for job in jobs]):
            fall_behind(hub, tx, row)


def job_has_news(hub: Parts, tx: Tx, job: Job) -> None:
    _take(hub, tx, [job], tries.take_news)


def _take_change(run: Run, task: TaskRow, job: Job) -> None:
    is_submission = job.state == "running" and job.pending
    (tries.take_submission if is_submission else tries.take_news)(run, task, job)


def _take(
    hub: Parts, tx: Tx, jobs: Sequence[Job], take: Callable[[Run, TaskRow, Job], None]
) -> None:
    """Each run is opened once, for all of its jobs."""
    by_id = {job.id: job for job in jobs}
    for row, found in locks.runs_of_jobs(tx, list(by_id)):
        if hub.service(DefinitionCache).peek(key_of(row)) is None:
            # Building it here would hold up every writer. The job's own row keeps the news.
            fall_behind(hub, tx, row)
            continue
        with advance.changing(hub, tx, row, in_steps=True) as run:
            for id, task in zip(found, run.adopt(found.values()), strict=True):
                task_pool.settle(run)
                if task.job == id:
                    take(run, task, by_id[id])


def _close(hub: Parts, tx: Tx, scripts: Sequence[Job]) -> None:
    lifecycle.drop_handles(tx, scripts)  # their job files, which by now are in the run folder
    for job in scripts:
        if token := (job.env or {}).get("TOCKWORK_TOKEN"):  # as in a job of data format 1
            hub.tokens.remove(tx, token)


def fall_behind(hub: Parts, tx: Tx, row: RunRow) -> None:
    """Have the run's node hold its instances against their jobs."""
    run = Run(hub, tx, row)
    row.behind = True
    run.wake_at(tx.now)
    run.save()


def tick(hub: Parts, tx: Tx, row: RunRow) -> dict[str, XtriggerCall]:
    """Do all that is due, and give the xtrigger calls to make."""
    calls = {}
    with advance.changing(hub, tx, row, in_steps=True) as run:
        if row.behind:
            row.behind = False
            for task in run.at_gate(Gate.JOB):
                if task.job and (job := job_table.find(tx, task.job)):
                    tries.take_news(run, task, job)
        row.due = None
        if row.is_live:
            _ring_clocks(run)
            task_pool.continue_fanout(run)
            calls = triggers.take_due_calls(run)
            task_pool.settle(run)
            run.flush()
            run.wake_at(queries.next_due(tx, row.id))
            # An operation that ran out of rounds may have left a release undone.
            run.pool_changed, run.released_to = True, None
    return calls


def _ring_clocks(run: Run) -> None:
    run.flush()
    for task in run.adopt(queries.due(run.tx, run.row.id, run.sure_now)):
        if task.gate == Gate.JOB:
            timeouts.ring_for_job(run, task)
        if not task.is_waiting:
            continue
        if (expiry := task_pool.expiry(run, task)) is not None and expiry <= run.sure_now:
            journal.record(run, EXPIRED, "Its time had passed before it could run.", task)
            task_pool.finish(run, task, EXPIRED)
        else:
            run.agenda.append((task, None))
