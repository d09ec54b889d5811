"""The Hub: the parts of one node, and the order in which they start and stop."""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa

from tockwork_server import nodes
from tockwork_server.errors import Conflict, Invalid, Unavailable
from tockwork_server.handlers import Result
from tockwork_server.home import Home
from tockwork_server.jobs import catalog, queries
from tockwork_server.jobs.executor import Executor
from tockwork_server.jobs.model import Job
from tockwork_server.jobs.types import JobType
from tockwork_server.namespace import JobHooks, Namespace, Service
from tockwork_server.notices import inbox
from tockwork_server.registry import Registry
from tockwork_server.roles import Caller
from tockwork_server.runners.children import Children
from tockwork_server.runners.python_pool import PythonPool
from tockwork_server.settings import Settings, SettingsFile
from tockwork_server.store.database import outage
from tockwork_server.store.migrate import migrate
from tockwork_server.store.store import Store
from tockwork_server.tables import TABLES
from tockwork_server.tokens import Tokens

log = logging.getLogger(__name__)
S = TypeVar("S", bound=Service)


class FolderInUse(Conflict):
    pass


class Hub:
    """A `transient` Hub fires no stored schedule, and takes up only the work that it starts."""

    store: Store
    tokens: Tokens
    executor: Executor
    settings: Settings
    job_types: dict[str, JobType]
    job_environment: dict[str, str]  # the Hub's own, less its secrets
    started: float

    def __init__(
        self,
        home: Path,
        namespaces: Sequence[Namespace],
        *,
        node: str | None = None,
        database: str | None = None,
        transient: bool = False,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.home = Home(home.expanduser().resolve())
        self.namespaces = namespaces
        self.transient = transient
        self.clock = clock
        self.registry = Registry(namespaces)
        self.node = nodes.Node(self, node)
        self.children = Children()
        self.python_pool = PythonPool(self)
        self.stop_asked = asyncio.Event()
        self._database = database
        self._fixed_types = catalog.fixed_types(self.registry, namespaces)
        self._hooks = {namespace.name: namespace.job_hooks for namespace in namespaces}
        self._settings_file = SettingsFile(self.home.settings)
        self._services: dict[type[Service], Any] = {}
        self._loops: set[asyncio.Task[Any]] = set()
        self._forced = asyncio.Event()
        self._cleanup = AsyncExitStack()
        self._folder = ExitStack()  # what is held in the base folder, and given up last

    async def call(self, caller: Caller, task: str, args: Any) -> Result:
        self._refresh_settings()
        return await self.registry.find(task).call(self, caller, args)

    def service(self, kind: type[S]) -> S:
        service: S = self._services[kind]
        return service

    def job_hooks(self, job: Job) -> JobHooks:
        return self._hooks.get(job.origin or "", JobHooks())

    def ask_to_stop(self, *, force: bool = False) -> None:
        if force:
            self._forced.set()
        self.stop_asked.set()

    def advertise(self, url: str) -> None:
        """Tell the clients of this base folder where to call, for as long as this Hub has it."""
        reachable = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
        address = {"url": reachable, "node": self.node.name, "pid": os.getpid()}
        self._folder.enter_context(self.home.advertise(address | {"transient": self.transient}))
        self._folder.callback(self.home.address.unlink, missing_ok=True)

    async def start(self) -> None:
        try:
            await self._open()
            await self._take_up_work()
        except BaseException as error:
            await self._cleanup.aclose()
            if isinstance(error, sa.exc.DBAPIError) and (unavailable := outage(error)):
                raise Unavailable(f"{unavailable} ({error.orig})") from error
            raise

    async def stop(self) -> None:
        """Stop gracefully, or by force if that was asked for. Cancelling this cuts the wait short."""
        try:
            await self._announce("stopping")
            await self.executor.stop(self._forced)
        finally:
            await self._cleanup.aclose()

    async def _open(self) -> None:
        self.home.make_private()
        lock = self.home.try_lock()
        if lock is None:
            raise FolderInUse(f"Another Hub is using the base folder {self.home.root}.")
        self._cleanup.enter_context(self._folder).enter_context(lock)
        try:
            self._read_settings()
        except Invalid as error:
            raise Invalid(f"{self.home.settings}: {error}", field=error.field) from error
        sqlite = sa.URL.create("sqlite", database=str(self.home.database))
        self.store = Store(self._database or sqlite, self.clock)
        self._cleanup.push_async_callback(self.store.close)
        tables = [TABLES, *(each.tables for each in self.namespaces if each.tables)]
        await asyncio.to_thread(migrate, self.store.database, tables)

    async def _take_up_work(self) -> None:
        store = self.store
        self.started = self.clock()
        self.home.attempts.mkdir(exist_ok=True)
        self.tokens = Tokens(store)
        owner = "admin" if store.database.is_sqlite else f"admin@{self.node.name}"
        token = await self.tokens.install_owner(self.home, owner)
        self.job_environment = _without_secrets(token, self._database)
        self.executor = Executor(
            self, await store.read(queries.highest_id) if self.transient else 0
        )
        self._services = {kind: kind(self) for each in self.namespaces for kind in each.services}
        await store.write(self.node.join)

        self._cleanup.push_async_callback(self._announce, "down")
        self._cleanup.callback(self.children.let_go)
        self._cleanup.callback(self.python_pool.retire_all)
        self._cleanup.push_async_callback(self.executor.let_go)
        self._cleanup.push_async_callback(self._end_loops)
        loops = [self.node.run, self.executor.run, self._watch_settings]
        if not store.database.is_sqlite:
            loops.append(store.signals.hear_other_nodes)
        for loop in [*loops, *(service.run for service in self._services.values())]:
            self._in_background(_keep_running(loop))

    def _in_background(self, work: Awaitable[object]) -> None:
        task = asyncio.ensure_future(work)
        self._loops.add(task)
        task.add_done_callback(self._loops.discard)

    async def _end_loops(self) -> None:
        for loop in self._loops:
            loop.cancel()
        await asyncio.gather(*self._loops, return_exceptions=True)

    async def _announce(self, state: str) -> None:
        with suppress(Unavailable):
            await self.store.write(lambda tx: nodes.change(tx, self.node.name, state=state))

    async def _watch_settings(self) -> None:
        while True:
            await asyncio.sleep(1)
            self._refresh_settings()

    def _refresh_settings(self) -> None:
        try:
            if self._read_settings():
                self.python_pool.retire_all()
                self.store.signals.wake([nodes.TOPIC])
        except Invalid as error:
            message = f"tockwork.toml was not taken, and the last good settings hold. {error}"
            log.error("%s", message)
            notice = inbox.Notice("settings.refused", self.node.name, message)
            self._in_background(self.store.insist(lambda tx: inbox.post(self, tx, notice)))

    def _read_settings(self) -> bool:
        settings = self._settings_file.read_if_changed()
        if settings is None:
            return False
        declared = catalog.declared_types(settings["job_types"], taken=self._fixed_types)
        self.settings, self.job_types = settings, self._fixed_types | declared
        return True


async def _keep_running(loop: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            return await loop()
        except Unavailable as error:
            log.warning("%s", error)
        except Exception:
            log.exception("%s failed, and starts again", loop.__qualname__)
        await asyncio.sleep(1)


def _without_secrets(token: str, database: str | None) -> dict[str, str]:
    """The Hub's environment, less what would let a job act as the Hub."""
    secrets = [token, database] if database else [token]
    prefixes = ("TOCKWORK_", "PG") if database else ("TOCKWORK_",)
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(prefixes) and not any(secret in value for secret in secrets)
    }
