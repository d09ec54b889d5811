"""Noticing the exit of a child process without owning its life.

asyncio's subprocesses are killed when their loop ends, and cost a thread each on Python 3.11.
"""

import asyncio
import os
import subprocess
import threading


class Children:
    def __init__(self) -> None:
        self._watched: set[subprocess.Popen[bytes]] = set()

    def watch(self, child: subprocess.Popen[bytes]) -> asyncio.Future[None]:
        """Resolves when the child's standard error, a pipe of its own, gives a NUL or is closed."""
        assert child.stderr
        exited: asyncio.Future[None] = asyncio.Future()
        pipe = child.stderr.fileno()

        def drain() -> None:
            if not (said := os.read(pipe, 4096)):
                self._forget(child)
            if (not said or b"\0" in said) and not exited.done():
                exited.set_result(None)

        self._watched.add(child)
        asyncio.get_running_loop().add_reader(pipe, drain)
        return exited

    def let_go(self) -> None:
        for child in list(self._watched):
            self._forget(child)

    def _forget(self, child: subprocess.Popen[bytes]) -> None:
        assert child.stderr
        asyncio.get_running_loop().remove_reader(child.stderr.fileno())
        child.stderr.close()
        self._watched.discard(child)
        reap(child)


def reap(child: subprocess.Popen[bytes]) -> None:
    """Collect the child whenever it exits, without waiting for that."""
    if child.poll() is None:
        threading.Thread(target=child.wait, name="reaper", daemon=True).start()
