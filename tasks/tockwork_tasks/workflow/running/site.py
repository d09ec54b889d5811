"""The site's settings. Each node stores its global.cylc, and the last to change is in force."""

import asyncio
import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import sqlalchemy as sa

from tockwork_server.errors import Invalid
from tockwork_server.notices.inbox import Notice
from tockwork_server.parts import Parts
from tockwork_server.settings import stamp_of
from tockwork_server.store.transaction import Reader, Row, Tx
from tockwork_tasks.workflow.reader.check import Checked
from tockwork_tasks.workflow.reader.read import read_site
from tockwork_tasks.workflow.reader.rendered import Rendered
from tockwork_tasks.workflow.reader.site_settings import SITE
from tockwork_tasks.workflow.reader.specs import spec_at
from tockwork_tasks.workflow.reader.template_context import SITE_FILE, render_site, site_bytes
from tockwork_tasks.workflow.tables import site_files as files

log = logging.getLogger(__name__)

TOPIC = "workflow.site"  # other settings may be in force

_IN_FORCE = (
    sa.select(files.c.rendered).where(files.c.turn > 0).order_by(files.c.turn.desc()).limit(1)
)
_ALL = sa.select(files).order_by(files.c.turn)


def in_force(db: Reader) -> Checked:
    """The settings, for use inside a transaction. It costs one small query."""
    return _checked(db.scalar(_IN_FORCE))


async def read(hub: Parts) -> Checked:
    """The settings, after a look at this node's file. The warnings name any file not taken."""
    await hub.service(SiteFile).look()
    site, rows = await hub.store.read(lambda db: (in_force(db), db.all(_ALL)))
    return replace(site, warnings=[*(row.refusal for row in rows if row.refusal), *site.warnings])


def value(site: Checked, *path: str) -> Any:
    return site.tree.value(*path, default=spec_at(SITE, *path).default)


@lru_cache(maxsize=2)
def _checked(rendered: str | None) -> Checked:
    text = Rendered.from_json(json.loads(rendered)) if rendered else Rendered.plain("", SITE_FILE)
    return read_site(text)


class SiteFile:
    """Keeps the database's copy of this base folder's file true."""

    def __init__(self, hub: Parts) -> None:
        self._hub = hub
        self._path = hub.home.root / SITE_FILE
        self._seen: object = "nothing yet"
        self._looking = asyncio.Lock()
        self.known: Checked | None = None  # what is in force, where no other node can change that

    async def run(self) -> None:
        while True:
            await self.look()
            await asyncio.sleep(1)

    async def look(self) -> None:
        async with self._looking:
            if self._hub.node.read_only or stamp_of(self._path) == self._seen:
                return
            stamp = await self._settled()
            found = await asyncio.to_thread(self._read) if stamp else None
            store, self.known = self._hub.store, None
            await store.write(partial(self._store, found))
            if self._hub.node.is_alone:
                self.known = await store.read(in_force)
            self._seen = stamp

    async def _settled(self) -> object:
        """An editor may remove or empty the file for a moment while it saves."""
        stamp = stamp_of(self._path)
        if stamp is None and self._seen == "nothing yet":
            return None
        await asyncio.sleep(0.05)
        return stamp if stamp == stamp_of(self._path) else await self._settled()

    def _read(self) -> dict[str, Any]:
        hub, digest = self._hub, ""
        try:
            data = site_bytes(hub.home.root)
            digest = hashlib.sha256(data).hexdigest()
            rendered = json.dumps(render_site(data, hub.job_environment).as_json())
            _checked(rendered)
        except Invalid as error:
            words = (
                f"The {SITE_FILE} of {hub.node.name!r} was not taken, and the last good settings"
            )
            return {"digest": digest, "refusal": f"{words} hold. {error.message}"}
        return {"digest": digest, "refusal": None, "rendered": rendered}

    def _store(self, found: dict[str, Any] | None, tx: Tx) -> None:
        hub, rows = self._hub, tx.all(_ALL)
        own = next((row for row in rows if hub.node.is_own_folder(row.folder)), None)
        if _is_same(own, found):
            return
        if own:
            tx.run(files.delete().where(files.c.folder == own.folder))
        if found:
            kept = {"rendered": own.rendered, "turn": own.turn} if own else {"turn": 0}
            if not found["refusal"]:
                kept["turn"] = max((row.turn for row in rows), default=0) + 1
            whose = {"folder": hub.home.marker(), "node": hub.node.name}
            tx.run(files.insert(), kept | found | whose)
            self._tell(tx, found, [row for row in rows if row is not own])
        tx.signal(TOPIC)

    def _tell(self, tx: Tx, found: dict[str, Any], others: Sequence[Row]) -> None:
        name = self._hub.node.name
        if found["refusal"]:
            kind, words = "settings.refused", [found["refusal"]]
        else:
            kind, words = "settings.unheeded", list(_checked(found["rendered"]).warnings)
            if differing := [repr(row.node) for row in others if row.digest != found["digest"]]:
                words.append(
                    f"The {SITE_FILE} of {name!r} changed last, so it is in force on every node. "
                    f"That of {', '.join(differing)} differs, and is not used."
                )
        if words:
            message = "\n".join(words)
            tx.after_commit(partial(log.warning, "%s", message))
            self._hub.inbox.post(tx, Notice(kind, f"{SITE_FILE} of {name}", message))


def _is_same(row: Row | None, found: dict[str, Any] | None) -> bool:
    if row is None or found is None:
        return row is None and found is None
    return all(getattr(row, key) == each for key, each in found.items())
