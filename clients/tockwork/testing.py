"""A real Hub for the length of a test."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from tockwork.client import Client
from tockwork.errors import NoHub, TockworkError
from tockwork.location import advertised

LONGEST_START = 60  # seconds
LONGEST_STOP = 30


@contextmanager
def throwaway_hub(settings: str = "", *, env: Mapping[str, str] | None = None) -> Iterator[Client]:
    """A client of a new, empty Hub. Leaving kills the Hub's jobs and deletes all that it stored.

    `settings` is the text of its tockwork.toml, and `env` adds to its jobs' environment.
    """
    program = _find_command()
    inherited = {name: os.environ[name] for name in os.environ if not name.startswith("TOCKWORK_")}
    with tempfile.TemporaryDirectory(prefix="tockwork-") as folder:
        home = Path(folder)
        (home / "tockwork.toml").write_text(settings, "utf-8")
        with (home / "hub.log").open("wb") as log:
            hub = subprocess.Popen(
                [program, "serve", "--home", home, "--port", "0"],
                env=inherited | {"TOCKWORK_DESKTOP": "off"} | dict(env or {}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C would stop it and leave its jobs running
            )
        try:
            node = _wait_for(hub, home)
            with Client(home=home) as client:
                try:
                    yield client
                finally:
                    _stop(hub, home, node)
        finally:
            hub.kill()
            hub.wait()


def _find_command() -> str:
    beside_python = shutil.which("tockwork", path=sysconfig.get_path("scripts"))
    if program := beside_python or shutil.which("tockwork"):
        return program
    raise NoHub(
        "The tockwork command was not found, and the client alone has no Hub.",
        hint="Install the whole of tockwork, here or with pipx.",
    )


def _wait_for(hub: subprocess.Popen[bytes], home: Path) -> str:
    """The name of its node, once it answers."""
    deadline = time.monotonic() + LONGEST_START
    while not (address := advertised(home)):
        if hub.poll() is not None or time.monotonic() > deadline:
            log = (home / "hub.log").read_text("utf-8", "replace")
            raise NoHub(f"The throwaway Hub did not start. {log.strip()}")
        time.sleep(0.01)
    return str(address["node"])


def _stop(hub: subprocess.Popen[bytes], home: Path, node: str) -> None:
    with suppress(TockworkError), Client(home=home, timeout=LONGEST_STOP) as client:
        client.call("node.stop", name=node, force=True)
    with suppress(subprocess.TimeoutExpired):
        hub.wait(LONGEST_STOP)
