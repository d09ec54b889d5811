"""The Hub's end of one Python worker.

Waking a worker costs more than a short job does, so one whose jobs have been short is asked for
several at once. Before each but the first it must draw a ticket from a pipe. The Hub takes back the
jobs behind a slow one by drawing their tickets itself, so a job is either begun there or taken back.
"""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any

from tockwork_server.runners.children import reap

SHORT = 0.0005  # seconds for a job
PATIENCE = 0.02  # seconds until a worker is found slow
MOST_AT_ONCE = 32

Reply = asyncio.Future[Any]


@dataclass(frozen=True, eq=False)
class Kind:
    """A job type, as one reading of the settings gave it."""

    env: Mapping[str, str]  # a worker starts with it, since Python reads PYTHONPATH then


class Silence(Enum):
    TAKEN_BACK = "the worker has not begun the job, and never will"
    DIED = "the worker hung up, perhaps in the middle of the job"


class Link:
    def __init__(
        self, kind: Kind, environment: Mapping[str, str], on_idle: Callable[["Link"], None]
    ) -> None:
        self.kind = kind
        self.is_fit = True  # for more jobs
        self.has_answered = False
        self._on_idle = on_idle
        self._start({**environment, **kind.env})
        self.pid = self._process.pid
        self._loop = asyncio.get_running_loop()
        self._is_quick = False
        self._unsent: list[dict[str, Any]] = []
        self._replies: list[Reply] = []
        self._timer: asyncio.TimerHandle | None = None
        self._heard = bytearray()
        self._loop.add_reader(self._channel.fileno(), self._hear)

    def _start(self, environment: Mapping[str, str]) -> None:
        program = [sys.executable, "-P", "-m", "tockwork_server.runners.python_worker"]
        self._channel, theirs = socket.socketpair()
        self._channel.setblocking(False)
        tickets: tuple[int, ...] = ()
        with theirs:
            try:
                self._tickets_out, self._tickets_in = tickets = os.pipe()
                os.set_blocking(self._tickets_out, False)
                shared = theirs.fileno(), self._tickets_out
                self._process = subprocess.Popen(
                    [*program, *map(str, shared), str(os.getpid())],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    pass_fds=shared,
                    env=environment,
                    start_new_session=True,
                )
            except OSError:
                self._channel.close()
                for end in tickets:
                    os.close(end)
                raise

    @property
    def takes_more(self) -> bool:
        return self.is_fit and self._is_quick and 0 < len(self._unsent) < MOST_AT_ONCE

    def ask(self, request: dict[str, Any]) -> Reply:
        """Resolves to the outcome's fields, a `Silence`, the errno that kept the job from beginning,
        or 0 if its status file must tell. If the job is slow, it resolves to a `Reply` that will.
        """
        if not self._unsent:
            self._loop.call_soon(self._send)
        self._unsent.append(request)
        self._replies.append(reply := self._loop.create_future())
        return reply

    def _send(self) -> None:
        requests, self._unsent = self._unsent, []
        if requests:
            if len(requests) > 1:
                os.write(self._tickets_in, bytes(len(requests) - 1))
            self._timer = self._loop.call_later(PATIENCE, self._lose_patience)
            self._say(json.dumps(requests).encode() + b"\n")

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
            seconds, *answers = json.loads(self._heard.decode())
            self._heard.clear()
            self.has_answered, self._is_quick = True, seconds < SHORT * len(answers)
            self._take_back()
            for reply, answer in zip(self._replies, answers, strict=True):
                _resolve(reply, answer)
            self._replies = []
            self._on_idle(self)

    def _take_back(self) -> None:
        if self._timer:
            self._timer.cancel()
        left, self._unsent = len(self._unsent[1:]), []
        if len(self._replies) > 1:
            with suppress(BlockingIOError):
                left += len(os.read(self._tickets_out, MOST_AT_ONCE))
        for _ in range(left):
            _resolve(self._replies.pop(), Silence.TAKEN_BACK)

    def _answer_for_it(self, present_job: Reply | Silence) -> None:
        """Release every job that waits for the worker's word. All before the last begun are over."""
        self._take_back()
        for reply in self._replies:
            _resolve(reply, present_job if reply is self._replies[-1] else 0)

    def _lose_patience(self) -> None:
        self._answer_for_it(later := self._loop.create_future())
        self._replies[-1] = later

    def _hang_up(self) -> None:
        self.is_fit = False
        self._loop.remove_reader(self._channel.fileno())
        self._loop.remove_writer(self._channel.fileno())
        self._answer_for_it(Silence.DIED)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    async def cause_of_death(self) -> str:
        code = await asyncio.to_thread(self._process.wait)
        if code >= 0:
            return f"exited with status {code}"
        return f"was ended by signal {-code} ({signal.strsignal(-code)})"

    def close(self) -> None:
        """The worker ends the job that it has begun, if any, and exits."""
        self._hang_up()
        self._channel.close()
        os.close(self._tickets_out)
        os.close(self._tickets_in)
        reap(self._process)


def _resolve(reply: Reply, answer: object) -> None:
    if not reply.done():
        reply.set_result(answer)
