"""The Hub's end of one Python worker. It asks for one batch at a time, and gets one reply."""

import asyncio
import json
import os
import signal
import socket
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

from tockwork_schemas import Schema
from tockwork_server.runners.children import reap
from tockwork_server.runners.python_sources import Stamp

# This package is found without its neighbours, which would shadow the user's own.
_START = """import sys
_, package, channel, hub, function, folder = sys.argv
del sys.argv[1:]
sys.path[:] = filter(None, sys.path)
sys.modules["tockwork_server"] = type(sys)("tockwork_server")
sys.modules["tockwork_server"].__path__ = [package]
from tockwork_server.runners.python_worker import main
main(int(channel), int(hub), function, folder)"""
_PACKAGE = Path(__file__).parents[1]


class WorkerSpec(NamedTuple):
    """What a worker is started with."""

    interpreter: str
    function: str
    folder: Path  # in which modules are looked for first
    environment: Mapping[str, str]


class WorkerOutcome(TypedDict):
    """How a job ended, in a reply and in the status file."""

    state: Literal["succeeded", "failed"]
    result: Any
    error: NotRequired[str]  # this and the next come with a failure
    hopeless: NotRequired[bool]


class Signature(NamedTuple):
    description: str
    args: Schema | None
    stamps: dict[str, Stamp]  # of the code that it was read from


class SignatureRequest(TypedDict):
    cwd: str
    masked: list[str]  # the secrets to keep out of what it says


class BatchRequest(SignatureRequest):
    env: dict[str, str]
    status: str  # the paths of the status file and the log
    log: str
    is_batch: bool  # false for a lone job, whose status file the worker makes
    jobs: list[tuple[int, int, dict[str, Any], dict[str, str] | None]]  # id, attempt, args, env


class Reply(NamedTuple):
    outcomes: list[WorkerOutcome]  # of the batch's first jobs; the others have not begun
    printed: list[int]  # the jobs that have output
    seconds: float
    errno: int | None  # what kept the next job from beginning
    signature: list[Any] | None = None  # the fields of a `Signature`, if one was read


class Link(asyncio.Protocol):
    """`reply` resolves to None if the worker hangs up. The first one, `ready`, is to no request."""

    def __init__(self, spec: WorkerSpec, on_reply: Callable[["Link"], None]) -> None:
        self.is_fit = True  # for more jobs
        self.reply: asyncio.Future[Reply | None] = asyncio.get_running_loop().create_future()
        self.ready = self.reply
        self._on_reply = on_reply
        self._heard = bytearray()
        self._transport: asyncio.Transport | None = None
        self._channel, theirs = socket.socketpair()
        words = _PACKAGE, theirs.fileno(), os.getpid(), spec.function, spec.folder
        with theirs:
            try:
                self._process = subprocess.Popen(
                    # With -u, what a job prints from C is not kept back for a later job's log.
                    [spec.interpreter, "-u", "-c", _START, *map(str, words)],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    env=spec.environment,
                    start_new_session=True,
                )
            except OSError:
                self._channel.close()
                raise
        self.pid = self._process.pid

    async def connect(self) -> None:
        loop = asyncio.get_running_loop()
        self._transport, _ = await loop.create_unix_connection(lambda: self, sock=self._channel)

    def ask(self, request: SignatureRequest | BatchRequest) -> asyncio.Future[Reply | None]:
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
