"""The Hub's end of one Python worker. It asks for one batch at a time, and gets one reply."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from tockwork_server.runners.children import reap


class Reply(NamedTuple):
    outcomes: list[dict[str, Any]]  # of the batch's first jobs; the others have not begun
    printed: list[int]  # the jobs that have output
    seconds: float
    errno: int | None  # what kept the next job from beginning


class Link(asyncio.Protocol):
    """`reply` resolves to None if the worker hangs up. The first one, `ready`, is to no request."""

    def __init__(self, environment: Mapping[str, str], on_reply: Callable[["Link"], None]) -> None:
        self.is_fit = True  # for more jobs
        self.reply: asyncio.Future[Reply | None] = asyncio.get_running_loop().create_future()
        self.ready = self.reply
        self._on_reply = on_reply
        self._heard = bytearray()
        self._transport: asyncio.Transport | None = None
        self._channel, theirs = socket.socketpair()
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

    async def connect(self) -> None:
        loop = asyncio.get_running_loop()
        self._transport, _ = await loop.create_unix_connection(lambda: self, sock=self._channel)

    def ask(self, request: dict[str, Any]) -> asyncio.Future[Reply | None]:
        assert self._transport
        self.reply = asyncio.get_running_loop().create_future()
        self._transport.write(json.dumps(request).encode() + b"\n")
        return self.reply

    def data_received(self, data: bytes) -> None:
        self._heard += data
        if data.endswith(b"\n"):
            self.reply.set_result(Reply(*json.loads(self._heard)))
            self._heard.clear()
            self._on_reply(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self.is_fit = False
        if not self.reply.done():
            self.reply.set_result(None)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    async def cause_of_death(self) -> str:
        code = await asyncio.to_thread(self._process.wait)
        if code >= 0:
            return f"exited with status {code}"
        return f"was ended by signal {-code} ({signal.strsignal(-code)})"

    def close(self) -> None:
        """The worker ends the batch that it has begun, if any, and exits."""
        if self._transport:
            self._transport.abort()
        else:
            self._channel.close()
        reap(self._process)
