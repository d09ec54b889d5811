"""A notice for a job that has had no worker for a minute."""

import asyncio

from tockwork_server import nodes
from tockwork_server.jobs import queries as table
from tockwork_server.jobs.lanes import Lane
from tockwork_server.notices.inbox import Notice
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.job import queries
from tockwork_tasks.job.why import without_worker

PATIENCE = 60
KIND = "job.no_worker"


class Watchdog:
    def __init__(self, hub: Parts) -> None:
        self._hub = hub
        self._served: dict[Lane, float] = {}  # when a waiting lane was last seen to have a worker

    async def run(self) -> None:
        while True:
            await asyncio.sleep(5)
            await self.look()

    async def look(self) -> None:
        store = self._hub.store
        self._served = await store.read(self._last_served)
        if await store.read(self._notices):
            await store.write(self._post)

    def _last_served(self, db: Reader) -> dict[Lane, float]:
        known = nodes.read_all(db)
        return {
            lane: self._served.get(lane, self._hub.started)
            if without_worker(lane, id, known)
            else db.now
            for lane, id, *_ in table.heads(db)
        }

    def _post(self, tx: Tx) -> None:
        for notice in self._notices(tx):
            self._hub.inbox.post(tx, notice)

    def _notices(self, db: Reader) -> list[Notice]:
        """One notice for the job at the front of each stuck lane, unless it has had one."""
        old = [
            head
            for head in table.heads(db)
            if max(head.created, self._served.get(head.lane, db.now)) <= db.now - PATIENCE
        ]
        if not old:
            return []
        known, noticed = nodes.read_all(db), queries.last_noticed(db, KIND)
        notices = []
        for lane, id, *_ in sorted(old, key=lambda head: head.id):
            subject = f"{lane.command} on {lane.only_on}" if lane.only_on else lane.command
            if id > noticed.get(subject, 0) and (why := without_worker(lane, id, known)):
                job = table.get(db, id)
                whose = f" of {job.owner!r}" if job.owner else ""
                message = (
                    f"Job {id}{whose} has had no worker for a minute. {why.reason} {why.advice}"
                )
                notices.append(Notice(KIND, subject, message, id, job.notify, actions=why.actions))
        return notices
