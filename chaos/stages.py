"""The two Hubs of a campaign: one base folder with a standby, and three nodes on PostgreSQL."""

import os
import shutil
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from chaos.machines import ROOT, Clock, Database, Disk, Part, Server
from tests.support.far_host import FarHost
from tests.support.processes import TOCKWORK
from tests.support.relay import Relay
from tockwork_server.home import Home
from tockwork_server.store.urls import sqlite_url

SLOTS = 5
NODES = ("alpha", "beta", "gamma")

# A short lease, so that many faults outlast it, and some outlast `lost_after` too.
_SETTINGS = f"""
[node]
slots = {SLOTS}
lease = 3
lost_after = 6
kill_grace = 1
stop_grace = 1

[job_types.work]
python = "chaos.ledger:work"
cwd = "{ROOT}"

[job_types.short]
python = "chaos.ledger:work"
cwd = "{ROOT}"

[job_types.far]
argv = ["bash", "-c", "{{script}}"]
host = "login1"
"""
_SITE = """
[scheduler]
    [[run hosts]]
        available = {nodes}
[install]
    [[symlink dirs]]
        [[[localhost]]]
            run = {shared}
"""


def can_have_a_far_host() -> bool:
    return os.geteuid() == 0 and bool(shutil.which("sshd", path="/usr/sbin:/usr/bin"))


class Link(Part):
    def __init__(self, node: str, port: int) -> None:
        super().__init__(f"the link of {node}")
        self.relay = Relay(port)


class Sshd(Part):
    def __init__(self) -> None:
        super().__init__("the far host's sshd")
        self.host = FarHost()


class Backup(NamedTuple):
    make: Callable[[], object]
    put_back: Callable[[], object]


class Stage:
    """Logs and the ledger lie in `folder`, which no fault touches."""

    url: str | sa.URL
    backup: Backup

    def __init__(self, folder: Path, cleanup: ExitStack, *, mounts: bool, plant: str) -> None:
        folder.mkdir()
        self.folder = folder
        self.ledger = folder / "ledger"
        self.homes: list[Path] = []
        self.parts: list[Part] = []
        self._cleanup, self._mounts, self._plant = cleanup, mounts, plant
        self._path = os.environ["PATH"]
        self.has_far_host = mounts and can_have_a_far_host()
        if self.has_far_host:
            self.parts.append(sshd := Sshd())
            cleanup.callback(sshd.host.remove)
            self._path = f"{sshd.host.start().bin}:{self._path}"

    @property
    def servers(self) -> list[Server]:
        return [part for part in self.parts if isinstance(part, Server)]

    def on_sqlite(self) -> None:
        home = self._machine(NODES[0], servers=2, keeps_time=True)
        self.url = sqlite_url(Home(home).database)

        def tockwork(verb: str) -> None:
            argv = [str(TOCKWORK), verb, str(self.folder / "backup")]
            env = {"TOCKWORK_HOME": str(home)}
            subprocess.run(argv, env=env, stdout=subprocess.DEVNULL, check=True)

        self.backup = Backup(partial(tockwork, "backup"), partial(tockwork, "restore"))

    def on_postgresql(self) -> None:
        database = Database(self._disk("database"))
        self._cleanup.callback(database.stop)
        self.parts.append(database)
        self.url = url = str(database.server.new_database())
        tools = database.server.dump, database.server.restore
        self.backup = Backup(*(partial(tool, url, self.folder / "backup") for tool in tools))
        site = _SITE.format(nodes=", ".join(NODES), shared=self._disk("shared"))
        for node in NODES:
            self.parts.append(link := Link(node, database.server.port))
            self._cleanup.callback(link.relay.close)
            through = sa.make_url(url).set(port=link.relay.port)
            self._machine(node, "--database", str(through), site=site)

    def _machine(
        self, node: str, *args: str, servers: int = 1, site: str = "", keeps_time: bool = False
    ) -> Path:
        home = self._disk(node) / "home"
        home.mkdir()
        Home(home).settings.write_text(_SETTINGS, "utf-8")
        (home / "global.cylc").write_text(site, "utf-8")
        self.homes.append(home)
        clock = Clock(self.folder / f"{node}.clock", self.ledger if keeps_time else None)
        self.parts.append(clock)
        env = {
            "TOCKWORK_HOME": str(home),
            "PATH": self._path,
            "CHAOS_CLOCK": str(clock.path),
            "CHAOS_LEDGER": str(self.ledger),
            "CHAOS_NODE": node,
            "CHAOS_PLANT": self._plant,
        }
        for number in range(1, servers + 1):
            server = Server(self.folder / f"{node}{number}.log", ["--node", node, *args], env)
            self._cleanup.callback(server.end)
            self.parts.append(server)
        return home

    def _disk(self, name: str) -> Path:
        path = self.folder / name
        path.mkdir()
        if self._mounts:
            self.parts.append(disk := Disk(path))
            self._cleanup.enter_context(disk.mounted())
        return path


STAGES = {"sqlite": Stage.on_sqlite, "postgresql": Stage.on_postgresql}
