"""The Hub: the parts of one node, and the order in which they start and stop."""

import asyncio
import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from tockwork_server import backup, nodes
from tockwork_server.background import Background, keep_trying
from tockwork_server.cluster import standby, whereabouts
from tockwork_server.cluster.clock import Clock
from tockwork_server.cluster.lease import Lease
from tockwork_server.cluster.master import Master
from tockwork_server.cluster.node import Node
from tockwork_server.cluster.standby import FolderInUse
from tockwork_server.errors import Invalid, Unavailable
from tockwork_server.handlers import Result
from tockwork_server.home import Home, explaining_a_full_disk
from tockwork_server.jobs import catalog, lifecycle, queries
from tockwork_server.jobs.executor import Executor
from tockwork_server.jobs.model import Job
from tockwork_server.jobs.types import JobType
from tockwork_server.namespace import JobHooks, Namespace, Service, tables_of
from tockwork_server.notices import inbox
from tockwork_server.registry import Registry
from tockwork_server.roles import Caller
from tockwork_server.runners.children import Children
from tockwork_server.runners.command_pool import CommandPool
from tockwork_server.runners.python_pool import PythonPool
from tockwork_server.runners.slurm.queue import Queue as SlurmQueue
from tockwork_server.runners.wrapper import Spare
from tockwork_server.settings import Settings, SettingsFile
from tockwork_server.shared_settings import SharedSettings
from tockwork_server.store.database import explaining_outages, sqlite_url
from tockwork_server.store.migrate import migrate, outdated
from tockwork_server.store.store import Store
from tockwork_server.store.transaction import Tx
from tockwork_server.tokens import Tokens

log = logging.getLogger(__name__)
S = TypeVar("S", bound=Service)

_NO_HOOKS = JobHooks()


