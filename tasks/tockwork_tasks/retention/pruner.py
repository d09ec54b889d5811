"""The service that deletes what is older than `[retention] days`."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from functools import partial

from tockwork_server.errors import Unavailable
from tockwork_server.jobs import logs
from tockwork_server.jobs.queries import running
from tockwork_server.parts import Parts
from tockwork_server.registry import Registry
from tockwork_server.store.transaction import Tx
from tockwork_tasks.retention import files, queries
from tockwork_tasks.retention.queries import Cursor
from tockwork_tasks.retention.trusted_time import TrustedTime

log = logging.getLogger(__name__)

EVERY = 60
IDLE_FOLDERS = 5  # how many log folders a pass looks through in vain
START: Cursor = (0.0, 0)


class Pruner:
    """Old jobs that are kept cost a pass one batch: each pass looks again at the next few."""

    def __init__(self, hub: Parts) -> None:
        self._hub = hub
        self._job_columns = [
            column
            for each in hub.service(Registry).namespaces
            for column in each.retention.job_columns
        ]
        self._frontier = START  # the jobs up to here have been looked at once
        self._revisit = START
        self._folder = -1

    async def run(self) -> None:
        shared = self._hub.shared
        trusted = TrustedTime(self._hub.home.trusted_time, self._hub.clock)
        trusted.save()
        period, since = shared.retention_seconds, time.monotonic()
        while True:
            await asyncio.sleep(1)
            if shared.retention_seconds != period:
                # A file that is read in the middle of a save must not cost any history.
                period, since = shared.retention_seconds, time.monotonic()
            elif time.monotonic() - since >= min(EVERY, period):
                since = time.monotonic()
                await self.prune(trusted.read())
                await asyncio.to_thread(trusted.save)

    async def prune(self, now: float | None = None) -> None:
        """As of a time that has surely come, or else by the clock."""
        hub = self._hub
        now = hub.clock() if now is None else now
        before = now - hub.shared.retention_seconds
        for namespace in hub.service(Registry).namespaces:
            if prune := namespace.retention.prune:
                await self._drain(namespace.name, partial(prune, hub), before)
        await self._prune_jobs(before)
        await self._drain("server", partial(queries.prune_records, now=now), before)
        await self._prune_files(before)

    async def _drain(self, name: str, prune: Callable[[Tx, float], bool], before: float) -> None:
        try:
            while await self._hub.store.write(lambda tx: prune(tx, before)):
                await asyncio.sleep(0.01)  # leaves the write lock to others
        except Unavailable:
            raise
        except Exception:
            log.exception("The history of %s could not be pruned", name)

    async def _prune_jobs(self, before: float) -> None:
        while self._frontier != START:
            rows = await self._prune_batch(self._revisit, before)
            is_round = len(rows) < queries.BATCH or _cursor_at(rows[-1]) >= self._frontier
            self._revisit = START if is_round else _cursor_at(rows[-1])
            if is_round or all(row.kept for row in rows):
                break
        while rows := await self._prune_batch(self._frontier, before):
            self._frontier = _cursor_at(rows[-1])

    async def _prune_batch(self, after: Cursor, before: float) -> Sequence[queries.EndedJob]:
        """Gives the jobs that were looked at."""
        store, kept_by = self._hub.store, self._job_columns
        rows = await store.read(lambda db: queries.ended_jobs(db, after, before, kept_by))
        if free := [row.id for row in rows if not row.kept]:
            deleted = await store.write(lambda tx: queries.delete_jobs(tx, free, before, kept_by))
            for folder in {id // logs.PER_FOLDER for id in deleted}:
                await self._prune_logs(folder, before)
        return rows

    async def _prune_files(self, before: float) -> None:
        home = self._hub.home
        ids = {row.id for row in await self._hub.store.read(running)}
        await asyncio.to_thread(files.delete_status_files, home, ids, before)
        folders = await asyncio.to_thread(files.log_folders, home)
        in_vain = 0
        for folder in sorted(folders, key=lambda each: each <= self._folder):
            self._folder = folder
            in_vain += not await self._prune_logs(folder, before)
            if in_vain == IDLE_FOLDERS:
                return

    async def _prune_logs(self, folder: int, before: float) -> bool:
        ids = range(folder * logs.PER_FOLDER, (folder + 1) * logs.PER_FOLDER)
        stored = await self._hub.store.read(lambda db: queries.stored_jobs(db, ids))
        return await asyncio.to_thread(files.delete_logs, self._hub.home, folder, stored, before)


def _cursor_at(job: queries.EndedJob) -> Cursor:
    return job.ended, job.id
