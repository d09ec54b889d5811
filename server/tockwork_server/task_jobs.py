"""A task as a job type. The job lasts as long as the work that the task starts."""

import asyncio
from collections.abc import Iterable
from functools import partial

from tockwork_server.handlers import Result, Work
from tockwork_server.jobs import lifecycle, queries
from tockwork_server.jobs.model import Cause, Outcome
from tockwork_server.parts import Parts
from tockwork_server.registry import Task
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.job_type import JobType
from tockwork_server.store.transaction import Tx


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
        if attempt.stop.done():
            return attempt.stop.result()
        result = await _call_once(hub, task, attempt)
    if result is None:
        return Outcome(Cause.LOST)  # the attempt is no longer this node's, so nothing is recorded
    if task.handler.work is None:
        return Outcome(Cause.SUCCEEDED, result)
    return await _follow(hub, task.handler.work, result, attempt.stop)


async def _call_once(hub: Parts, task: Task, attempt: Attempt) -> Result | None:
    """Call the task, and keep its result with the job in the same transaction."""
    call = task.admit(hub, attempt.job.caller, attempt.job.args)
    call.job = attempt.job
    write = await task.stage(call)

    def once(tx: Tx) -> Result | None:
        job = lifecycle.current(tx, attempt.job)
        if job is None:
            return None
        result: Result = write(tx) if job.handle is None else job.handle
        lifecycle.keep_handle(tx, job, result)
        return result

    return await hub.store.write(once)


async def _follow(hub: Parts, work: Work, result: Result, stop: asyncio.Future[Outcome]) -> Outcome:
    ending = asyncio.ensure_future(work.follow(hub, result))
    try:
        await asyncio.wait([ending, stop], return_when=asyncio.FIRST_COMPLETED)
        if ending.done():
            return ending.result()
        await hub.store.insist(lambda tx: work.cancel(hub, tx, result))
        return stop.result()
    finally:
        ending.cancel()
