"""An instance's tries: each is one job, from its submission to its end."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from tockwork_server.errors import Invalid
from tockwork_server.jobs import queries as job_queries
from tockwork_server.jobs.model import Cause, Job, NewJob
from tockwork_tasks.workflow.definition.names import (
    FAILED,
    STARTED,
    SUBMIT_FAILED,
    SUBMITTED,
    SUCCEEDED,
)
from tockwork_tasks.workflow.engine import (
    destination,
    effective,
    journal,
    messages,
    queries,
    task_pool,
)
from tockwork_tasks.workflow.engine.rows import Gate, TaskRow
from tockwork_tasks.workflow.engine.run import Run
from tockwork_tasks.workflow.engine.try_job import args_of
from tockwork_tasks.workflow.events import timeouts

ORIGIN = "workflow"


def submit(run: Run, tasks: Iterable[TaskRow]) -> None:
    """Give each instance a job, whatever it waits for."""
    rows: list[tuple[TaskRow, NewJob]] = []
    for task in tasks:
        task_pool.withdraw(run, task)
        task.state, task.gate = "submitted", Gate.JOB
        task.submits, task.tries, task.heard = task.submits + 1, task.retried + 1, 0
        task.job = task.error = task.started = task.ended = None
        try:
            rows.append((task, _new_job(run, task)))
        except Invalid as error:
            _submission_failed(run, task, error.message)
    _enqueue(run, rows)


def _enqueue(run: Run, rows: Sequence[tuple[TaskRow, NewJob]]) -> None:
    ids = run.hub.jobs.enqueue(run.tx, [row for _, row in rows])
    for (task, _), id in zip(rows, ids, strict=True):
        task.job = id
    for task, row in rows:
        if not _may_be_refused(run, row.spec["command"]):
            _submitted(run, task)


def take_submission(run: Run, task: TaskRow, job: Job) -> None:
    """The batch system, or the host, has taken the job."""
    if task.gate == Gate.JOB and _may_be_refused(run, job.command):
        where = run.hub.runners[job.runner].whereabouts(job)
        _submitted(run, task, f" It is {where}." if job.external_id else "")


def _may_be_refused(run: Run, command: str) -> bool:
    job_type = run.hub.job_types.get(command)
    return command == effective.ASK_PLATFORM or bool(job_type and job_type.begins_later)


def _submitted(run: Run, task: TaskRow, more: str = "") -> None:
    journal.record(run, SUBMITTED, f"Submitted as job {task.job}.{more}", task)
    timeouts.time_job(run, task)
    task_pool.complete(run, task, SUBMITTED)


def take_back(run: Run, by: str, only: Sequence[TaskRow] | None = None) -> None:
    """Cancel the jobs that still wait for a slot. Their instances wait again, and lose no try."""
    chosen = None if only is None else {task.id for task in only if task.gate == Gate.JOB}
    if chosen == set():
        return
    run.flush()
    for task in run.adopt(queries.not_yet_started(run.tx, run.row.id)):
        if task.job and (chosen is None or task.id in chosen):
            run.cancels.append((task.job, by))
            journal.record(run, "taken back", "Its job had not started, so it waits again.", task)
            task.job, task.submits, task.tries = None, task.submits - 1, task.tries - 1
            _wait_again(run, task, run.tx.now)


def leave_absent_hosts(run: Run, up: Collection[str]) -> None:
    """Where a queued job's host is down, send the job to another host of its platform."""
    for task in run.adopt(queries.not_yet_started(run.tx, run.row.id)):
        job = job_queries.get(run.tx, task.job or 0)
        host = args_of(job).get("host") if job.command in effective.SCRIPTS else None
        if host is None or host in up or task.name not in run.flow.tasks:
            continue
        choice = args_of(job).get("answer"), args_of(job).get("passed_over", ())
        with suppress(Invalid):
            settings = effective.settings_of(run, task.point, task.name)
            if (destination.of(run, task, settings, *choice).node or run.row.node) in up:
                row = _new_job(run, task, *choice)
                run.cancels.append((job.id, f"the workflow, since {host!r} is not up"))
                _enqueue(run, [(task, row)])


def take_news(run: Run, task: TaskRow, job: Job) -> None:
    """Bring an instance up to date with its job. It is safe to repeat."""
    if task.gate != Gate.JOB or job.state == "queued":
        return
    if job.command == effective.ASK_PLATFORM:
        _take_platform(run, task, job)
        return
    if (job.external_id or job.has_begun) and SUBMITTED not in (task.outputs or ()):
        take_submission(run, task, job)  # its own hook came while the run was `behind`
    if task.state == "submitted" and _has_started(run, job):
        is_news = _tells_its_start(job) and not job.is_final
        task.state = "running"
        task.started = run.tx.now if is_news else job.started
        journal.record(run, STARTED, f"Started on {job.node}.", task)
        timeouts.time_job(run, task)
        task_pool.complete(run, task, STARTED)
        if job.started == run.tx.now and not job.is_final:
            return  # its process does not exist yet, so it has no messages
    messages.take_in(run, task, job)
    if job.is_final and task.gate == Gate.JOB:
        _ended(run, task, job)


