"""One bash at the far end of a pipe. It runs the scripts that it is sent, and answers them in order."""

import asyncio
import signal
import tempfile
import uuid
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, NamedTuple

from tockwork_server.runners.process_tree import signal_group

PATIENCE = 60  # seconds for a login, and for each answer
IDLE = 300  # seconds without a request, after which the connection is closed
LARGEST_ANSWER = 2**27

# Nothing is sent before this line comes, so a login profile may print, and can swallow no request.
_READY = "tockwork-is-ready"
START = f"echo {_READY}; exec bash -s"

# A request is its length and then its text, so one that was cut short never runs.
_SERVE = """\
while read -r -t {idle} size && LC_ALL=C read -r -N "$size" request; do
    (eval "$request") </dev/null 2>&1
    printf '%03d%s' $? {mark}
done; exit
"""


class Broken(Exception):
    """Whether the requests that were under way have run is not known."""


class Answer(NamedTuple):
    status: int
    output: bytes


class Connection:
    """`argv` must end by running START. In a session of its own, it has no terminal to ask on."""

    def __init__(self, argv: Sequence[str], env: Mapping[str, str]) -> None:
        self._argv, self._env = argv, env
        self._input: asyncio.StreamWriter | None = None
        self._mark = uuid.uuid4().hex
        self._waiting: deque[asyncio.Future[Answer | None]] = deque()
        self._asked = asyncio.Event()
        self._settled = asyncio.Event()  # it is ready for requests, or has failed
        self._last_words = "The connection was closed."

    @property
    def is_open(self) -> bool:
        return self._input is not None

    async def ask(self, script: str) -> Answer:
        await self._settled.wait()
        if self._input:
            data = script.encode(errors="surrogateescape")
            self._input.write(b"%d\n%s" % (len(data), data))
            self._waiting.append(answer := asyncio.Future[Answer | None]())
            self._asked.set()
            if found := await answer:
                return found
        raise Broken(self._last_words)

    async def run(self) -> None:
        """Connect, and hand out the answers, until the connection breaks or is idle."""
        try:
            with tempfile.TemporaryFile() as errors:
                await self._converse(errors)
                errors.seek(0)
                said = " ".join(errors.read().decode(errors="replace").split())
                self._last_words = said[-500:] or self._last_words
        except OSError as error:
            self._last_words = f"{self._argv[0]!r} cannot be run: {error.strerror}."
        finally:
            self._settled.set()
            for answer in self._waiting:
                if not answer.done():
                    answer.set_result(None)

    async def _converse(self, errors: IO[bytes]) -> None:
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *self._argv,
            stdin=pipe,
            stdout=pipe,
            stderr=errors,
            env=self._env,
            cwd="/",
            start_new_session=True,
            limit=LARGEST_ANSWER,
        )
        assert process.stdin
        assert process.stdout
        try:
            await _read_until(process.stdout, f"{_READY}\n")
            process.stdin.write(_SERVE.format(idle=2 * IDLE, mark=self._mark).encode())
            self._input = process.stdin
            self._settled.set()
            while await self._has_requests():
                data = await _read_until(process.stdout, self._mark)
                if not (answer := self._waiting.popleft()).done():
                    answer.set_result(Answer(int(data[-3:]), data[:-3]))
        except TimeoutError:
            self._last_words = f"It gave no answer in {PATIENCE} s."
        except (asyncio.IncompleteReadError, asyncio.LimitOverrunError):
            pass
        finally:
            self._input = None
            process.stdin.close()
            await _end(process)

    async def _has_requests(self) -> bool:
        if not self._waiting:
            self._asked.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(IDLE):
                    await self._asked.wait()
        return bool(self._waiting)


async def _read_until(output: asyncio.StreamReader, mark: str) -> bytes:
    async with asyncio.timeout(PATIENCE):
        return (await output.readuntil(mark.encode()))[: -len(mark)]


async def _end(process: asyncio.subprocess.Process) -> None:
    """What was sent gets a moment to run."""
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(0.5):
                await process.wait()
    finally:
        if process.returncode is None:
            signal_group(process.pid, signal.SIGKILL)
            await process.wait()
