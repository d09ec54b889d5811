"""Keeps a driver going for each of this node's runs, and takes over those that have none."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress

from tockwork_server import nodes
from tockwork_server.background import cancel_all
from tockwork_server.errors import Internal, Unavailable
from tockwork_server.parts import Parts
from tockwork_server.store.store import LOOK_AGAIN
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.plan import queries, runs
from tockwork_tasks.plan.driver import Driver, Superseded
from tockwork_tasks.plan.rows import RunRow

log = logging.getLogger(__name__)


class Drivers:
    def __init__(self, hub: Parts) -> None:
        self._hub = hub
        self._driving: dict[tuple[int, int], asyncio.Task[None]] = {}  # by id and epoch

    async def run(self) -> None:
        store = self._hub.store
        try:
            with store.signals.watch(runs.TOPIC, nodes.TOPIC) as watch:
                while True:
                    mine, needs_tending = await store.read(self._look)
                    self._match(mine)
                    if needs_tending:
                        await store.insist(self._tend)
                    await watch.wait(LOOK_AGAIN)
        finally:
            driving, self._driving = self._driving, {}
            await cancel_all(driving.values())

    def _look(self, db: Reader) -> tuple[list[RunRow], bool]:
        running = queries.running(db)
        mine = [run for run in running if run.driver == self._hub.node.id]
        ageing = any(run.lease - db.now < runs.LEASE - LOOK_AGAIN / 2 for run in mine)
        return mine, ageing or bool(self._orphans(db, running))

    def _orphans(self, db: Reader, running: Sequence[RunRow]) -> list[RunRow]:
        others = [run for run in running if run.driver != self._hub.node.id]
        known = nodes.read_all(db) if others else []
        if not ((own := self._hub.node.own_row(known)) and own.takes_duties):
            return []
        up = {node.id for node in known if node.state == "up"}
        return [run for run in others if run.driver not in up or run.lease < db.now]

    def _tend(self, tx: Tx) -> None:
        queries.renew_leases(tx, self._hub.node.id, tx.now + runs.LEASE)
        for run in self._orphans(tx, queries.running(tx)):
            runs.take_over(self._hub, tx, run)

    def _match(self, mine: list[RunRow]) -> None:
        wanted = {(run.id, run.epoch) for run in mine}
        for key, task in list(self._driving.items()):
            if task.done() or key not in wanted:
                self._driving.pop(key).cancel()
        for key in wanted.difference(self._driving):
            self._driving[key] = asyncio.create_task(self._drive(*key))

    async def _drive(self, id: int, epoch: int) -> None:
        """If this ends while the run has not, the next look starts it again from the store."""
        try:
            await Driver(self._hub, id, epoch).drive()
        except Superseded:
            pass
        except Unavailable as error:
            log.warning("The plan run %d must wait: %s", id, error)
        except Exception:
            log.exception("The plan run %d failed", id)
            with suppress(Unavailable):
                await self._hub.store.write(lambda tx: self._give_up(tx, id, epoch))

    def _give_up(self, tx: Tx, id: int, epoch: int) -> None:
        run = queries.run(tx, id)
        if (run.state, run.epoch) == ("running", epoch):
            runs.end(self._hub, tx, run, "failed", Internal().message)
