"""The settings that the nodes must know of each other: notifiers' names, and retention."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from tockwork_server import nodes
from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_server.settings import LiveSettings
from tockwork_server.store.store import LOOK_AGAIN, Store
from tockwork_server.store.transaction import Reader, Row, Tx
from tockwork_server.tables import shared_settings as table

RENEW = 3600
LASTS = 7 * 86400  # the settings of a node that is away count for this long


class SharedSettings:
    def __init__(
        self, store: Store, settings: LiveSettings, node: str, clock: Callable[[], float]
    ) -> None:
        self._store = store
        self._settings = settings
        self._node = node
        self._clock = clock
        self._others: Sequence[Row] = ()

    @property
    def notifiers(self) -> list[str]:
        """The names that some node can deliver to."""
        elsewhere = (name for node in self._others for name in node.notifiers)
        return sorted({*self._settings["notifiers"], *elsewhere})

    @property
    def retention_days(self) -> float:
        """The longest, so that a node left at the default deletes nothing that another keeps."""
        own = self._settings["retention"]["days"]
        return float(max([own, *(node.retention_days for node in self._others)]))

    @property
    def retention_seconds(self) -> float:
        return self.retention_days * 86400

    def require_notifiers(self, names: Iterable[str], field: str) -> None:
        known = self.notifiers
        for name in names:
            if "://" in name:  # not repeated in the message, since it may hold a password
                complaint = "A notifier is chosen by its name, never by a URL."
                raise Invalid(complaint, field=field)
            if name not in known:
                hint = did_you_mean(name, known) or " The owner names them in tockwork.toml."
                raise Invalid(f"No notifier is named {quoted(name)}.{hint}", field=field)

    async def run(self) -> None:
        with self._store.signals.watch(nodes.TOPIC) as watch:
            while True:
                await self.exchange()
                await watch.wait(LOOK_AGAIN)

    async def exchange(self) -> None:
        rows = {row.node: row for row in await self._store.read(_current)}
        own = rows.pop(self._node, None)
        self._others = list(rows.values())
        is_due = own is None or own.seen < self._clock() - RENEW
        if is_due or any(getattr(own, key) != value for key, value in self._own().items()):
            await self._store.write(self._publish)

    def _own(self) -> dict[str, Any]:
        settings = self._settings
        days = settings["retention"]["days"]
        return {"notifiers": sorted(settings["notifiers"]), "retention_days": days}

    def _publish(self, tx: Tx) -> None:
        name = self._node
        tx.run(table.delete().where((table.c.node == name) | (table.c.seen < tx.now - LASTS)))
        tx.run(table.insert().values(node=name, seen=tx.now, **self._own()))
        tx.signal(nodes.TOPIC, here=False)


def _current(db: Reader) -> Sequence[Row]:
    return db.all(sa.select(table).where(table.c.seen >= db.now - LASTS))
