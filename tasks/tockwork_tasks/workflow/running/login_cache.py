"""Where this node's jobs share one reading of the login profile: see `job_file/login.py`.

A profile may export secrets. So the place is outside the base folder, in memory where the system
offers that, and goes with the Hub's process, even one that is killed.
"""

import asyncio
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from tockwork_server.parts import Parts

_MEMORY = Path("/dev/shm")
_REMOVE_AT_END_OF_INPUT = """trap '' TERM HUP INT; read -r _; command -p rm -rf "$1\""""


class LoginCache:
    def __init__(self, hub: Parts) -> None:
        self._folder, self._is_running = "", False
        self._remover: subprocess.Popen[bytes] | None = None

    async def run(self) -> None:
        self._is_running = True
        try:
            await asyncio.Future()
        finally:
            self._is_running = False
            if self._remover:
                self._remover.communicate()
                self._remover = None

    def variables(self) -> dict[str, str]:
        """For a job. Without a place, each job reads the profile for itself."""
        if self._is_running and self._remover is None:
            with suppress(OSError):
                self._open()
        return {"TOCKWORK_LOGIN": f"{self._folder}/login" if self._remover else ""}

    def _open(self) -> None:
        self._folder = tempfile.mkdtemp("", "tockwork-", _MEMORY if _MEMORY.is_dir() else None)
        self._remover = subprocess.Popen(
            ["/bin/sh", "-c", _REMOVE_AT_END_OF_INPUT, "tockwork-login", self._folder],
            cwd="/",
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
