"""One bash at the far end of a pipe. It runs the scripts that it is sent, and answers them in order."""

import asyncio
import signal
import tempfile
import uuid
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
    def __init__(self, process: asyncio.subprocess.Process, errors: IO[bytes]) -> None:
        assert process.stdin
        assert process.stdout
        self._process, self._errors = process, errors
        self._input, self._output = process.stdin, process.stdout
        self._mark = uuid.uuid4().hex
        self._waiting: asyncio.Queue[asyncio.Future[Answer | None]] = asyncio.Queue()
        self._last_words = ""
        self.is_open = True

    @classmethod
    async def open(cls, argv: Sequence[str], env: Mapping[str, str]) -> "Connection":
        """`argv` must end by running START. In a session of its own, it has no terminal to ask on."""
        errors = tempfile.TemporaryFile()  # noqa: SIM115
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                *argv,
                stdin=pipe,
                stdout=pipe,
                stderr=errors,
                env=env,
                cwd="/",
                start_new_session=True,
                limit=LARGEST_ANSWER,
            )
        except OSError as error:
            errors.close()
            raise Broken(f"{argv[0]!r} cannot be run: {error.strerror}.") from error
        connection = cls(process, errors)
        await connection._read_until(f"{_READY}\n")
        connection._input.write(_SERVE.format(idle=2 * IDLE, mark=connection._mark).encode())
        return connection

    async def ask(self, script: str) -> Answer:
        answer: asyncio.Future[Answer | None] = asyncio.Future()
        if self.is_open:
            data = script.encode(errors="surrogateescape")
            self._input.write(b"%d\n%s" % (len(data), data))
            self._waiting.put_nowait(answer)
            if found := await answer:
                return found
        raise Broken(self._last_words)

    async def listen(self) -> None:
        """Hand out the answers, until the connection breaks or is idle."""
        answer = None
        try:
            with suppress(Broken, TimeoutError):
                while True:
                    async with asyncio.timeout(IDLE):
                        answer = await self._waiting.get()
                    data = await self._read_until(self._mark)
                    if not answer.done():
                        answer.set_result(Answer(int(data[-3:]), data[:-3]))
        finally:
            await self._close()
            rest = [self._waiting.get_nowait() for _ in range(self._waiting.qsize())]
            for each in (answer, *rest):
                if each and not each.done():
                    each.set_result(None)

    async def _read_until(self, mark: str) -> bytes:
        try:
            async with asyncio.timeout(PATIENCE):
                return (await self._output.readuntil(mark.encode()))[: -len(mark)]
        except TimeoutError:
            await self._close(f"It gave no answer in {PATIENCE} s.")
        except (asyncio.IncompleteReadError, asyncio.LimitOverrunError):
            await self._close()
        except asyncio.CancelledError:
            await self._close()
            raise
        raise Broken(self._last_words)

    async def _close(self, why: str = "The connection was closed.") -> None:
        """What was sent gets a moment to run."""
        if not self.is_open:
            return
        self.is_open = False
        self._input.close()
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._process.wait(), 0.5)
        finally:
            if self._process.returncode is None:
                signal_group(self._process.pid, signal.SIGKILL)
                await self._process.wait()
            with self._errors as errors:
                errors.seek(0)
                said = " ".join(errors.read().decode(errors="replace").split())
            self._last_words = said[-500:] or why
