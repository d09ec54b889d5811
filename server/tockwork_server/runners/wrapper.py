"""The Hub's end of the wrappers, under which programs run: see `wrapper_program.py`.

A wrapper takes far longer to start than a small job takes to run. So one whose job has left
nothing behind waits a while for another.
"""

import asyncio
import inspect
import marshal
import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from tockwork_server.runners import wrapper_program
from tockwork_server.runners.children import reap

IDLE_SECONDS = 10

# A wrapper reads none of tockwork's files, so jobs go on starting while those are upgraded or moved.
# Its text is not on the command line, where it would fill `ps` and match a job's `pgrep -f`.
_START = "import os; exec(os.environ['TOCKWORK_WRAPPER'])"
_COMMAND = [os.path.realpath(sys.executable), "-I", "-S", "-c", _START]
_TEXT = {"TOCKWORK_WRAPPER": inspect.getsource(wrapper_program)}


class Order(NamedTuple):
    """A program to run."""

    argv: Sequence[str]
    env: Mapping[str, str]
    cwd: str | Path | None = None
    exit_copy: Path | None = None  # a file that also gets its exit status
    stream_copies: Sequence[Path] = ()  # two that also get its standard output and error

    def encode(self) -> bytes:
        argv, env, cwd, exit_copy, stream_copies = self
        raw = os.fsencode
        variables = {raw(name): raw(value) for name, value in env.items()}
        files = raw(cwd or "/"), raw(exit_copy or ""), list(map(raw, stream_copies))
        data = marshal.dumps((list(map(raw, argv)), variables, *files))
        return len(data).to_bytes(wrapper_program.HEADER) + data


class Wrapper:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._loop = asyncio.get_running_loop()
        self._channel, theirs = socket.socketpair()
        with theirs:
            try:
                self._process = subprocess.Popen(
                    _COMMAND,
                    env={**environment, **_TEXT},
                    cwd="/",
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
            except OSError:
                self._channel.close()
                raise
        self.is_fit = True  # for another job
        self.done: asyncio.Future[None] = self._loop.create_future()  # its job's log is whole
        self._channel.setblocking(False)
        self._loop.add_reader(self._channel, self._hear)

    async def give(self, order: Order, status: int, log: int) -> None:
        """If the wrapper has just died, the status file shows that the job never began."""
        self.done, data = self._loop.create_future(), order.encode()
        with suppress(ConnectionError):
            if rest := data[socket.send_fds(self._channel, [data], [status, log]) :]:
                await self._loop.sock_sendall(self._channel, rest)

    def retire(self) -> None:
        """It sees its job through, if it has one, and exits."""
        self.is_fit = False
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self._loop.remove_reader(self._channel)
        self._channel.close()
        reap(self._process)

    def _hear(self) -> None:
        try:
            has_exited = not self._channel.recv(1)
        except ConnectionError:  # with an order unread
            has_exited = True
        if has_exited:
            self.is_fit = False
            self._loop.remove_reader(self._channel)
        if not self.done.done():
            self.done.set_result(None)


class Wrappers:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._idle: dict[Wrapper, asyncio.TimerHandle] = {}

    @contextmanager
    def hired(self) -> Iterator[Wrapper]:
        wrapper = self._take()
        try:
            yield wrapper
        finally:
            if wrapper.is_fit and wrapper.done.done():
                later = asyncio.get_running_loop().call_later
                self._idle[wrapper] = later(IDLE_SECONDS, self._dismiss, wrapper)
            else:
                wrapper.close()

    def close(self) -> None:
        for wrapper in list(self._idle):
            self._dismiss(wrapper)

    def _take(self) -> Wrapper:
        while self._idle:
            wrapper, timer = self._idle.popitem()
            timer.cancel()
            if wrapper.is_fit:
                return wrapper
            wrapper.close()
        return Wrapper(self._environment)

    def _dismiss(self, wrapper: Wrapper) -> None:
        self._idle.pop(wrapper).cancel()
        wrapper.close()
