"""Where attempts run, and how they are found again there after a restart of the Hub."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tockwork_server.jobs.model import End, Job, Outcome, cancelled
from tockwork_server.runners import batches, status
from tockwork_server.runners.attempt import Attempt, status_path_of
from tockwork_server.runners.machine import Machine
from tockwork_server.runners.process_tree import Mark


class Runner(ABC):
    name: str | None  # a job's `runner`

    @abstractmethod
    async def resume(self, attempts: Sequence[Attempt]) -> list[End] | None:
        """The ends of some, with `follow` set on any other; or None if the work has yet to begin."""

    @abstractmethod
    def has_begun(self, job: Job) -> bool:
        """Whether this base folder shows that the job's attempt has begun."""

    @abstractmethod
    def whereabouts(self, job: Job) -> str:
        """Where a running job's work is, in words that follow "It is running"."""

    @abstractmethod
    def tidy(self, job: Job) -> None:
        """Only once the ends are recorded, or else a restart would begin the work again."""

    @abstractmethod
    async def end_strays(self, running: Sequence[Job]) -> list[tuple[int, int]]:
        """End all work but that of these jobs. Gives each job and attempt that may have a log."""

    @abstractmethod
    async def run(self) -> None:
        """Its work in the background."""


class Local(Runner):
    """Processes and Python workers on this machine, and work that leaves nothing outside the store."""

    name = None

    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    async def run(self) -> None:
        await self._machine.open_logs.run()

    async def resume(self, attempts: Sequence[Attempt]) -> list[End] | None:
        if attempts[0].job.batch is None:
            outcome = await _follow(attempts[0])
            return [End(attempts[0].job, outcome)] if outcome else None
        ends, last = batches.split(attempts)
        if last:
            last.follow = partial(_follow_in_batch, last)
        return ends

    def has_begun(self, job: Job) -> bool:
        return status.read(status_path_of(self._machine.home, job)).pid is not None

    def whereabouts(self, job: Job) -> str:
        return f"on {job.node!r}"

    def tidy(self, job: Job) -> None:
        status_path_of(self._machine.home, job).unlink(missing_ok=True)
        if job.batch:
            batches.output_path(self._machine.home, job).unlink(missing_ok=True)

    async def end_strays(self, running: Sequence[Job]) -> list[tuple[int, int]]:
        home = self._machine.home
        wanted = {status_path_of(home, job) for job in running}
        strays = set(home.attempts.glob("[0-9]*.[0-9]*.*")) - wanted
        return await asyncio.gather(*map(self._end_stray, strays))

    async def _end_stray(self, path: Path) -> tuple[int, int]:
        job, attempt, claimed = path.name.split(".", 2)
        found, machine = status.read(path), self._machine
        if found.pid and not found.outcome:
            session, mark = found.pid if found.held else None, Mark(str(found.job or job), claimed)
            await machine.processes.end(session, mark, machine.settings.node["kill_grace"], [path])
        path.unlink(missing_ok=True)
        return int(job), int(attempt)


async def _follow(attempt: Attempt) -> Outcome | None:
    """If a job that is cancelled has failed or vanished, that was an earlier Hub's doing."""
    outcome, by = await status.follow(attempt), attempt.job.cancelled_by
    if outcome and by and outcome.state != "succeeded":
        return cancelled(by)._replace(exit_code=outcome.exit_code)
    return outcome


async def _follow_in_batch(attempt: Attempt) -> Outcome | None:
    outcome = await _follow(attempt)
    batches.take_log(attempt, is_last=True)
    return outcome
