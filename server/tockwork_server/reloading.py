"""Putting tockwork.toml into force, at the start and whenever it changes."""

import asyncio
import logging

from tockwork_server import nodes
from tockwork_server.background import Background
from tockwork_server.errors import Invalid
from tockwork_server.notices.inbox import Notice
from tockwork_server.parts import Parts

log = logging.getLogger(__name__)


class Reloader:
    def __init__(self, hub: Parts, background: Background) -> None:
        self._hub, self._background = hub, background
        self._has_just_looked = False

    def load(self) -> None:
        """At the start, where a mistake is refused."""
        self._hub.home.make_private()
        try:
            self._take_changes()
        except Invalid as error:
            raise Invalid(f"{self._hub.home.settings}: {error}", field=error.field) from error

    async def run(self) -> None:
        while True:
            await asyncio.sleep(1)
            self.refresh()

    def refresh(self) -> None:
        """One look serves all the calls that have arrived together."""
        if self._has_just_looked:
            return
        hub, self._has_just_looked = self._hub, True
        asyncio.get_running_loop().call_soon(setattr, self, "_has_just_looked", False)
        try:
            if self._take_changes():
                hub.python_pool.retire_all()
                hub.store.signals.wake([nodes.TOPIC])
        except Invalid as error:
            message = f"tockwork.toml was not taken, and the last good settings hold. {error}"
            log.error("%s", message)
            notice = Notice("settings.refused", hub.node.name, message)
            if not hub.node.read_only:
                self._background.start(hub.store.insist(lambda tx: hub.inbox.post(tx, notice)))

    def _take_changes(self) -> bool:
        if (changed := self._hub.settings.read_if_changed()) is not None:
            self._hub.job_types.declare(changed["job_types"])
            self._hub.settings.take(changed)
        return changed is not None
