"""Keeping a log within its cap while a process that its ended job left behind can write to it.

Those who write to a log share a lock on it. One that is still locked after its job's end gets a second
name in a folder of its own, by which it is found after a restart, and after retention has deleted it.
"""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

from tockwork_server.home import Home
from tockwork_server.jobs import logs
from tockwork_server.runners.claim_file import is_locked

EVERY = 0.25  # seconds, and only while there are such logs
LETTING_GO = 0.02  # seconds that a job's own wrapper may need to exit


class OpenLogs:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._ended: list[Path] = []
        self._news = asyncio.Event()

    async def close(self, log: Path) -> None:
        """Its job has ended. Cut it down to the cap, now or once nothing can write to it."""
        if logs.is_over_cap(log):
            await asyncio.sleep(LETTING_GO)
            if not is_locked(log):
                await logs.seal(log)
                return
        self._ended.append(log)
        self._news.set()

    async def run(self) -> None:
        try:
            while True:
                self._news.clear()
                await self._sort_ended()
                links = list(self._home.open_logs.glob("*.log"))
                for link in links:
                    await self._tend(link)
                if not links:
                    await self._news.wait()
                await asyncio.sleep(EVERY)
        finally:
            for log in filter(is_locked, self._ended):
                self._remember(log)

    async def _sort_ended(self) -> None:
        ended, self._ended = self._ended, []
        for log in ended:
            if is_locked(log):
                self._remember(log)
            else:
                await logs.seal(log)

    def _remember(self, log: Path) -> None:
        with suppress(OSError):
            self._home.open_logs.mkdir(exist_ok=True)
            (self._home.open_logs / log.name).hardlink_to(log)

    async def _tend(self, link: Path) -> None:
        if not is_locked(link):
            job, attempt, _ = link.name.split(".")
            await logs.seal(logs.path_of(self._home, int(job), int(attempt)))
            link.unlink()
        elif link.stat().st_nlink == 1:  # nobody can read it any more
            os.truncate(link, 0)
        else:
            logs.punch(link)
