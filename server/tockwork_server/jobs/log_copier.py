"""Keeping the copies of this node's logs up to date. On SQLite there are none."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tockwork_server.jobs import lifecycle, log_copies, queries
from tockwork_server.jobs.attempt import Attempt
from tockwork_server.jobs.log_copies import Update
from tockwork_server.jobs.model import Job
from tockwork_server.store.transaction import Tx

if TYPE_CHECKING:
    from tockwork_server.hub import Hub

log = logging.getLogger(__name__)

EVERY = 1.0  # seconds


class LogCopier:
    def __init__(self, hub: "Hub") -> None:
        self._hub = hub
        self._copied: dict[Path, tuple[Attempt, int]] = {}

    @contextmanager
    def following(self, attempt: Attempt) -> Iterator[None]:
        path = attempt.log_path
        if not self._hub.store.database.is_sqlite:
            self._copied[path] = attempt, 0
        try:
            yield
        finally:
            self._copied.pop(path, None)

    async def rest_of(self, attempt: Attempt) -> Callable[[Tx], None]:
        """What completes the copy, in the transaction that records the attempt's end."""
        update, job = await self._update(attempt.log_path), attempt.job

        def store(tx: Tx) -> None:
            if update and queries.find(tx, job.id):
                update.store(tx, job.id, job.attempt)

        return store

    async def run(self) -> None:
        while True:
            await asyncio.sleep(EVERY)
            for path, (attempt, _) in list(self._copied.items()):
                if update := await self._update(path):
                    await self._hub.store.write(partial(_store_if_running, attempt.job, update))
                    if path in self._copied:
                        self._copied[path] = attempt, update.size

    async def _update(self, path: Path) -> Update | None:
        if path not in self._copied:
            return None
        _, copied = self._copied[path]
        try:
            if log_copies.has_grown(path, copied):
                return await asyncio.to_thread(log_copies.update_for, path, copied)
        except OSError as error:
            log.warning("A log could not be copied: %s", error)
        return None


def _store_if_running(job: Job, update: Update, tx: Tx) -> None:
    if lifecycle.current(tx, job):  # or else this would overwrite the whole with a part
        update.store(tx, job.id, job.attempt)
