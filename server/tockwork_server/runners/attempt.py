"""One try at a job, as its runner sees it."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from tockwork_server.home import Home
from tockwork_server.jobs import lifecycle, logs
from tockwork_server.jobs.model import Job, Outcome
from tockwork_server.runners.machine import Machine
from tockwork_server.runners.process_tree import Mark
from tockwork_server.store.transaction import Tx

T = TypeVar("T")

HOME_VARIABLE = "TOCKWORK_JOB_HOME"


def status_path_of(home: Home, job: Job) -> Path:
    """The jobs of a batch share theirs."""
    # The time keeps a file from another database, or from before a restore, from matching.
    whose = f"{job.batch}.0" if job.batch else f"{job.id}.{job.attempt}"
    return home.attempts / f"{whose}.{job.started}"


class Attempt:
    has_log = True  # False spares a look at the disk
    # Set by a runner that has begun the work beside others, and must be asked again for its end.
    follow: Callable[[], Awaitable[Outcome | None]] | None = None

    def __init__(self, machine: Machine, job: Job, *, resumed: bool) -> None:
        self.machine = machine
        self.job = job
        self.resumed = resumed  # claimed before a restart, so it may have begun already
        self.args: dict[str, Any] = job.args  # with the job type's defaults, once it is admitted
        self.stop: asyncio.Future[Outcome] = asyncio.Future()  # once the runner must end the work

    @property
    def early_end(self) -> Outcome | None:
        """The outcome to report, if the attempt has been told to stop."""
        return self.stop.result() if self.stop.done() else None

    @cached_property
    def log_path(self) -> Path:
        return logs.path_of(self.machine.home, self.job.id, self.job.attempt)

    @cached_property
    def status_path(self) -> Path:
        return status_path_of(self.machine.home, self.job)

    @property
    def mark(self) -> Mark:
        return Mark(str(self.job.id), str(self.job.started))

    def variables(self) -> dict[str, str]:
        """What the job's process is told, on top of the Hub's environment."""
        job = self.job
        return {"TOCKWORK_ATTEMPT": str(job.attempt), **self.mark.as_variables(), **(job.env or {})}

    def access(self, at_most: str = "admin") -> dict[str, str]:
        """The variables with which a client on this machine calls the job's own Hub, as the job."""
        machine = self.machine
        key = machine.keys.key_of(self.job, at_most)
        return {HOME_VARIABLE: str(machine.home.root), "TOCKWORK_JOB_KEY": key}

    def args_as_text(self) -> str:
        return json.dumps(self.args, ensure_ascii=False)

    def end_early(self, outcome: Outcome) -> None:
        if not self.stop.done():
            self.stop.set_result(outcome)

    async def unless_stopped(self, work: Awaitable[T]) -> T | None:
        """What the work gives. If the attempt must end first, that is cancelled, and this is None."""
        task = asyncio.ensure_future(work)
        try:
            either: list[asyncio.Future[Any]] = [task, self.stop]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            return task.result() if task.done() else None
        finally:
            task.cancel()

    async def write_once(self, write: Callable[[Tx], T]) -> T | None:
        """What the write gives is kept as the job's handle, so a resumed attempt does not repeat it.

        None if the attempt is no longer this node's.
        """

        def once(tx: Tx) -> T | None:
            if (job := lifecycle.current(tx, self.job)) is None:
                return None
            handle: T = write(tx) if job.handle is None else job.handle
            lifecycle.keep_handle(tx, job, handle)
            return handle

        return await self.machine.store.write(once)
