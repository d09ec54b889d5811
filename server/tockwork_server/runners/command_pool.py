"""The pool in which short commands run: event handlers, xtriggers, and batch systems' own."""

import asyncio
import os
import tempfile
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from tockwork_server.runners.process_tree import Mark, ProcessTable

LARGEST_OUTPUT = 2**20


class Limits(NamedTuple):
    size: int = 4  # how many commands run at once
    timeout: float = 600.0  # and for how long


class Finished(NamedTuple):
    status: int | None  # None if it was killed for overrunning
    output: str
    errors: str


class CommandPool:
    def __init__(
        self, environment: Mapping[str, str], notes: Path, processes: ProcessTable
    ) -> None:
        self._environment = environment
        self._notes = notes  # a folder, with an empty file for each command under way
        self._busy = 0
        self._processes = processes
        self._room = asyncio.Condition()
        self.read_limits: Callable[[], Awaitable[Limits]] | None = None

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[float]:
        """Wait for room for one command, and give the seconds that it may take."""
        limits = await self.read_limits() if self.read_limits else Limits()
        async with self._room:
            try:
                await self._room.wait_for(lambda: self._busy < limits.size)
            except asyncio.CancelledError:
                self._room.notify()  # it may have just been woken, and Python 3.11 would lose that
                raise
            self._busy += 1
        try:
            yield limits.timeout
        finally:
            self._busy -= 1
            async with self._room:
                self._room.notify()

    async def execute(self, argv: Sequence[str], env: Mapping[str, str], cwd: Path) -> Finished:
        async with self.turn() as timeout:
            with self._marked(env.get("TOCKWORK_JOB_ID", "")) as mark:
                return await self._run(argv, {**self._environment, **env}, cwd, timeout, mark)

    async def end_strays(self) -> None:
        """Kill what a Hub that died was running, which is about to be run again."""
        for note in self._notes.glob("*.*"):
            claimed, _, job = note.name.partition(".job")
            await self._processes.end(None, Mark(job, claimed), grace=0)
            note.unlink(missing_ok=True)

    @contextmanager
    def _marked(self, job: str) -> Iterator[Mark]:
        mark = Mark(job, uuid.uuid4().hex)
        note = self._notes / f"{mark.claimed}.job{job}"
        with suppress(OSError):
            self._notes.mkdir(exist_ok=True)
            note.touch()
        try:
            yield mark
        finally:
            note.unlink(missing_ok=True)

    async def _run(
        self, argv: Sequence[str], env: dict[str, str], cwd: Path, timeout: float, mark: Mark
    ) -> Finished:
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            child = await asyncio.create_subprocess_exec(
                *argv,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                env=env | mark.as_variables(),
                cwd=cwd,
                start_new_session=True,
            )
            status = None
            try:
                with suppress(TimeoutError):
                    async with asyncio.timeout(timeout):
                        status = await child.wait()
            finally:
                if status is None:
                    await self._processes.end(child.pid, mark, grace=0)
                    await child.wait()
            return Finished(status, _tail(output), _tail(errors))


def _tail(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - LARGEST_OUTPUT, 0))
    return file.read(LARGEST_OUTPUT).decode(errors="replace")
