"""Warm worker processes for job types that are Python functions."""

import asyncio
import errno
import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tockwork_server.jobs.attempt import Attempt
from tockwork_server.jobs.model import Outcome
from tockwork_server.jobs.types import Runner
from tockwork_server.runners import status
from tockwork_server.runners.children import reap
from tockwork_server.runners.process import no_folder, working_folder

if TYPE_CHECKING:
    from tockwork_server.hub import Hub

IDLE_SECONDS = 300
_DIED = -1


def runner(function: str, env: Mapping[str, str] | None = None, cwd: str | None = None) -> Runner:
    """Runs `module:function` in a worker, with the job's arguments as keywords."""
    folder = working_folder(cwd)

    async def run(attempt: Attempt) -> Outcome:
        if outcome := status.reason_not_to_begin(attempt):
            return outcome
        if not folder.is_dir():
            return no_folder(cwd)
        request = {
            "function": function,
            "args": attempt.args,
            "env": {**(env or {}), **attempt.variables()},
            "cwd": str(folder),
            "path": [str(folder if cwd else attempt.hub.home.root)],
            "status": str(attempt.status_path),
            "log": str(attempt.log_path),
        }
        return await attempt.hub.python_pool.run(attempt, request, env or {})

    return run


class PythonPool:
    """A worker serves one job type, so one type's imports and globals never meet another's."""

    def __init__(self, hub: "Hub") -> None:
        self._hub = hub
        self._idle: dict[_Worker, asyncio.TimerHandle] = {}
        self._generation = 0

    async def run(
        self, attempt: Attempt, request: dict[str, Any], env: Mapping[str, str]
    ) -> Outcome:
        """`env` is the job type's. A worker starts with it, since Python reads PYTHONPATH then."""
        command = attempt.job.command
        warm = next((each for each in reversed(self._idle) if each.command == command), None)
        if warm:
            self._idle.pop(warm).cancel()
        worker = warm or _Worker(command, {**self._hub.job_environment, **env})
        generation = self._generation
        try:
            outcome = await self._ask(worker, attempt, request)
        except BaseException:
            worker.dismiss()
            raise
        if worker.is_listening and generation == self._generation:
            self._rest(worker)
        else:
            worker.dismiss()
        if outcome is None and warm:
            return await self.run(attempt, request, env)  # it died while idle, or is unfit for use
        return outcome or Outcome("failed", error="A Python worker could not be started.")

    def retire_all(self) -> None:
        """Let every worker go once it is idle, so that later jobs import their code anew."""
        self._generation += 1
        for worker in list(self._idle):
            self._retire(worker)

    async def _ask(
        self, worker: "_Worker", attempt: Attempt, request: dict[str, Any]
    ) -> Outcome | None:
        reply = worker.ask(request)
        await status.pause(attempt, reply)
        while not reply.done() and worker.is_alive() and not attempt.stop.done():
            await status.pause(attempt, reply)
        code = reply.result() if reply.done() else _DIED
        if isinstance(code, dict):
            return Outcome(**code, ended=time.time())
        if code == _DIED:
            return await self._after_death(worker, attempt)
        outcome = await status.follow(attempt, reply)
        if outcome is None:
            code = code or errno.EAGAIN  # an earlier Hub's worker held the status file for a moment
            raise OSError(code, os.strerror(code))
        return outcome

    async def _after_death(self, worker: "_Worker", attempt: Attempt) -> Outcome | None:
        worker.is_listening = False
        stopping = attempt.stop.done()
        before = status.read(attempt.status_path)
        await status.end_group(worker.pid, self._hub.node.settings["kill_grace"])
        cause = await worker.cause_of_death()
        if before.outcome:
            return before.outcome
        if stopping:
            return attempt.stop.result()
        return Outcome("failed", error=f"Its Python worker {cause}.") if before.pid else None

    def _rest(self, worker: "_Worker") -> None:
        loop = asyncio.get_running_loop()
        self._idle[worker] = loop.call_later(IDLE_SECONDS, self._retire, worker)
        if len(self._idle) > self._hub.node.settings["slots"]:
            self._retire(next(iter(self._idle)))

    def _retire(self, worker: "_Worker") -> None:
        self._idle.pop(worker).cancel()
        worker.dismiss()


class _Worker:
    def __init__(self, command: str, environment: Mapping[str, str]) -> None:
        self.command = command
        self._channel, theirs = socket.socketpair()
        self._channel.setblocking(False)
        program = [sys.executable, "-P", "-m", "tockwork_server.runners.python_worker"]
        with theirs:
            try:
                self._process = subprocess.Popen(
                    [*program, str(theirs.fileno()), str(os.getpid())],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    env=environment,
                    start_new_session=True,
                )
            except OSError:
                self._channel.close()
                raise
        self.pid = self._process.pid
        self.is_listening = True
        self._loop = asyncio.get_running_loop()
        self._reply: asyncio.Future[Any] = self._loop.create_future()
        self._heard = bytearray()
        self._loop.add_reader(self._channel.fileno(), self._hear)

    def ask(self, request: dict[str, Any]) -> asyncio.Future[Any]:
        """Resolves to the outcome's fields, or else to the errno that kept the job from beginning."""
        self._reply = self._loop.create_future()
        self._say(json.dumps(request).encode() + b"\n")
        return self._reply

    def _say(self, data: bytes) -> None:
        try:
            data = data[self._channel.send(data) :]
        except BlockingIOError:
            pass
        except OSError:
            self._hang_up()
            return
        if data:
            self._loop.add_writer(self._channel.fileno(), self._say_more, data)

    def _say_more(self, data: bytes) -> None:
        self._loop.remove_writer(self._channel.fileno())
        self._say(data)

    def _hear(self) -> None:
        try:
            data = self._channel.recv(2**16)
        except OSError:
            data = b""
        self._heard += data
        if not data:
            self._hang_up()
        elif data.endswith(b"\n"):
            self._reply.set_result(json.loads(self._heard.decode()))
            self._heard.clear()

    def _hang_up(self) -> None:
        self.is_listening = False
        self._loop.remove_reader(self._channel.fileno())
        self._loop.remove_writer(self._channel.fileno())
        if not self._reply.done():
            self._reply.set_result(_DIED)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    async def cause_of_death(self) -> str:
        code = await asyncio.to_thread(self._process.wait)
        if code >= 0:
            return f"exited with status {code}"
        return f"was ended by signal {-code} ({signal.strsignal(-code)})"

    def dismiss(self) -> None:
        """Close the channel. The worker ends its job, if it has one, and exits."""
        self._hang_up()
        self._channel.close()
        reap(self._process)
