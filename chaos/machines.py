"""What faults happen to: disks, clocks, the Hub's processes and the database."""

import itertools
import os
import shutil
import signal
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.postgres import Postgres
from tests.support.waiting import PATIENCE, until

ROOT = Path(__file__).parent.parent
MIB = 2**20


class Part:
    """It has one fault at a time, which holds `busy`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.busy = threading.Lock()

    def revive(self) -> None:
        """Start it again if it has ended, as a service manager would."""


class Disk(Part):
    """A tmpfs."""

    MANY_FILES = "nr_inodes=1m"
    ROOMY = f"size=2g,{MANY_FILES}"

    def __init__(self, path: Path) -> None:
        super().__init__(f"the disk {path.name}")
        self._path = path

    @contextmanager
    def mounted(self) -> Iterator[None]:
        self._mount(f"{self.ROOMY},mode=755")
        try:
            yield
        finally:
            subprocess.run(["umount", "--lazy", self._path], check=True)

    @contextmanager
    def full(self, *, of_files: bool) -> Iterator[None]:
        """No file can grow. A tmpfs can still make empty files and folders, unless `of_files`."""
        ballast, room = self._path / "ballast", os.statvfs(self._path)
        ballast.mkdir()
        size, files = (room.f_blocks - room.f_bfree) * room.f_frsize, room.f_files - room.f_ffree
        self._mount(f"remount,size={size + 20 * MIB},nr_inodes={files + 300}")
        with suppress(OSError):
            (ballast / "bytes").write_bytes(bytes(40 * MIB))
        with suppress(OSError):
            for number in itertools.count() if of_files else ():
                (ballast / str(number)).touch()
        if not of_files:
            self._mount(f"remount,{self.MANY_FILES}")
        yield
        self._mount(f"remount,{self.ROOMY}")
        shutil.rmtree(ballast)

    def _mount(self, options: str) -> None:
        subprocess.run(
            ["mount", "-n", "-t", "tmpfs", "-o", options, "chaos", self._path], check=True
        )


class Clock(Part):
    """The offset that launcher.py adds to the time of the processes that are given this file."""

    def __init__(self, path: Path, ledger: Path | None = None) -> None:
        super().__init__(f"the clock {path.stem}")
        self.path = path
        self.ledger = ledger  # is told of its leaps, if the Hub's schedules go by this clock
        self._offset = 0.0
        path.write_bytes(struct.pack("d", 0))

    def now(self) -> float:
        return time.time() + self._offset

    def step(self, seconds: float) -> None:
        self._offset += seconds
        with self.path.open("r+b") as file:
            file.write(struct.pack("d", self._offset))


class Server(Part):
    """One `tockwork serve`, through all its restarts."""

    def __init__(self, log: Path, args: list[str], env: dict[str, str]) -> None:
        super().__init__(f"the server {log.stem}")
        self.log = log
        self._argv = [sys.executable, "-m", "chaos.launcher", "serve", "--port", "0", *args]
        self._env = {k: v for k, v in os.environ.items() if not k.startswith("TOCKWORK_")}
        self._env |= {"TOCKWORK_DESKTOP": "off", "HOME": str(log.parent)} | env
        self._start()

    def revive(self) -> None:
        if self._process.poll() is not None:
            self._start()

    def wait_until_up(self) -> None:
        """It refuses to start without its database, so it is started until it has that."""

        def listens() -> bool:
            self.revive()
            with self.log.open("rb") as file:
                file.seek(self._log_start)
                return b"Listening on" in file.read()

        until(listens, 2 * PATIENCE)

    def send(self, number: signal.Signals) -> None:
        self._process.send_signal(number)

    def end(self, number: signal.Signals = signal.SIGKILL) -> None:
        self.send(number)
        self._process.wait(PATIENCE)

    def _start(self) -> None:
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self._process = subprocess.Popen(
                self._argv,
                cwd=ROOT,
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )


class Database(Part):
    def __init__(self, folder: Path) -> None:
        super().__init__("the database")
        self.server = Postgres(fsync=True, parent=folder, quiet=True)

    def revive(self) -> None:
        """A full disk can end it, and keep it from starting."""
        if not self.server.is_running():
            with suppress(subprocess.CalledProcessError):
                self.server.start()

    def stop(self, mode: str = "immediate") -> None:
        with suppress(subprocess.CalledProcessError):
            self.server.stop(mode)
