"""A Hub that outlives the command which starts it. Run as a module, this file is that Hub.

It holds the lock on the file `background` from before it starts, so a base folder never has two.
"""

import asyncio
import fcntl
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from tockwork.errors import Unavailable
from tockwork.location import advertised
from tockwork_server.errors import Refusal
from tockwork_server.home import Home

HOST = "127.0.0.1"
LOOK = 0.1  # seconds
LONGEST_START = 40


class Starter:
    def __init__(self, folder: Path, port: int) -> None:
        self._folder = folder
        self._port = port
        self._log = folder / "hub.log"
        self._log_start: int | None = None  # while a Hub that this started is not accounted for

    def begin(self) -> bool:
        """Start a Hub unless one runs or is starting, and say whether. It is not waited for."""
        if _has_lasting_hub(self._folder):
            return False
        try:
            Home(self._folder).make_private()
            with (self._folder / "background").open("ab") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._spawn(lock.fileno())
        except BlockingIOError:
            return False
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
            subprocess.run(
                [sys.executable, "-P", "-m", __name__, str(self._port), str(lock)],
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock],
                start_new_session=True,
            )

    def _has_ended(self) -> bool:
        with (self._folder / "background").open("ab") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
        return not advertised(self._folder)

    def _failure(self) -> Unavailable:
        with self._log.open("rb") as log:
            log.seek(self._log_start or 0)
            last_words = log.read().decode(errors="replace").strip()[-1000:]
        self._log_start = None
        return Unavailable(
            f"The Hub could not start. {last_words}",
            hint="Once the owner has mended that, the next call starts it.",
        )


def _has_lasting_hub(folder: Path) -> bool:
    address = advertised(folder)
    return address is not None and not address["transient"]


def _free(port: int) -> int:
    """That port, or else any."""
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return 0
    return port


def _be_the_hub(folder: Path, port: int) -> None:
    """Wait for a transient Hub to end, and give way to any other: this one is no standby."""
    from tockwork_cli.hosting import serve

    while not (lock := Home(folder).try_lock()):
        if _has_lasting_hub(folder):
            return
        time.sleep(2 * LOOK)
    lock.close()
    database = os.environ.get("TOCKWORK_DATABASE") or None
    serve(folder, host=HOST, port=_free(port), node=None, database=database)


if __name__ == "__main__":
    if os.fork():  # some assistants end all the descendants of their servers
        os._exit(0)
    os.set_inheritable(int(sys.argv[2]), False)
    try:
        _be_the_hub(Path.cwd(), int(sys.argv[1]))
    except Refusal as refusal:
        sys.exit(refusal.message)