def _has_started(run: Run, job: Job) -> bool:
    if _tells_its_start(job) and job.state != "succeeded":
        return messages.path_of(run.hub.home, job).exists()
    return job.has_begun


def _tells_its_start(job: Job) -> bool:
    """Whether its file of messages is the first sign of its task's start.

    As in Cylc, a task has not started while its job is in an init-script. And one that was handed
    over may be heard before a poll has seen it begin.
    """
    is_script = job.command in effective.SCRIPTS
    return is_script and (bool(args_of(job).get("starts_later")) or not job.has_begun)


def _take_platform(run: Run, task: TaskRow, job: Job) -> None:
    if job.state == "succeeded" and not job.cancelled_by:
        try:
            row = _new_job(run, task, job.result)
        except Invalid as error:
            _submission_failed(run, task, error.message, job.result)
        else:
            _enqueue(run, [(task, row)])
    elif job.is_final:
        task.held |= job.cancelled_by is not None
        _submission_failed(run, task, job.error or f"Cancelled by {job.cancelled_by}.")


def _new_job(
    run: Run, task: TaskRow, answer: str | None = None, passed_over: Sequence[str] = ()
) -> NewJob:
    settings = effective.settings_of(run, task.point, task.name)
    spec, handle = effective.job_of(run, task, settings, answer, passed_over)
    author = run.flow.author
    if run.row.trail:
        author = replace(author, trail=tuple(run.row.trail))
    return NewJob(spec, author, ORIGIN, run.row.name, handle=handle)


def _ended(run: Run, task: TaskRow, job: Job) -> None:
    if job.state == "succeeded":
        journal.record(run, SUCCEEDED, "It succeeded.", task)
        task_pool.finish(run, task, SUCCEEDED)
        return
    error = job.error or f"Its job ended as {job.state}."
    task.held |= job.state == "cancelled"  # so that no retry undoes a kill
    is_script = job.command in effective.SCRIPTS
    is_unreadable = job.cause == Cause.UNRUNNABLE
    if is_unreadable and not task.retried:
        task.outputs = [each for each in task.outputs or () if each not in (SUBMITTED, STARTED)]
    if is_unreadable or task.state == "submitted":
        if not (is_script and _try_next_host(run, task, job)):
            _submission_failed(run, task, error, args_of(job)["platform"] if is_script else None)
        return
    task.error, task.resubmitted = error, 0
    if job.timeout and job.cause == Cause.TIMED_OUT:
        journal.record(run, "execution time limit", error, task)
    delays = effective.settings_of(run, task.point, task.name).value("execution retry delays")
    if _retry(run, task, delays or (), task.retried, "retry"):
        task.retried += 1
    else:
        task.held = False
        journal.record(run, FAILED, error, task)
        task_pool.finish(run, task, FAILED)


def _try_next_host(run: Run, task: TaskRow, job: Job) -> bool:
    """Submit it again if its host could not take it. False if no host is left."""
    if not job.cancelled_by and (passed_over := (job.result or {}).get(effective.PASSED_OVER)):
        with suppress(Invalid):
            _enqueue(run, [(task, _new_job(run, task, args_of(job).get("answer"), passed_over))])
            return True
    return False


def _submission_failed(run: Run, task: TaskRow, error: str, platform: str | None = None) -> None:
    task.error = error
    settings = effective.settings_of(run, task.point, task.name)
    delays = destination.submission_retry_delays(run, settings, platform)
    if _retry(run, task, delays or (), task.resubmitted, "submission retry"):
        task.resubmitted += 1
    else:
        task.held = False
        journal.record(run, "submission failed", error, task)
        task_pool.finish(run, task, SUBMIT_FAILED)


def _retry(run: Run, task: TaskRow, delays: Sequence[float], spent: int, event: str) -> bool:
    if spent >= len(delays) or task.name not in run.flow.tasks:
        return False
    journal.record(run, event, f"{task.error} The next try is in {delays[spent]:g} s.", task)
    _wait_again(run, task, run.tx.now + delays[spent])
    return True


def _wait_again(run: Run, task: TaskRow, until: float) -> None:
    """Until the time given. Its prerequisites are not checked again."""
    task.state, task.gate, task.retry_at = "waiting", Gate.RETRY, until
    if task.name in run.flow.tasks:
        run.agenda.append((task, None))
    else:
        task_pool.leave(run, task, "It is no longer in the graph.")
