"""The Hub builds the parts of one node, and starts and stops them in order."""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from tockwork_server import task_jobs, tenure, upgrade
from tockwork_server.background import Background, Shutdown, keep_trying
from tockwork_server.cluster import standby
from tockwork_server.cluster.clock import Clock
from tockwork_server.cluster.lease import LeasedNode
from tockwork_server.cluster.master import Master
from tockwork_server.cluster.node import Node, node_name
from tockwork_server.cluster.orphans import Orphans
from tockwork_server.errors import Unavailable
from tockwork_server.executor.executor import Executor
from tockwork_server.executor.log_copier import LogCopier
from tockwork_server.handlers import Result
from tockwork_server.home import Advertisement, Home, explaining_a_full_disk
from tockwork_server.jobs import queries
from tockwork_server.jobs.lifecycle import Jobs
from tockwork_server.jobs.origins import Origins
from tockwork_server.namespace import Namespace, tables_of
from tockwork_server.notices.inbox import Inbox
from tockwork_server.parts import Parts
from tockwork_server.registry import Registry
from tockwork_server.reloading import Reloader
from tockwork_server.restoring.progress import Recorder
from tockwork_server.restoring.settling import settle
from tockwork_server.roles import Caller
from tockwork_server.runners.catalog import Catalog
from tockwork_server.runners.machine import Machine
from tockwork_server.runners.python_pool import PythonPool
from tockwork_server.runners.runner import Local
from tockwork_server.runners.slurm.system import Slurm
from tockwork_server.runners.spool.background import RemoteBackground
from tockwork_server.runners.spool.runner import SpoolRunner
from tockwork_server.runners.transport.host import Hosts
from tockwork_server.settings import LiveSettings
from tockwork_server.shared_settings import SharedSettings
from tockwork_server.store.migrate import outdated
from tockwork_server.store.store import Store
from tockwork_server.store.transaction import Tx
from tockwork_server.store.urls import sqlite_url
from tockwork_server.tokens import Tokens

log = logging.getLogger(__name__)


