"""A notice for a job that has had no worker for a minute."""

import asyncio

from tockwork_server import nodes
from tockwork_server.hub import Hub
from tockwork_server.jobs import queries as table
from tockwork_server.notices import inbox
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.job import queries
from tockwork_tasks.job.why import without_worker

PATIENCE = 60
KIND = "job.no_worker"


class Watchdog:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub

    async def run(self) -> None:
        while not self._hub.transient:
            await asyncio.sleep(5)
            await self.look()

    async def look(self) -> None:
        if await self._hub.store.read(_owed):
            await self._hub.store.write(self._post)

    def _post(self, tx: Tx) -> None:
        for notice in _owed(tx):
            inbox.post(self._hub, tx, notice)


def _owed(db: Reader) -> list[inbox.Notice]:
    """One notice for the job at the front of each stuck lane, unless it has had one."""
    old = [head for head in table.heads(db) if head.created <= db.now - PATIENCE]
    if not old:
        return []
    known, noticed = nodes.read_all(db), queries.last_noticed(db, KIND)
    owed = []
    for head in sorted(old, key=lambda head: head.id):
        command = head.lane.command
        if head.id > noticed.get(command, 0) and (why := without_worker(head.lane, known)):
            job = table.get(db, head.id)
            whose = f" of {job.owner!r}" if job.owner else ""
            message = (
                f"Job {job.id}{whose} has had no worker for a minute. {why.reason} {why.advice}"
            )
            owed.append(inbox.Notice(KIND, command, message, job.id, job.notify))
    return owed
