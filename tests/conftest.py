"""Fixtures for every part: real Hubs, on SQLite and on PostgreSQL."""

import logging
import os
import shutil
import signal
import tempfile
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.support import neighbours
from tests.support.far_host import FarHost
from tests.support.fork_server import FORKS
from tests.support.gates import Gate
from tests.support.hubs import LiveHub
from tests.support.pace import folder_in_memory
from tests.support.postgres import Postgres
from tests.support.processes import NO_DESKTOP, Command, HubProcess
from tests.support.slurm import Slurm
from tests.support.stores import furnish


def pytest_configure():
    """No test may reach a real host, whatever a platform names."""
    os.environ["SSL_CERT_FILE"] = os.devnull  # else each Hub and worker would load them all
    os.environ["PATH"] = f"{Path(__file__).parent}/support/no_ssh:{os.environ['PATH']}"
    # A run in the background ignores these, and so would each command that a test sends one.
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    neighbours.overlook_their_processes()


@pytest.fixture(scope="session", autouse=True)
def _forks():
    with closing(FORKS.open()):
        yield


@pytest.fixture(scope="session")
def _users(tmp_path_factory):
    """Apart from the tests' own folders, since pytest lists those whenever it makes one."""
    return tmp_path_factory.mktemp("users")


@pytest.fixture(autouse=True)
def _no_other_hub(monkeypatch, _users):
    """No test may find the Hub of the person who runs it, nor their desktop."""
    for name in [name for name in os.environ if name.startswith("TOCKWORK_")]:
        monkeypatch.delenv(name)
    for name, value in NO_DESKTOP.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("TOCKWORK_HOME", str(_users / "no-hub"))
    monkeypatch.setenv("XDG_CACHE_HOME", os.environ.get("XDG_CACHE_HOME", f"{Path.home()}/.cache"))
    monkeypatch.setenv("HOME", tempfile.mkdtemp(prefix="user", dir=_users))  # for ~/cylc-run


@pytest.fixture(autouse=True)
def _no_command_below_the_system_tier(request, monkeypatch):
    if not request.node.get_closest_marker("system"):
        monkeypatch.setattr(Command, "__init__", lambda *_: pytest.fail("Mark this test `system`."))


@pytest.fixture(scope="session")
def postgres_server(whole_system):
    server = Postgres(parent=folder_in_memory())
    yield server
    server.remove()


@pytest.fixture
def postgres(postgres_server):
    postgres_server.drop_databases()  # of earlier tests, whose Hubs have stopped by now
    return postgres_server


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.system)])
def database(request):
    """What `--database` would be: None for the base folder's SQLite, or a new database's URL."""
    if request.param == "sqlite":
        return None
    server = request.getfixturevalue("postgres")
    is_empty = request.node.get_closest_marker("no_tables")
    return server.new_database() if is_empty else server.new_store()


@pytest.fixture
async def start_hub(request, tmp_path, caplog):
    """Starts LiveHubs. An error in their log fails the test, unless it is marked `logs_errors`."""
    started = []

    async def start(home="home", **options):
        started.append(LiveHub(tmp_path / home, **options))
        return await started[-1].start()

    yield start
    for live in reversed(started):
        await live.stop()
    if not request.node.get_closest_marker("logs_errors"):
        records = [
            each for when in ("setup", "call", "teardown") for each in caplog.get_records(when)
        ]
        # pytest also hears the loggers that the Hub keeps out of its log.
        logged = [each for each in records if logging.getLogger(each.name).propagate]
        assert [each.getMessage() for each in logged if each.levelno >= logging.ERROR] == []


@pytest.fixture
async def live(start_hub):
    """A Hub on SQLite."""
    return await start_hub()


@pytest.fixture
async def live_on_each(start_hub, database):
    """A Hub on SQLite, and then one on PostgreSQL."""
    return await start_hub(database=database)


@pytest.fixture
def gate(tmp_path):
    gate = Gate(tmp_path / "gate")
    yield gate
    gate.open()


@pytest.fixture
def serve(whole_system, tmp_path):
    """Starts `tockwork serve` processes. Those still running at the end are killed."""
    with ExitStack() as stack:

        def start(home="home", *, wait=True, **options):
            if not options.get("database"):
                furnish(tmp_path / home)
            hub = stack.enter_context(closing(HubProcess(tmp_path / home, **options)))
            return hub.start(wait=wait)

        yield start


@pytest.fixture(scope="module")
def served(whole_system, tmp_path_factory):
    """One `tockwork serve` process for all the tests of a file."""
    furnish(home := tmp_path_factory.mktemp("served") / "home")
    with closing(HubProcess(home)) as hub:
        yield hub.start()


@pytest.fixture
def cli(whole_system, tmp_path):
    """The real command, on the base folder that `serve` and `start_hub` use by default."""
    with closing(Command(tmp_path / "home")) as command:
        yield command


@pytest.fixture(scope="session")
def slurm_daemons(whole_system):
    server = Slurm()
    try:
        server.start()
        yield server
    finally:
        server.remove()


@pytest.fixture
def slurm(slurm_daemons, monkeypatch, tmp_path):
    """Slurm, for the Hubs that start after it. Mark its tests `xdist_group("slurm")`."""
    monkeypatch.setenv("PATH", str(slurm_daemons.bin), prepend=":")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    yield slurm_daemons
    slurm_daemons.reset()


@pytest.fixture(scope="session")
def far_host(whole_system, tmp_path_factory):
    host = FarHost([tmp_path_factory.getbasetemp()])
    try:
        yield host.start()
    finally:
        host.remove()


@pytest.fixture
def far(far_host, monkeypatch):
    """The hosts login1 and login2, for the Hubs that start after it. Mark `xdist_group("far")`."""
    monkeypatch.setenv("PATH", str(far_host.bin), prepend=":")
    yield far_host
    far_host.up()
    for folder in (far_host.spool, far_host.home / "cylc-run"):
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def far_slurm(far_host):
    """A Slurm whose node is the far host, and whose commands only a login shell there finds."""
    server = Slurm(node=far_host.files)
    try:
        server.start()
        (far_host.home / ".profile").write_text(f"echo Welcome; PATH={server.bin}:$PATH\n")
        yield server
    finally:
        server.remove()


@pytest.fixture
def far_gate(far):
    gate = Gate(far.folder / uuid.uuid4().hex)
    yield gate
    gate.open()


@pytest.fixture
def site(start_hub, tmp_path):
    """Starts a Hub that has this global.cylc, in which `; ` ends a line."""

    async def start(text, **options):
        (tmp_path / "home").mkdir()
        (tmp_path / "home/global.cylc").write_text(text.replace("; ", "\n"))
        return await start_hub(**options)

    return start