class Hub(Parts):
    """It stands by, read-only, for as long as another Hub has its base folder.

    `tenure.py` says what a `temporary` one does otherwise.
    """

    def __init__(
        self,
        home: Path,
        namespaces: Sequence[Namespace],
        *,
        node: str | None = None,
        database: str | None = None,
        temporary: bool = False,
        usual_home: Path | None = None,  # which the command line finds without --home
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.home = Home(home.expanduser().resolve())
        self.namespaces = namespaces
        self.registry = Registry(namespaces)
        self._services = {Registry: self.registry}
        self.clock = Clock(clock)
        self.settings = LiveSettings(self.home.settings)
        self.store = Store(database or sqlite_url(self.home.database), self.clock)
        self.shutdown = Shutdown()
        is_usual = usual_home is not None and os.path.realpath(usual_home) == str(self.home.root)
        self.inbox = Inbox(lambda: self.shared.notifiers, None if is_usual else str(self.home.root))
        self.tenure = tenure.of_flag(temporary)()
        self._build(node_name(node))
        self._database = database
        self._background = Background()
        self.reloader = Reloader(self, self._background)
        self._takeover: asyncio.Future[None] | None = None
        self._local_url: str | None = None
        self._cleanup = AsyncExitStack()
        self._folder = ExitStack()  # what is held in the base folder, and given up last

    def _build(self, name: str) -> None:
        store, settings, is_shared = self.store, self.settings, self.store.database.is_shared
        self._recorder = Recorder(store, self.home, tables_of(self.namespaces))
        self.tokens = Tokens(store)
        self.shared = SharedSettings(store, settings, name, self.clock)
        hooks = {each.name: partial(each.tell, self) for each in self.namespaces if each.on_jobs}
        self.jobs = Jobs(Origins(hooks, self.inbox), self.inbox, self.tenure)

        machine = self._machine = Machine(self.home, self.clock, settings, store, self.jobs)
        self.job_environment, self.job_keys = machine.environment, machine.keys
        self.commands = machine.commands
        self.python_pool = PythonPool(machine)
        self.hosts = Hosts(machine.environment, store, self.inbox)
        systems = Slurm(), RemoteBackground(settings)
        self.spools = spools = {it.setting: SpoolRunner(machine, self.hosts, it) for it in systems}
        self.runners = runners = {each.name: each for each in (Local(machine), *spools.values())}
        self.job_types = Catalog(self.python_pool, spools)
        self.job_types.add(task_jobs.job_types(self, self.registry))
        self.job_types.add(each for space in self.namespaces for each in space.job_types(self))

        self.orphans = Orphans(self.jobs, self.job_types, runners)
        about = name, self.tenure, machine, self.job_types, self.orphans, self.shutdown
        self.node = (
            LeasedNode(*about, self.clock, self.inbox, self.shared) if is_shared else Node(*about)
        )
        log_copier = LogCopier(store, self.home, is_needed=is_shared)
        self.executor = Executor(
            machine,
            self.node,
            self.job_types,
            runners,
            log_copier,
            lambda: self.clock.leaps.in_doubt(),
        )

    async def call(self, caller: Caller, task: str, args: Any) -> Result:
        self.reloader.refresh()
        make = partial(self.registry.find(task).call, self, caller, args)
        return await self.job_types.signatures.read_for(args, make)

    def advertise(self, url: str) -> None:
        """Tell the clients of this base folder where to call, for as long as this Hub has it."""
        self._local_url = url
        if self.node.read_only:
            return
        reachable = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
        name, temporary = self.node.name, tenure.as_flag(self.tenure)
        address = Advertisement(url=reachable, node=name, pid=os.getpid(), transient=temporary)
        with explaining_a_full_disk():
            self._folder.enter_context(self.home.advertise(address))
        self._folder.callback(self.home.address.unlink, missing_ok=True)

    async def start(self) -> None:
        try:
            with explaining_a_full_disk():
                await self._open()
                await (self._stand_by() if self.node.read_only else self._take_up_work())
        except BaseException:
            await self._cleanup.aclose()
            raise

    async def stop(self) -> None:
        """Stop gracefully, or by force if that was asked for. Cancelling this cuts the wait short."""
        self.shutdown.ask()
        try:
            if self._takeover:
                await self._takeover
            if not self.node.read_only:
                await self._announce(self.node.begin_to_stop)
                await self.executor.stop(self.shutdown.forced)
        finally:
            await self._cleanup.aclose()
        if self.shutdown.failure:
            raise self.shutdown.failure

    async def _open(self) -> None:
        self.reloader.load()
        self._cleanup.enter_context(self._folder)
        if lock := await standby.lock_or_stand_by(
            self.home, self.shutdown, wait=self.tenure.stands_by
        ):
            self._folder.enter_context(lock)
        self.node.read_only = lock is None
        self._cleanup.push_async_callback(self.store.close)
        self.node.require_own_folder()
        self.started = self.clock()
        self._cleanup.push_async_callback(self._record_progress)
        self._cleanup.push_async_callback(self._announce, self.node.leave)
        self._cleanup.callback(self._machine.wrappers.close)
        self._cleanup.callback(self.python_pool.close)
        self._cleanup.push_async_callback(self.job_types.signatures.close)
        self._cleanup.push_async_callback(self.hosts.close)
        self._cleanup.push_async_callback(self.executor.let_go)
        self._cleanup.push_async_callback(self._background.end)

    async def _stand_by(self) -> None:
        store, parts = self.store, tables_of(self.namespaces)
        store.refusal = partial(standby.refusal, self.home)
        await store.read(lambda db: outdated(db.connection, parts))  # refuses a newer release's
        self._machine.take_credentials(self.home.read_token(), self._database)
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
                if won := await standby.wait_for_lock(self.home, self.shutdown, self.store.signals):
                    lock, earlier = won
                    self._folder.enter_context(lock)
                    self.node.took_over = earlier and standby.Takeover(earlier, self.clock())
                    for step in (self._take_up_work, self._advertise_takeover, self._post_takeover):
                        await keep_trying(step, self.shutdown.asked)
        except Exception as error:
            self.shutdown.fail(error)

    async def _advertise_takeover(self) -> None:
        if self._local_url:
            self.advertise(self._local_url)
            log.info("This node has taken over the base folder.")

    async def _post_takeover(self) -> None:
        if self.node.took_over:
            notice = self.node.took_over.as_notice(self.node.name, self.node.url)
            await self.store.write(lambda tx: self.inbox.post(tx, notice))

    async def _take_up_work(self) -> None:
        await self._join()
        await self._record_progress()
        self.node.read_only = False
        executor, keep_running = self.executor, self._background.keep_running
        keep_running(*self.node.loops(), Master(self.store, self.node, self.job_types).run)
        keep_running(executor.claim_on_signal, executor.run, executor.copy_logs, self._recorder.run)
        keep_running(*(runner.run for runner in self.runners.values()))
        for each in self.namespaces:
            kinds = self.tenure.to_run(each.services, each.duties)
            keep_running(*(self.service(kind).run for kind in kinds))

    async def _join(self) -> None:
        store = self.store
        await self.node.prepare_store(tables_of(self.namespaces))
        store.refusal = None
        self.started = self.clock()
        if not self.node.read_only:  # a standby has done so already
            self._begin_to_serve()  # joining may end jobs, whose hooks need their services
        self.home.attempts.mkdir(exist_ok=True)
        await self.commands.end_strays()
        await self.node.meet_peers()
        await store.write(partial(settle, self, self.namespaces))
        last_job = await store.read(queries.highest_id)
        self.tenure.begin(last_job, self.node.to_ask_for(self.node.name))
        await store.write(partial(self.node.join, folder=self.home.marker()))
        token = await self.tokens.install_owner(self.home, self.node.owner_of(self.node.name))
        self._machine.take_credentials(token, self._database)
        await store.write(partial(upgrade.report, self, self.namespaces))

    def _begin_to_serve(self) -> None:
        """What a standby needs too."""
        for each in self.namespaces:
            self._services |= {kind: kind(self) for kind in (*each.services, *each.duties)}
        self._background.keep_running(self.reloader.run, self.store.hear_other_nodes)

    async def _announce(self, change: Callable[[Tx], None]) -> None:
        if self.node.has_joined:
            with suppress(Unavailable):
                await self.store.write(change)

    async def _record_progress(self) -> None:
        if self.node.has_joined:
            await self._recorder.record()