class Hub:
    """A `transient` Hub fires no stored schedule, and takes up only the work that it starts.

    Any other stands by, read-only, for as long as another Hub has its base folder.
    """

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
        self.clock = Clock(clock)
        self.registry = Registry(namespaces)
        self.node = Node(self, node)
        self.lease = Lease(self)
        self.shared = SharedSettings(self)
        self.inbox = inbox.Inbox(self)
        self.jobs = lifecycle.Jobs(self)
        self.jobs_ended: Counter[str] = Counter()  # by state, since the start
        self.children = Children()
        self.spare_wrapper = Spare()
        self.commands = CommandPool(self)
        self.slurm = SlurmQueue(self)
        self.python_pool = PythonPool(self)
        self.stop_asked = asyncio.Event()
        self._database = database
        self._fixed_types = catalog.fixed_types(self.registry, namespaces)
        self._hooks = {namespace.name: namespace.job_hooks for namespace in namespaces}
        self._settings_file = SettingsFile(self.home.settings)
        self._services: dict[type[Service], Any] = {}
        self._background = Background()
        self._forced = asyncio.Event()
        self._failure: Exception | None = None
        self._takeover: asyncio.Future[None] | None = None
        self._local_url: str | None = None
        self._cleanup = AsyncExitStack()
        self._folder = ExitStack()  # what is held in the base folder, and given up last

    async def call(self, caller: Caller, task: str, args: Any) -> Result:
        self._refresh_settings()
        return await self.registry.find(task).call(self, caller, args)

    def service(self, kind: type[S]) -> S:
        service: S = self._services[kind]
        return service

    def job_hooks(self, job: Job) -> JobHooks:
        return self._hooks.get(job.origin or "", _NO_HOOKS)

    def ask_to_stop(self, *, force: bool = False) -> None:
        if force:
            self._forced.set()
        self.stop_asked.set()

    def fail(self, error: Exception, *, force: bool = False) -> None:
        """Ask to stop, and have `stop` raise the error."""
        self._failure = error
        self.ask_to_stop(force=force)

    def advertise(self, url: str) -> None:
        """Tell the clients of this base folder where to call, for as long as this Hub has it."""
        self._local_url = url
        if self.node.read_only:
            return
        reachable = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
        address = {"url": reachable, "node": self.node.name, "pid": os.getpid()}
        with explaining_a_full_disk():
            self._folder.enter_context(self.home.advertise(address | {"transient": self.transient}))
        self._folder.callback(self.home.address.unlink, missing_ok=True)

    def load_settings(self) -> None:
        self.home.make_private()
        try:
            self._read_settings()
        except Invalid as error:
            raise Invalid(f"{self.home.settings}: {error}", field=error.field) from error

    async def start(self) -> None:
        try:
            with explaining_a_full_disk():
                await self._open()
                self._assemble()
                await (self._stand_by() if self.node.read_only else self._take_up_work())
        except BaseException:
            await self._cleanup.aclose()
            raise

    async def stop(self) -> None:
        """Stop gracefully, or by force if that was asked for. Cancelling this cuts the wait short."""
        self.stop_asked.set()
        try:
            if self._takeover:
                await self._takeover
            if not self.node.read_only:
                await self._announce(self.node.begin_to_stop)
                await self.executor.stop(self._forced)
        finally:
            await self._cleanup.aclose()
        if self._failure:
            raise self._failure

    async def _open(self) -> None:
        self.load_settings()
        self._cleanup.enter_context(self._folder)
        if lock := await standby.lock_or_stand_by(self):
            self._folder.enter_context(lock)
        self.node.read_only = lock is None
        self.store = Store(self._database or sqlite_url(self.home.database), self.clock)
        self._cleanup.push_async_callback(self.store.close)
        if self.store.database.is_sqlite:
            whereabouts.require_sqlite(self.home)
        elif self.node.read_only and not whereabouts.is_noted(self.home, self.store.database.url):
            raise FolderInUse(self.home, "Its store is another, so this node cannot stand by.")

    def _assemble(self) -> None:
        self.started = self.clock()
        self.tokens = Tokens(self.store)
        self.executor = Executor(self)
        self._cleanup.push_async_callback(self._announce, self.node.leave)
        self._cleanup.callback(self.children.let_go)
        self._cleanup.callback(self.spare_wrapper.dismiss)
        self._cleanup.callback(self.python_pool.close)
        self._cleanup.push_async_callback(self.executor.let_go)
        self._cleanup.push_async_callback(self._background.end)

    async def _stand_by(self) -> None:
        store, parts = self.store, tables_of(self.namespaces)
        store.refusal = partial(standby.refusal, self.home)
        await store.read(lambda db: outdated(db.connection, parts))  # refuses a newer release's
        self.job_environment = _without_secrets(self.home.read_token(), self._database)
        self._begin_to_serve()
        signs = self._cleanup.enter_context(ExitStack())
        signs.enter_context(self.home.stand_by())
        row = self.node.as_row(self.started, "standby")
        signs.enter_context(self.home.introduce(row._asdict()))
        self._takeover = self._background.start(self._take_over(signs))
        log.info("Another node has this base folder. This one stands by, read-only.")

    async def _take_over(self, signs: ExitStack) -> None:
        try:
            with signs:
                if lock := await standby.wait_for_lock(self):
                    self._folder.enter_context(lock)
                    await keep_trying(self._take_up_work, self.stop_asked)
                    await keep_trying(self._advertise_takeover, self.stop_asked)
        except Exception as error:
            self.fail(error)

    async def _advertise_takeover(self) -> None:
        if self._local_url:
            self.advertise(self._local_url)
            log.info("This node has taken over the base folder.")

    async def _take_up_work(self) -> None:
        await self._join()
        if not self.node.read_only:  # a standby has done so already
            self._begin_to_serve()
        self.node.read_only = False
        keep_running = self._background.keep_running
        keep_running(self.node.run, self.executor.run, Master(self).run, self.slurm.run)
        if not self.store.database.is_sqlite:
            keep_running(self.lease.run, self.executor.log_copier.run, self.shared.run)
        keep_running(*(service.run for service in self._services.values()))

    async def _join(self) -> None:
        store, database = self.store, self.store.database
        with explaining_outages():
            if not database.is_sqlite:
                await asyncio.to_thread(whereabouts.require_own, self.home, database)
            await asyncio.to_thread(migrate, database, tables_of(self.namespaces))
        if not database.is_sqlite:
            whereabouts.note(self.home, database.url)
            await store.read(self.clock.align)
        store.refusal = None
        self.started = self.clock()
        self.home.attempts.mkdir(exist_ok=True)
        await self.shared.exchange()
        await store.write(partial(backup.settle_restored, self))
        if self.transient:
            self.executor.leave_alone(await store.read(queries.highest_id))
        await store.write(partial(self.node.join, folder=self.home.marker()))
        token = await self.tokens.install_owner(self.home, self.node.name)
        self.job_environment = _without_secrets(token, self._database)

    def _begin_to_serve(self) -> None:
        """What a standby needs too."""
        self._services = {kind: kind(self) for each in self.namespaces for kind in each.services}
        self._background.keep_running(self._watch_settings)
        if not self.store.database.is_sqlite:
            self._background.keep_running(self.store.signals.hear_other_nodes)

    async def _announce(self, change: Callable[[Tx], None]) -> None:
        if self.node.has_joined:
            with suppress(Unavailable):
                await self.store.write(change)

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
            if not self.node.read_only:
                self._background.start(self.store.insist(lambda tx: inbox.post(self, tx, notice)))

    def _read_settings(self) -> bool:
        settings = self._settings_file.read_if_changed()
        if settings is None:
            return False
        declared = catalog.declared_types(settings["job_types"], taken=self._fixed_types)
        self.settings, self.job_types = settings, self._fixed_types | declared
        return True


def _without_secrets(token: str, database: str | None) -> dict[str, str]:
    """The Hub's environment, less what would let a job act as the Hub."""
    secrets = [token, database] if database else [token]
    prefixes = ("TOCKWORK_", "PG") if database else ("TOCKWORK_",)
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(prefixes) and not any(secret in value for secret in secrets)
    }
