"""A Hub that outlives the command which starts it. Run as a module, this file is that Hub.

It holds the lock on the file `background` from before it starts, so a base folder never has two. The
Hub of `tockwork service` holds it too, and takes it from one that a chat started.
"""

import asyncio
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from tockwork.client import Client
from tockwork.errors import TockworkError, Unavailable
from tockwork.location import advertised, lasting
from tockwork_server.errors import Refusal
from tockwork_server.home import Home, try_lock

HOST = "127.0.0.1"
LOOK = 0.1  # seconds
LONGEST_START = 40

# Some assistants end all the descendants of their servers, so a go-between starts the Hub and exits.
# It spawns, since on macOS a process that forks without exec may crash in the system's libraries.
_GO_BETWEEN = "import os, sys; os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ)"


class Starter:
    def __init__(self, folder: Path, port: int) -> None:
        self._folder = folder
        self._port = port
        self._log = folder / "hub.log"
        self._log_start: int | None = None  # while a Hub that this started is not accounted for

    def begin(self) -> bool:
        """Start a Hub unless one runs or is starting, and say whether. It is not waited for."""
        if lasting(self._folder):
            return False
        try:
            Home(self._folder).make_private()
            if not (lock := _try_lock(self._folder)):
                return False
            with lock:
                self._spawn(lock.fileno())
        except (OSError, Refusal) as error:
            raise Unavailable(f"The Hub cannot be started: {error}") from error
        return True

    async def ensure(self) -> str | None:
        """Wait until a Hub answers. If this started it, say so, once."""
        deadline = time.monotonic() + LONGEST_START
        if self._log_start is None or self._has_ended():
            self._log_start = None
            self.begin()
        while not (address := advertised(self._folder)):
            if self._log_start is None:
                self.begin()
            elif self._has_ended():
                raise self._failure()
            if time.monotonic() > deadline:
                raise Unavailable(f"The Hub is slow to start. Try again, or see {self._log}.")
            await asyncio.sleep(LOOK)
        if self._log_start is None:
            return None
        self._log_start = None
        return (
            "No Hub was running, so one was started in the background. It goes on after this chat, "
            f"until the computer restarts or `tockwork node stop {address['node']}`. "
            f"Its log is {self._log}."
        )

    def _spawn(self, lock: int) -> None:
        with self._log.open("ab") as log:
            self._log_start = log.tell()
            hub = [sys.executable, "-P", "-m", __name__, str(self._port), str(lock)]
            subprocess.run(
                [sys.executable, "-I", "-S", "-c", _GO_BETWEEN, *hub],
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock],
                start_new_session=True,
            )

    def _has_ended(self) -> bool:
        return not (_is_locked(self._folder) or advertised(self._folder))

    def _failure(self) -> Unavailable:
        with self._log.open("rb") as log:
            log.seek(self._log_start or 0)
            last_words = log.read().decode(errors="replace").strip()[-1000:]
        self._log_start = None
        return Unavailable(
            f"The Hub could not start. {last_words}",
            hint="Once the owner has mended that, the next call starts it.",
        )


def serve_as_service(folder: Path, port: int) -> None:
    """Stop a Hub that a chat started, and serve in its place. Its jobs go on."""
    Home(folder).make_private()
    asked = None
    while not (lock := _try_lock(folder)):
        if (address := lasting(folder)) and address != asked:
            with suppress(TockworkError), Client(home=folder, timeout=LONGEST_START) as hub:
                hub.call("node.stop", name=address["node"])
                asked = address
        time.sleep(LOOK)
    with lock:
        _serve(folder, port)


def runs_by_hand(folder: Path) -> bool:
    """Whether the folder has a Hub that neither a chat nor the service started."""
    return lasting(folder) is not None and not _is_locked(folder)


def _try_lock(folder: Path) -> IO[bytes] | None:
    return try_lock(folder / "background")


def _is_locked(folder: Path) -> bool:
    if lock := _try_lock(folder):
        lock.close()
    return lock is None


def _free(port: int) -> int:
    """That port, or else any."""
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return 0
    return port


def _be_the_hub(folder: Path, port: int) -> None:
    """Wait for a temporary Hub to end, and give way to any other: this one is no standby."""
    while not (lock := Home(folder).try_lock()):
        if lasting(folder):
            return
        time.sleep(2 * LOOK)
    lock.close()
    _serve(folder, port)


def _serve(folder: Path, port: int) -> None:
    from tockwork_cli.hosting import serve

    database = os.environ.get("TOCKWORK_DATABASE") or None
    serve(folder, host=HOST, port=_free(port), node=None, database=database)


if __name__ == "__main__":
    os.set_inheritable(int(sys.argv[2]), False)
    try:
        _be_the_hub(Path.cwd(), int(sys.argv[1]))
    except Refusal as refusal:
        sys.exit(refusal.message)
