"""Keeping copies of this node's logs in the store, where other nodes can read them."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from tockwork_server.home import Home
from tockwork_server.jobs import lifecycle, log_copies, logs, queries
from tockwork_server.jobs.log_copies import Update
from tockwork_server.jobs.model import Job
from tockwork_server.runners.attempt import Attempt
from tockwork_server.store.store import Store
from tockwork_server.store.transaction import Tx

log = logging.getLogger(__name__)

EVERY = 1.0  # seconds


class LogCopier:
    """Unless it `is_needed`, it copies nothing."""

    def __init__(self, store: Store, home: Home, *, is_needed: bool) -> None:
        self._store = store
        self._home = home
        self._is_needed = is_needed
        self._copied: WeakKeyDictionary[Attempt, int] = WeakKeyDictionary()

    async def run(self, attempts: Callable[[], Iterable[Attempt]]) -> None:
        while self._is_needed:
            await asyncio.sleep(EVERY)
            for attempt in [each for each in attempts() if each.follow or not each.job.batch]:
                if update := await self._update(attempt.log_path, self._copied.get(attempt, 0)):
                    write = partial(_store_if_running, attempt.job, update)
                    await self._store.write(write, concurrent=True)
                    self._copied[attempt] = update.size

    async def rest_of(self, attempt: Attempt) -> list[Callable[[Tx], None]]:
        """What completes the copy, in the transaction that records the attempt's end."""
        update = await self._update(attempt.log_path, self._copied.get(attempt, 0))
        return [partial(_store, attempt.job.id, attempt.job.attempt, update)] if update else []

    async def copy_whole(self, job: int, attempt: int) -> None:
        if update := await self._update(logs.path_of(self._home, job, attempt), 0):
            await self._store.write(partial(_store, job, attempt, update))

    async def _update(self, path: Path, copied: int) -> Update | None:
        try:
            if self._is_needed and log_copies.has_grown(path, copied):
                return await asyncio.to_thread(log_copies.update_for, path, copied)
        except OSError as error:
            log.warning("A log could not be copied: %s", error)
        return None


def _store(job: int, attempt: int, update: Update, tx: Tx) -> None:
    if queries.find(tx, job):
        update.store(tx, job, attempt)


def _store_if_running(job: Job, update: Update, tx: Tx) -> None:
    if lifecycle.current(tx, job):  # or else this would overwrite the whole with a part
        update.store(tx, job.id, job.attempt)
