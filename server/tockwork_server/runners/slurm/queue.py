"""What Slurm says of this node's jobs. One squeue serves them all."""

import asyncio
import logging
import time
from pathlib import Path
from typing import NamedTuple

from tockwork_server.runners.command_pool import Finished
from tockwork_server.runners.machine import Machine
from tockwork_server.runners.slurm.folder import Folder

log = logging.getLogger(__name__)

SOONEST, LATEST = 1.0, 30.0  # seconds between polls, which grow while nothing happens

_SQUEUE = ("squeue", "--me", "--all", "--states=all", "--noheader", "--format=%i|%T|%r|%Z")
_ENDS = (
    *("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY"),
    *("NODE_FAIL", "BOOT_FAIL", "DEADLINE", "PREEMPTED"),
)


class Entry(NamedTuple):
    id: str
    state: str
    reason: str

    @property
    def is_over(self) -> bool:
        return self.state in _ENDS


class Queue:
    """Times are those of `time.monotonic`."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._stirred = 0.0
        self._wanted = asyncio.Event()
        self.entries: dict[Path, Entry] = {}  # by the job's folder
        self.listed = 0.0  # when the squeue began that gave them
        self.tried = 0.0  # when the last one began, whatever came of it
        self.trouble: str | None = None  # why that one failed

    def want(self) -> None:
        """Have another poll in due course. With no job to follow there is none."""
        self._wanted.set()

    def stir(self) -> float:
        """Something has changed, so poll soon. Gives the time that a poll must be later than."""
        self._stirred = time.monotonic()
        self.want()
        return self._stirred

    async def run(self) -> None:
        while True:
            await self._wanted.wait()
            await self._poll()
            self._wanted.clear()
            polled = time.monotonic()
            await asyncio.sleep(SOONEST)
            while time.monotonic() - polled < min((polled - self._stirred) / 4, LATEST):
                await asyncio.sleep(SOONEST)

    async def _poll(self) -> None:
        began = time.monotonic()
        done = await self._command(*_SQUEUE)
        if done.status == 0:
            rows = (line.split("|", 3) for line in done.output.splitlines())
            found = {Path(row[3]): Entry(*row[:3]) for row in rows if len(row) == 4}
            ours = self._machine.home.slurm
            self.entries = {path: entry for path, entry in found.items() if path.parent == ours}
            self.listed, self.trouble = began, None
            await self._cancel_unwanted()
        else:
            if self.trouble is None:
                log.warning("squeue failed, and will be tried again: %s", done.errors.strip())
            self.trouble = done.errors.strip()[-300:] or "It was killed for taking too long."
        self.tried = began

    async def _cancel_unwanted(self) -> None:
        """One scancel serves them all. If it fails, the next poll finds them again."""
        ids = [
            entry.id
            for path, entry in self.entries.items()
            if not entry.is_over and entry.state != "COMPLETING" and Folder(path).is_unwanted()
        ]
        if ids:
            await self._command("scancel", *ids)
            self.stir()

    async def _command(self, *argv: str) -> Finished:
        # Such variables are filters, which would hide jobs.
        filters = [n for n in self._machine.environment if n.startswith(("SQUEUE_", "SCANCEL_"))]
        unset = (f"-u{name}" for name in filters)
        return await self._machine.commands.execute(
            ["env", *unset, *argv], {}, self._machine.home.root
        )
