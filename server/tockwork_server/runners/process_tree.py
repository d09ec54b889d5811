"""Finding and ending all the processes of an attempt, whatever group or session they have made."""

import asyncio
import os
import signal
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from tockwork_server.runners.claim_file import is_locked

BETWEEN_LOOKS = 0.05  # seconds

_VARIABLES = ("TOCKWORK_JOB_ID", "TOCKWORK_CLAIMED")


class Mark(NamedTuple):
    """Two variables that an attempt's processes inherit. They find one whose parent has exited."""

    job: str  # empty for a command that is no job
    claimed: str

    def as_variables(self) -> dict[str, str]:
        return {name: value for name, value in zip(_VARIABLES, self, strict=True) if value}


class _Process(NamedTuple):
    pid: int
    group: int
    session: int


class _Snapshot:
    """The living processes, by session, by parent and by mark."""

    def __init__(self) -> None:
        self.by: dict[object, list[_Process]] = defaultdict(list)
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if session := os.getsid(pid):  # the kernel's threads have none
                    self._add(psutil.Process(pid), session)

    def _add(self, process: psutil.Process, session: int) -> None:
        with process.oneshot():
            if process.status() == psutil.STATUS_ZOMBIE:  # which a container may never reap
                return
            found = _Process(process.pid, os.getpgid(process.pid), session)
            self.by["session", found.session].append(found)
            self.by["parent", process.ppid()].append(found)
        environment = process.environ()
        self.by[Mark(*(environment.get(name, "") for name in _VARIABLES))].append(found)

    def family(self, sessions: set[int], mark: Mark) -> set[_Process]:
        """The marked ones, those in the sessions, and their descendants, whose sessions are added."""
        ahead = [each for session in sessions for each in self.by["session", session]]
        ahead += self.by[mark]
        found: set[_Process] = set()
        while ahead:
            if (process := ahead.pop()) not in found:
                found.add(process)
                ahead += self.by["parent", process.pid]
                if process.session not in sessions:
                    sessions.add(process.session)
                    ahead += self.by["session", process.session]
        return found


class ProcessTable:
    """One reading of the machine's processes serves all the attempts that are being ended."""

    def __init__(self) -> None:
        self._next: asyncio.Future[_Snapshot] | None = None
        self._reading = asyncio.Lock()

    async def end(
        self, session: int | None, mark: Mark, grace: float, files: Iterable[Path] = ()
    ) -> None:
        """TERM them all, KILL what is left after the grace, and return when they are gone.

        A daemon that shows no mark, such as a fork of a Python worker, is found by the `files`
        that it has inherited with their locks.
        """
        await self._end({session} if session else set(), mark, grace)
        if held := list(filter(is_locked, files)):
            await self._end(await asyncio.to_thread(_sessions_writing, held), mark, grace)

    async def _end(self, sessions: set[int], mark: Mark, grace: float) -> None:
        left = (await self._snapshot()).family(sessions, mark)
        _signal(left, signal.SIGTERM, signal.SIGCONT)
        deadline = time.monotonic() + grace
        while left:
            if time.monotonic() >= deadline:
                _signal(left, signal.SIGKILL)
            await asyncio.sleep(BETWEEN_LOOKS)
            left = (await self._snapshot()).family(sessions, mark)

    async def _snapshot(self) -> _Snapshot:
        self._next = self._next or asyncio.ensure_future(self._read())
        return await asyncio.shield(self._next)

    async def _read(self) -> _Snapshot:
        async with self._reading:
            self._next = None  # whoever asks from now on needs a later reading
            return await asyncio.to_thread(_Snapshot)


def _sessions_writing(files: Sequence[Path]) -> set[int]:
    """Only Linux tells a writer from a reader, such as somebody's `tail -f`."""
    found = set()
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            written = (each for each in process.open_files() if getattr(each, "mode", "r") != "r")
            if any(file.samefile(each.path) for each in written for file in files):
                found.add(os.getsid(process.pid))
    return found - {os.getsid(0)}


def signal_group(group: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def _signal(processes: Iterable[_Process], *numbers: signal.Signals) -> None:
    """By group, which also reaches a child that was forked since the reading."""
    for group in {process.group for process in processes}:
        for number in numbers:
            signal_group(group, number)
