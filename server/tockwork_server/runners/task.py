"""A task as a job type. The job lasts as long as the work that the task starts."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from tockwork_server.handlers import Result, Work
from tockwork_server.jobs import lifecycle, queries
from tockwork_server.jobs.attempt import Attempt
from tockwork_server.jobs.model import Outcome
from tockwork_server.jobs.types import JobType
from tockwork_server.registry import Task
from tockwork_server.store.transaction import Tx

if TYPE_CHECKING:
    from tockwork_server.hub import Hub


def as_job_type(task: Task) -> JobType:
    return JobType(
        task.name,
        task.schema["description"],
        partial(_run, task),
        task.schema["args"],
        role=task.role,
        kind="task",
        vet=task.admit,
        holds_slot=False,
    )


async def _run(task: Task, attempt: Attempt) -> Outcome:
    hub, job = attempt.hub, attempt.job
    if attempt.resumed:
        job = await hub.store.read(lambda db: queries.get(db, job.id))
    result = job.handle
    if result is None:
        if attempt.stop.done():
            return attempt.stop.result()
        result = await _call_once(task, attempt)
    if result is None:
        return Outcome("lost")  # the attempt is no longer this node's, so nothing is recorded
    if task.handler.work is None:
        return Outcome("succeeded", result)
    return await _follow(hub, task.handler.work, result, attempt.stop)


async def _call_once(task: Task, attempt: Attempt) -> Result | None:
    """Call the task, and keep its result with the job in the same transaction."""
    hub = attempt.hub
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


async def _follow(hub: "Hub", work: Work, result: Result, stop: asyncio.Future[Outcome]) -> Outcome:
    ending = asyncio.ensure_future(work.follow(hub, result))
    try:
        await asyncio.wait([ending, stop], return_when=asyncio.FIRST_COMPLETED)
        if ending.done():
            return ending.result()
        await hub.store.insist(lambda tx: work.cancel(hub, tx, result))
        return stop.result()
    finally:
        ending.cancel()
