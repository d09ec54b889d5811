"""Warm worker processes for job types that are Python functions."""

import asyncio
import errno
import os
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tockwork_server.jobs.attempt import Attempt
from tockwork_server.jobs.model import Outcome
from tockwork_server.jobs.types import Runner
from tockwork_server.runners import status
from tockwork_server.runners.process import no_folder, working_folder
from tockwork_server.runners.python_link import Kind, Link, Silence

if TYPE_CHECKING:
    from tockwork_server.hub import Hub

IDLE_SECONDS = 300
BETWEEN_STARTS = 0.02  # seconds


def runner(function: str, env: Mapping[str, str] | None = None, cwd: str | None = None) -> Runner:
    """Runs `module:function` in a worker, with the job's arguments as keywords."""
    folder, kind = working_folder(cwd), Kind(env or {})

    async def run(attempt: Attempt) -> Outcome:
        if outcome := status.reason_not_to_begin(attempt):
            return outcome
        if not folder.is_dir():
            return no_folder(cwd)
        request = {
            "function": function,
            "args": attempt.args,
            "env": {**kind.env, **attempt.variables()},
            "cwd": str(folder),
            "path": [str(folder if cwd else attempt.hub.home.root)],
            "status": str(attempt.status_path),
            "log": str(attempt.log_path),
        }
        return await attempt.hub.python_pool.run(attempt, request, kind)

    return run


class PythonPool:
    """A worker serves one job type, so one type's imports and globals never meet another's."""

    def __init__(self, hub: "Hub") -> None:
        self._hub = hub
        self._workers: set[Link] = set()
        self._idle: dict[Link, asyncio.TimerHandle] = {}
        self._last_asked: dict[Kind, Link] = {}
        # Many that start at once would starve the Hub, and short jobs need only the first.
        self._starts = asyncio.Semaphore(max(1, (os.cpu_count() or 1) // 2))

    async def run(self, attempt: Attempt, request: dict[str, Any], kind: Kind) -> Outcome:
        worker = self._last_asked.get(kind)
        if not (worker and worker.takes_more):
            worker = self._last_asked[kind] = await self._hire(kind)
        while not attempt.stop.done():
            is_new = not worker.has_answered
            if outcome := await self._ask(worker, attempt, request):
                return outcome
            if is_new:
                return Outcome("failed", error="A Python worker could not be started.")
            worker = await self._hire(kind)  # the last was slow, dead or unfit for use
        self._rest(worker)
        return attempt.stop.result()

    def retire_all(self) -> None:
        """Let every worker go once it is idle, so that later jobs import their code anew."""
        self._last_asked.clear()
        for worker in self._workers:
            worker.is_fit = False
        for worker in list(self._idle):
            self._dismiss(worker)

    def close(self) -> None:
        for worker in list(self._workers):
            self._dismiss(worker)

    async def _hire(self, kind: Kind) -> Link:
        if worker := self._wake(kind):
            return worker
        await self._starts.acquire()
        if worker := self._wake(kind):
            self._starts.release()
            return worker
        asyncio.get_running_loop().call_later(BETWEEN_STARTS, self._starts.release)
        self._workers.add(worker := Link(kind, self._hub.job_environment, self._rest))
        return worker

    def _wake(self, kind: Kind) -> Link | None:
        worker = next((each for each in reversed(self._idle) if each.kind is kind), None)
        if worker:
            self._idle.pop(worker).cancel()
        return worker

    async def _ask(self, worker: Link, attempt: Attempt, request: dict[str, Any]) -> Outcome | None:
        """None if the job has not begun."""
        answer = await worker.ask(request)
        if isinstance(answer, asyncio.Future):
            reply = answer
            while not reply.done() and worker.is_alive() and not attempt.stop.done():
                await status.pause(attempt, reply)
            answer = reply.result() if reply.done() else Silence.DIED
        if isinstance(answer, dict):
            return Outcome(**answer, ended=time.time())
        if answer is Silence.TAKEN_BACK:
            return None
        if answer is Silence.DIED:
            try:
                return await self._after_death(worker, attempt)
            finally:
                self._dismiss(worker)
        outcome = await status.follow(attempt)
        if outcome is None:
            code = answer or errno.EAGAIN  # an earlier Hub's worker held the file for a moment
            raise OSError(code, os.strerror(code))
        return outcome

    async def _after_death(self, worker: Link, attempt: Attempt) -> Outcome | None:
        worker.is_fit = False
        stopping = attempt.stop.done()
        before = status.read(attempt.status_path)
        await status.end_group(worker.pid, self._hub.node.settings["kill_grace"])
        cause = await worker.cause_of_death()
        if before.outcome:
            return before.outcome
        if stopping:
            return attempt.stop.result()
        return Outcome("failed", error=f"Its Python worker {cause}.") if before.pid else None

    def _rest(self, worker: Link) -> None:
        loop = asyncio.get_running_loop()
        self._idle[worker] = loop.call_later(IDLE_SECONDS, self._dismiss, worker)
        if not worker.is_fit:
            self._dismiss(worker)
        elif len(self._idle) > self._hub.node.settings["slots"]:
            self._dismiss(next(iter(self._idle)))

    def _dismiss(self, worker: Link) -> None:
        if timer := self._idle.pop(worker, None):
            timer.cancel()
        if worker in self._workers:
            self._workers.remove(worker)
            worker.close()
