"""What would take a run that has stopped to its end."""

from typing import NamedTuple

from tockwork_server import advice
from tockwork_server.advice import Action
from tockwork_server.errors import Conflict, counted
from tockwork_server.handlers import Progress, Result
from tockwork_server.jobs import queries as job_table
from tockwork_server.jobs.model import Job
from tockwork_server.store.transaction import Reader
from tockwork_tasks.plan import queries
from tockwork_tasks.plan.rows import RunRow

STOPPED = ("failed", "cancelled")

_JOB_IN_A_RESULT = {"job.submit": "id", "job.retry": "id", "clockwork.fire": "job"}


class _AtJob(NamedTuple):
    """The job of a run's present step, however deep in plans."""

    awaited: int | None = None  # the step started it, and waits for it or failed with it
    failed: Job | None = None  # the step only waits for it, so a resume does not run it again

    @property
    def id(self) -> int | None:
        return self.failed.id if self.failed else self.awaited


def actions(db: Reader, run: RunRow) -> list[Action]:
    """In the order in which to take them."""
    return _actions(run, _at_job(db, run)) if run.state in STOPPED else []


def how_to_go_on(db: Reader, run: RunRow) -> str:
    return _advice(_at_job(db, run))


def progress(db: Reader, started: Result) -> Progress | None:
    if (run := queries.find_run(db, started["id"])) is None:
        return None
    show = Action(f"Show run {run.id} of the plan", "plan.get", {"id": run.id})
    at = _at_job(db, run)
    if run.state not in STOPPED:
        return Progress([advice.read_log(at.id), show] if at.id else [show], job=at.id)
    step = queries.step(db, run.id, run.done + 1)
    is_partly_done = step and (step.items_done or queries.awaited_plan(db, run))
    parts = [counted(run.done, "finished step")] if run.done else []
    parts += [f"the finished part of step {run.done + 1}"] if is_partly_done else []
    finished = " and ".join(parts) or None
    return Progress([*_actions(run, at), show], _advice(at), finished, at.id)


def refuse_in_vain(db: Reader, run: RunRow) -> None:
    if job := (at := _at_job(db, run)).failed:
        raise Conflict(
            f"Run {run.id} waits for job {job.id}, which ended as {job.state}, so it would only "
            "fail again. Retry that job first.",
            code="job_failed",
            actions=_actions(run, at),
        )


def _actions(run: RunRow, at: _AtJob) -> list[Action]:
    read = [advice.read_log(at.id)] if at.id else []
    retry = [advice.retry(at.failed.id)] if at.failed else []
    return [*read, *retry, Action(f"Resume run {run.id}", "plan.resume", {"id": run.id})]


def _advice(at: _AtJob) -> str:
    if at.id is None:
        return "Resume the run to go on from the step that stopped it."
    mend = f"Read the log of job {at.id} and mend the cause."
    if at.failed:
        return f"{mend} Retry that job, then resume the run."
    return f"{mend} A resume then runs that job again."


def _at_job(db: Reader, run: RunRow) -> _AtJob:
    while child := queries.awaited_plan(db, run):
        run = child
    step = queries.step(db, run.id, run.done + 1)
    if step and step.task in _JOB_IN_A_RESULT:
        result = step.result if run.state in STOPPED else step.begun
        return _AtJob(awaited=result.get(_JOB_IN_A_RESULT[step.task]) if result else None)
    job = step and step.task == "job.wait" and step.result and job_table.find(db, step.result["id"])
    return _AtJob(failed=job if job and job.is_final and job.state != "succeeded" else None)
