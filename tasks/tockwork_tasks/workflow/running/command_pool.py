"""The pool in which a workflow's short commands run, such as its xtrigger functions."""

import asyncio
import os
import signal
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from tockwork_server.errors import Invalid
from tockwork_server.hub import Hub
from tockwork_server.runners.status import signal_group
from tockwork_tasks.workflow.reader.check import Checked
from tockwork_tasks.workflow.reader.surroundings import SITE_FILE
from tockwork_tasks.workflow.reader.tree import Place, Section
from tockwork_tasks.workflow.running import site

LARGEST_OUTPUT = 2**20


class Finished(NamedTuple):
    status: int | None  # None if it was killed for overrunning
    output: str
    errors: str


class CommandPool:
    """`process pool size` commands run at once, each for `process pool timeout` at most."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._busy = 0
        self._room = asyncio.Condition()
        self._site = Checked(Section(Place(SITE_FILE, 0)))

    async def run(self) -> None:
        """It has no loop."""

    async def execute(self, argv: Sequence[str], env: Mapping[str, str], cwd: Path) -> Finished:
        with suppress(Invalid):  # the last good settings hold
            self._site = await site.read(self._hub)
        size = max(site.value(self._site, "scheduler", "process pool size"), 1)
        timeout = site.value(self._site, "scheduler", "process pool timeout")
        async with self._room:
            await self._room.wait_for(lambda: self._busy < size)
            self._busy += 1
        try:
            return await _execute(argv, {**self._hub.job_environment, **env}, cwd, timeout)
        finally:
            self._busy -= 1
            async with self._room:
                self._room.notify()


async def _execute(argv: Sequence[str], env: dict[str, str], cwd: Path, timeout: float) -> Finished:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        child = await asyncio.create_subprocess_exec(
            *argv,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            env=env,
            cwd=cwd,
            start_new_session=True,
        )
        status = None
        try:
            with suppress(TimeoutError):
                status = await asyncio.wait_for(child.wait(), timeout)
        finally:
            if status is None:
                signal_group(child.pid, signal.SIGKILL)
                await child.wait()
        return Finished(status, _tail(output), _tail(errors))


def _tail(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - LARGEST_OUTPUT, 0))
    return file.read(LARGEST_OUTPUT).decode(errors="replace")
