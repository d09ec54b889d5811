"""The service that sends deliveries, one at a time for each notifier that this node has."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tockwork_server.errors import Unavailable
from tockwork_server.notices import deliveries, inbox, notifiers
from tockwork_server.notices.notifiers import Failure
from tockwork_server.parts import Parts
from tockwork_server.store.store import LOOK_AGAIN
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.inbox import sending
from tockwork_tasks.inbox.sending import Delivery

log = logging.getLogger(__name__)

TRIES_BEFORE_NOTICE = 5
STOP_GRACE = 10  # seconds for which a stop waits for a send, which would otherwise be repeated


class Dispatcher:
    def __init__(self, hub: Parts) -> None:
        self._hub = hub
        self._since = hub.takes_up_from
        self._sending: dict[str, asyncio.Task[None]] = {}

    async def run(self) -> None:
        hub = self._hub
        await hub.store.write(lambda tx: sending.release(tx, hub.node.name))
        try:
            with hub.store.signals.watch(deliveries.TOPIC) as watch:
                while True:
                    await watch.wait(await self._start_what_is_due())
        finally:
            if self._sending:
                _, late = await asyncio.wait(self._sending.values(), timeout=STOP_GRACE)
                for task in late:
                    task.cancel()

    async def _start_what_is_due(self) -> float:
        """Gives the seconds until the next look."""
        hub = self._hub
        own, known = hub.settings["notifiers"], hub.shared.notifiers
        idle = [name for name in own if name not in self._sending]
        waits, orphans = await hub.store.read(
            lambda db: (self._waits(db, idle), sending.orphans(db, known, self._since))
        )
        for name in [name for name, wait in waits.items() if wait <= 0]:
            self._sending[name] = asyncio.create_task(self._deliver(name, own[name]["url"]))
        if orphans:
            await hub.store.write(lambda tx: sending.fail_orphans(tx, known, self._since))
        return min([LOOK_AGAIN, *(wait for wait in waits.values() if wait > 0)])

    def _waits(self, db: Reader, names: list[str]) -> dict[str, float]:
        rows = (sending.next_for(db, name, self._since) for name in names)
        return {row.notifier: row.due - db.now for row in rows if row}

    async def _deliver(self, name: str, url: str) -> None:
        store, node = self._hub.store, self._hub.node.name
        try:
            if claimed := await store.write(lambda tx: sending.claim(tx, name, self._since, node)):
                failure = await _send(url, claimed)
                await store.insist(partial(self._record, claimed, failure))
            store.signals.wake([deliveries.TOPIC])
        except Unavailable as error:
            log.warning("%s", error)
        finally:
            del self._sending[name]

    def _record(self, claimed: Delivery, failure: Failure | None, tx: Tx) -> None:
        sending.record(tx, claimed, failure)
        is_over = failure is not None and sending.is_given_up(claimed, failure)
        if failure and (is_over or claimed.tries == TRIES_BEFORE_NOTICE):
            message = (
                f"The notifier {claimed.notifier!r} has failed {claimed.tries} times to deliver "
                f"notice {claimed.notice}, which {'is given up' if is_over else 'is tried again'}. "
                f"{failure.message} To check it, or add another, see: tockwork notifier --help"
            )
            tx.after_commit(partial(log.warning, "%s", message))
            # For the inbox alone: two broken notifiers would report each other without end.
            notice = inbox.Notice("notifier.failing", claimed.notifier, message, notify=())
            self._hub.inbox.post(tx, notice)


async def _send(url: str, delivery: Delivery) -> Failure | None:
    # A thread of its own, so that a notifier that hangs holds up nothing else.
    thread = ThreadPoolExecutor(1, thread_name_prefix="notifier")
    try:
        return await asyncio.wrap_future(
            thread.submit(notifiers.send, url, delivery.title, delivery.body)
        )
    except Exception as error:
        return Failure(f"Apprise raised {type(error).__name__}.")
    finally:
        thread.shutdown(wait=False)
