"""Running a Python function's jobs in warm workers.

Waking a worker costs more than a short job does, so a function that has been quick gets several jobs
at once. If one of them proves slow, those behind it go back to the queue.
"""

import asyncio
import errno
import os
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tockwork_server.jobs.model import End, Outcome, failed
from tockwork_server.runners import batches, env_file, status
from tockwork_server.runners.attempt import HOME_VARIABLE, Attempt
from tockwork_server.runners.job_type import InBatches
from tockwork_server.runners.process import existing_folder, no_folder, start_of_paths
from tockwork_server.runners.python_link import (
    BatchRequest,
    Link,
    Reply,
    Signature,
    SignatureRequest,
    WorkerSpec,
)
from tockwork_server.runners.python_pool import PythonPool

BATCH_SECONDS = 0.005  # for which a batch is meant to run
LARGEST_BATCH = 256
PATIENCE = 0.05  # seconds until a batch is found slow
LONGEST_IMPORT = 60  # seconds, for reading a signature

_OF_THE_HUBS_PYTHON = ("PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV")


@dataclass(eq=False)
class PythonFunction(InBatches):
    """Calls `module:function`, with a job's arguments as keywords."""

    pool: PythonPool
    function: str
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: str | None = None
    env_file: str | None = None
    interpreter: str | None = None

    def __post_init__(self) -> None:
        self._home = self.pool.machine.home
        self._base = start_of_paths(self._home, self.cwd)
        self._kind = object()  # of its workers
        self._secrets: dict[str, str] = {}  # that those have

    async def start(self, attempts: Sequence[Attempt]) -> list[End]:
        folder = existing_folder(self._home, self.cwd)
        if folder is None:
            return [End(each.job, no_folder(self.cwd)) for each in attempts]
        secrets = self._read_env_file()
        if attempts[0].job.batch:
            attempts[0].status_path.touch(0o600)
        worker = await self._hire(secrets)
        if isinstance(worker, Outcome):
            return [End(each.job, worker) for each in attempts]
        if ends := [End(a.job, it) for a in attempts if (it := status.reason_not_to_begin(a))]:
            self.pool.rest(worker)
            return ends
        reply = worker.ask(self._request(attempts, folder, secrets))
        await asyncio.wait([reply], timeout=PATIENCE)
        if reply.done() and (said := reply.result()) and said.outcomes:
            return self._ends(attempts, said)
        self.size = 1
        ends, last = batches.split(attempts)
        if last:
            last.follow = partial(self._follow, worker, reply, last)
        elif not worker.is_fit:
            self.pool.dismiss(worker)
        return ends

    async def read_signature(self) -> Signature | None:
        """None if the function cannot be imported."""
        with suppress(OSError, env_file.BadEnvFile):
            folder, secrets = existing_folder(self._home, self.cwd), self._read_env_file()
            request = SignatureRequest(cwd=str(folder), masked=list(secrets.values()))
            async with asyncio.timeout(LONGEST_IMPORT):
                reply = folder and await self.pool.ask_once(self._worker_spec(secrets), request)
            if reply and reply.signature:
                return Signature(*reply.signature)
        return None

    async def _hire(self, secrets: Mapping[str, str]) -> Link | Outcome:
        """A worker, or else how its jobs end."""
        try:
            worker = await self.pool.hire(self._kind, partial(self._worker_spec, secrets))
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.EACCES, errno.ENOEXEC):
                raise
            its = f"Its interpreter, {error.filename},"
            if error.filename and Path(error.filename).is_dir():
                return failed(f"{its} is a folder. Name its bin/python.")
            return failed(f"{its} cannot be run: {error.strerror}.")
        if worker:
            return worker
        problem = "A Python worker could not start. See the Hub's log."
        if self.interpreter:
            problem += f" Its interpreter, {self.interpreter}, must be Python 3.10 or later."
        return failed(problem)

    def _worker_spec(self, secrets: Mapping[str, str]) -> WorkerSpec:
        """A worker starts with the type's variables, since Python reads PYTHONPATH then."""
        base, interpreter = self._base, sys.executable
        environment = self.pool.machine.environment | {HOME_VARIABLE: str(self._home.root)}
        if self.interpreter:
            interpreter = os.path.expanduser(self.interpreter)  # noqa: PTH111
            interpreter = str(base / interpreter) if "/" in interpreter else interpreter
            for name in _OF_THE_HUBS_PYTHON:
                environment.pop(name, None)
        return WorkerSpec(interpreter, self.function, base, {**environment, **self.env, **secrets})

    def _read_env_file(self) -> dict[str, str]:
        """New values need new workers, since a module may have kept the old ones."""
        if self.env_file:
            secrets = env_file.read(env_file.locate(self.env_file, self._base))
            if secrets != self._secrets:
                self._kind, self._secrets = object(), secrets
        return self._secrets

    def _request(
        self, attempts: Sequence[Attempt], folder: Path, secrets: dict[str, str]
    ) -> BatchRequest:
        first = attempts[0]
        return {
            "env": {**self.env, **secrets, **first.mark.as_variables(), **first.access()},
            "masked": list(secrets.values()),
            "cwd": str(folder),
            "status": str(first.status_path),
            "is_batch": first.job.batch is not None,
            "log": str(batches.output_path(self._home, first.job)),
            "jobs": [(a.job.id, a.job.attempt, a.args, a.job.env) for a in attempts],
        }

    def _ends(self, attempts: Sequence[Attempt], reply: Reply) -> list[End]:
        count, now = len(reply.outcomes), time.time()
        self.size = max(1, min(int(BATCH_SECONDS * count / reply.seconds), LARGEST_BATCH))
        if self.env_file:
            self.size = 1  # a masked log is whole only once its worker has closed it
        printed = set(reply.printed)
        for number, attempt in enumerate(attempts, 1):
            attempt.has_log = attempt.job.id in printed
            if attempt.has_log:
                batches.take_log(attempt, is_last=number == count)
        ends = [
            End(attempt.job, status.of_worker(said, now))
            for attempt, said in zip(attempts, reply.outcomes, strict=False)
        ]
        return ends + [End(attempt.job, None) for attempt in attempts[count:]]

    async def _follow(
        self, worker: Link, reply: asyncio.Future[Reply | None], attempt: Attempt
    ) -> Outcome | None:
        while not reply.done() and worker.is_alive() and not attempt.early_end:
            await status.pause(attempt, reply)
        said = reply.result() if reply.done() else None
        outcome = await (_after_reply(attempt, said) if said else self._end(worker, attempt))
        batches.take_log(attempt, is_last=True)
        return outcome

    async def _end(self, worker: Link, attempt: Attempt) -> Outcome | None:
        """The worker has died, or must. None if the job had not begun."""
        worker.is_fit = False
        early_end, before = attempt.early_end, status.read(attempt.status_path)
        try:
            if before.pid or early_end:
                await status.end_processes(attempt, worker.pid)
            cause = await worker.cause_of_death()
        finally:
            self.pool.dismiss(worker)
        died = failed(f"Its Python worker {cause}.") if before.pid else None
        return before.outcome or early_end or died


async def _after_reply(attempt: Attempt, reply: Reply) -> Outcome:
    if reply.outcomes:
        return status.of_worker(reply.outcomes[-1], time.time())
    if outcome := await status.follow(attempt):
        return outcome
    code = reply.errno or errno.EAGAIN  # an earlier Hub's worker held the file for a moment
    raise OSError(code, os.strerror(code))
