"""Seeing the attempts of one slot through: start or resume them, and record each end."""

import asyncio
import errno
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial

from tockwork_server.errors import Refusal, Unavailable
from tockwork_server.home import NO_ROOM
from tockwork_server.jobs.model import Cause, End, Job, Outcome, failed, timed_out
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.env_file import BadEnvFile
from tockwork_server.runners.job_type import JobType
from tockwork_server.runners.runner import Runner

log = logging.getLogger(__name__)

# For an attempt that the table no longer gives to this node. The guard keeps it from being recorded.
TAKEN = Outcome(Cause.LOST)

# The machine is short of something. The job has not begun, and can wait until there is room.
_SHORTAGES = (*NO_ROOM, errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.ENOMEM)


class Slot:
    """What runs together: a lone job, or a batch of one type. Only with `holds_slot` is it counted."""

    def __init__(
        self,
        attempts: list[Attempt],
        runner: Runner,
        job_types: Mapping[str, JobType],
        is_ours: Callable[[Job], Awaitable[bool]],
    ) -> None:
        self.attempts = attempts  # whose ends are not recorded yet
        self.job = attempts[0].job
        self._runner = runner
        self._job_types = job_types
        self._is_ours = is_ours

    async def see_through(self, record: Callable[["Slot", list[End]], Awaitable[None]]) -> None:
        beside: list[asyncio.TimerHandle | asyncio.Task[None]] = [
            _time_limit(each, each.job.timeout) for each in self.attempts if _is_timed(each.job)
        ]
        if (job_type := self._job_types.get(self.job.command)) and job_type.listen:
            beside.append(asyncio.create_task(job_type.listen(self.attempts[0])))
        try:
            while self.attempts:
                if ends := await self._next_ends():
                    await record(self, ends)
            self._runner.tidy(self.job)
        finally:
            for each in beside:
                each.cancel()

    async def _next_ends(self) -> list[End]:
        try:
            return await self._run(self.attempts)
        except BadEnvFile as error:
            return self._all(failed(str(error)))
        except Refusal as refusal:
            if not isinstance(refusal, Unavailable):
                return self._all(failed(refusal.message))
            log.warning("Job %d must wait: %s", self.job.id, refusal)
        except Exception as error:
            if not (isinstance(error, OSError) and error.errno in _SHORTAGES):
                log.exception("The runner of job %d failed", self.job.id)
                return self._all(failed("Its runner failed. See the Hub's log."))
            log.warning("Job %d must wait: %s", self.job.id, error)
        for attempt in self.attempts:
            attempt.resumed, attempt.follow = True, None
        await asyncio.sleep(1)
        return []

    async def _run(self, attempts: Sequence[Attempt]) -> list[End]:
        first = attempts[0]
        if first.follow:
            return [End(first.job, await first.follow())]
        if first.resumed and (ends := await self._resume(attempts)) is not None:
            return ends
        if not await self._is_ours(first.job):
            return self._all(TAKEN)
        job_type = self._job_types.get(first.job.command)
        if job_type is None or job_type.runner != first.job.runner:
            return self._all(None)
        return _admit(job_type, attempts) or await job_type.start(attempts)

    async def _resume(self, attempts: Sequence[Attempt]) -> list[End] | None:
        resume = partial(self._runner.resume, attempts)
        job_type = self._job_types.get(attempts[0].job.command)
        if job_type and job_type.rejoin:
            return await job_type.rejoin(attempts[0], resume)
        return await resume()

    def _all(self, outcome: Outcome | None) -> list[End]:
        return [End(attempt.job, outcome) for attempt in self.attempts]


def _admit(job_type: JobType, attempts: Sequence[Attempt]) -> list[End]:
    """The ends of those that the type refuses. It may have changed since they were queued."""
    refused = []
    for attempt in attempts:
        try:
            attempt.args = job_type.admit_at_start(attempt.job.caller, attempt.job.args)
        except Refusal as refusal:
            error = f"Refused at its start: {refusal}"
            refused.append(End(attempt.job, Outcome(Cause.FAILED, error=error, hopeless=True)))
    return refused


def _is_timed(job: Job) -> bool:
    """Another runner counts from the true start of the work."""
    return job.timeout is not None and job.runner is None


def _time_limit(attempt: Attempt, limit: float | None) -> asyncio.TimerHandle:
    assert limit
    spent = max(attempt.machine.clock() - (attempt.job.started or 0), 0) if attempt.resumed else 0
    return asyncio.get_running_loop().call_later(limit - spent, attempt.end_early, timed_out(limit))
