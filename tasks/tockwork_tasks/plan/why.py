"""What would take a run that has stopped to its end."""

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


def actions(db: Reader, run: RunRow) -> list[Action]:
    """In the order in which to take them."""
    if run.state not in STOPPED:
        return []
    job = _failed_job(db, run)
    first = [advice.read_log(job.id), advice.retry(job.id)] if job else []
    if job is None and (id := _awaited_job(db, run)):
        first = [advice.read_log(id)]
    return [*first, Action(f"Resume run {run.id}", "plan.resume", {"id": run.id})]


def how_to_go_on(db: Reader, run: RunRow) -> str:
    if job := _failed_job(db, run):
        return (
            f"Read the log of job {job.id} and mend the cause. Retry that job, then resume the run."
        )
    if id := _awaited_job(db, run):
        return f"Read the log of job {id} and mend the cause. A resume then runs that job again."
    return "Resume the run to go on from the step that stopped it."


def progress(db: Reader, started: Result) -> Progress | None:
    if (run := queries.find_run(db, started["id"])) is None:
        return None
    show = Action(f"Show run {run.id} of the plan", "plan.get", {"id": run.id})
    failed = _failed_job(db, run)
    job = failed.id if failed else _awaited_job(db, run)
    if run.state not in STOPPED:
        return Progress([advice.read_log(job), show] if job else [show], job=job)
    step = queries.step(db, run.id, run.done + 1)
    is_partly_done = step and (step.items_done or queries.awaited_plan(db, run))
    parts = [counted(run.done, "finished step")] if run.done else []
    parts += [f"the finished part of step {run.done + 1}"] if is_partly_done else []
    finished = " and ".join(parts) or None
    return Progress([*actions(db, run), show], how_to_go_on(db, run), finished, job)


def refuse_in_vain(db: Reader, run: RunRow) -> None:
    if job := _failed_job(db, run):
        raise Conflict(
            f"Run {run.id} waits for job {job.id}, which ended as {job.state}, so it would only "
            "fail again. Retry that job first.",
            code="job_failed",
            actions=actions(db, run),
        )


def _awaited_job(db: Reader, run: RunRow) -> int | None:
    """The job that the present step started, and waits for or failed with, however deep in plans."""
    if child := queries.awaited_plan(db, run):
        return _awaited_job(db, child)
    step = queries.step(db, run.id, run.done + 1)
    if step is None or step.task not in _JOB_IN_A_RESULT:
        return None
    result = step.result if run.state in STOPPED else step.begun
    return result.get(_JOB_IN_A_RESULT[step.task]) if result else None


def _failed_job(db: Reader, run: RunRow) -> Job | None:
    """The job that the run stopped at, in a step of its own or of a plan that it waits for."""
    if child := queries.awaited_plan(db, run):
        return _failed_job(db, child)
    step = queries.step(db, run.id, run.done + 1)
    job = step and step.task == "job.wait" and step.result and job_table.find(db, step.result["id"])
    return job if job and job.is_final and job.state != "succeeded" else None
