"""A task as a job type. The job lasts as long as the work that the task starts."""

from collections.abc import Iterable
from functools import partial

from tockwork_server.jobs import queries
from tockwork_server.jobs.model import Cause, Outcome
from tockwork_server.parts import Parts
from tockwork_server.registry import Task
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.job_type import JobType


def job_types(hub: Parts, tasks: Iterable[Task]) -> list[JobType]:
    return [
        JobType(
            task.name,
            task.schema["description"],
            partial(_run, hub, task),
            task.schema["args"],
            role=task.role,
            kind="task",
            vet=partial(task.admit, hub),
            holds_slot=False,
        )
        for task in tasks
        if task.writes and not task.is_for_people
    ]


async def _run(hub: Parts, task: Task, attempt: Attempt) -> Outcome:
    job = attempt.job
    if attempt.resumed:
        job = await hub.store.read(lambda db: queries.get(db, job.id))
    result = job.handle
    if result is None:
        if attempt.early_end:
            return attempt.early_end
        call = task.admit(hub, attempt.job.caller, attempt.job.args)
        call.job = attempt.job
        result = await attempt.write_once(await task.stage(call))
    if result is None:
        return Outcome(Cause.LOST)  # the attempt is no longer this node's, so nothing is recorded
    if (work := task.handler.work) is None:
        return Outcome(Cause.SUCCEEDED, result)
    if outcome := await attempt.unless_stopped(work.follow(hub, result)):
        return outcome
    await hub.store.insist(lambda tx: work.cancel(hub, tx, result))
    return attempt.stop.result()
