"""What workflow.put stores, and the cache of what is built from it."""

import asyncio
import hashlib
import json
import time
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa

from tockwork_server.errors import Conflict
from tockwork_server.parts import Parts
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.workflow.definition.bounds import AS_DEFINED, Bounds
from tockwork_tasks.workflow.engine import queries
from tockwork_tasks.workflow.engine.flow import Flow
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.reader.bundle import Bundle, BundleFile
from tockwork_tasks.workflow.tables import files, runs, versions

KEPT_UNUSED = 30.0

_SUMMARY = sa.select(versions.c.digest, versions.c.floating, versions.c.vars).filter_by(
    version=sa.bindparam("version")
)
_FILES = sa.select(files).filter_by(version=sa.bindparam("version")).order_by(files.c.path)
_IN_FORCE = sa.select(runs.c.version).where(runs.c.name == sa.bindparam("name"))
_LATEST = sa.select(runs.c.latest).where(runs.c.name == sa.bindparam("name"), runs.c.current)
_DROP_UNUSED = (
    versions.delete()
    .where(versions.c.workflow == sa.bindparam("name"))
    .where(versions.c.version.not_in(_IN_FORCE.union(_LATEST)))
    .returning(versions.c.version)
)


class DefinitionKey(NamedTuple):
    """All that a built definition depends on."""

    version: str
    anchor: float | None
    bounds: Bounds


class Version(NamedTuple):
    """One put of a workflow, in the order of the table's columns."""

    version: str
    workflow: str
    digest: str
    author: str
    role: str
    floating: bool
    vars: dict[str, Any]
    definition: dict[str, Any] | None
    rendered: dict[str, Any] | None


class VersionSummary(NamedTuple):
    digest: str
    floating: bool
    vars: dict[str, Any]


class DefinitionCache:
    """Holds the built definitions of live runs, and for a little while any other."""

    def __init__(self, hub: Parts) -> None:
        self._hub = hub
        self._flows: dict[DefinitionKey, tuple[Flow, float]] = {}
        self._building: dict[DefinitionKey, asyncio.Future[Flow]] = {}

    async def run(self) -> None:
        while True:
            await asyncio.sleep(KEPT_UNUSED)
            if self._flows:
                self._drop_all_but(await self._hub.store.read(queries.live_runs))

    def keep(self, flow: Flow) -> Flow:
        self._flows[DefinitionKey(flow.version, flow.anchor, flow.bounds)] = flow, time.monotonic()
        return flow

    def peek(self, key: DefinitionKey) -> Flow | None:
        found = self._flows.get(key)
        return self.keep(found[0]) if found else None

    async def load(self, key: DefinitionKey) -> Flow:
        if flow := self.peek(key):
            return flow
        if key not in self._building:
            self._building[key] = asyncio.ensure_future(self._load(key))
            self._building[key].add_done_callback(partial(self._end_building, key))
        return await asyncio.shield(self._building[key])

    def get(self, db: Reader, key: DefinitionKey) -> Flow:
        """Builds it on the spot if need be, as when a plan puts and steers in one transaction."""
        return self.peek(key) or self._build(stored(db, key.version), key)

    def _end_building(self, key: DefinitionKey, building: asyncio.Future[Flow]) -> None:
        del self._building[key]
        if not building.cancelled():
            building.exception()  # or asyncio logs it, if all who waited have gone

    async def _load(self, key: DefinitionKey) -> Flow:
        row = await self._hub.store.read(lambda db: stored(db, key.version))
        return await asyncio.to_thread(self._build, row, key)

    def _build(self, row: Version, key: DefinitionKey) -> Flow:
        author = Caller(row.author, row.role)
        flow = Flow(row.version, author, row.definition, row.rendered, key.anchor or 0, key.bounds)
        return self.keep(flow)

    def _drop_all_but(self, live: Iterable[RunRow]) -> None:
        needed = set(map(key_of, live))
        for key, (_, used) in self._flows.copy().items():
            if key not in needed and used < time.monotonic() - KEPT_UNUSED:
                del self._flows[key]


def key_of(run: RunRow) -> DefinitionKey:
    return DefinitionKey(run.version, run.anchor, run.bounds or AS_DEFINED)


def stored(db: Reader, version: str) -> Version:
    if row := db.first(sa.select(versions).where(versions.c.version == version)):
        return Version(*row)
    raise Conflict("The workflow's definition was replaced in the meantime. Try again.")


def summary(db: Reader, version: str) -> VersionSummary:
    """It leaves the text unread."""
    return VersionSummary(*db.one(_SUMMARY, {"version": version}))


def has_files(db: Reader, version: str) -> bool:
    return bool(db.first(sa.select(files.c.path).where(files.c.version == version).limit(1)))


def bundle(db: Reader, version: str) -> Bundle:
    rows = db.all(_FILES, {"version": version})
    return Bundle({row.path: BundleFile(row.data, row.executable) for row in rows})


def as_row(
    name: str,
    flow: Flow,
    its_files: Bundle,
    vars: dict[str, Any],
    definition: dict[str, Any] | None,
    rendered: dict[str, Any] | None,
) -> Version:
    """For a flow that was built from these."""
    content = {"vars": vars, "definition": definition, "rendered": rendered}
    sums = {
        path: [hashlib.sha256(file.data).hexdigest(), file.executable]
        for path, file in sorted(its_files.files.items())
    }
    digest = hashlib.sha256(json.dumps([content, sums]).encode()).hexdigest()
    author, floating = flow.author, flow.anchor is not None
    return Version(
        flow.version, name, digest, author.name, author.role, floating, vars, definition, rendered
    )


def add(tx: Tx, row: Version, its_files: Bundle) -> None:
    tx.run(versions.insert(), row._asdict())
    version = {"version": row.version}
    rows = [{"path": path, **file._asdict(), **version} for path, file in its_files.files.items()]
    tx.run(files.insert(), rows)


def drop_unused(tx: Tx, name: str) -> None:
    """Delete the workflow's versions that none of its runs needs."""
    if unused := tx.scalars(_DROP_UNUSED, {"name": name}):
        tx.run(files.delete().where(files.c.version.in_(unused)))
