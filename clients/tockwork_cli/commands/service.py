"""tockwork service"""

import itertools
import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tockwork.errors import Conflict, Unavailable
from tockwork.location import advertised
from tockwork_cli.connecting import local_folder
from tockwork_cli.options import json_option, port_option
from tockwork_cli.output import print_result, tell
from tockwork_cli.status import FAILED

if TYPE_CHECKING:
    from tockwork_cli.service import UserService

_KEPT_VARIABLES = ("PATH", "XDG_CONFIG_HOME", "TOCKWORK_DATABASE", "TOCKWORK_DESKTOP")
_LONGEST_START = 120  # seconds, with the stop of a Hub that waits for its Python jobs


@click.group("service")
def command() -> None:
    """Keep the Hub running: start it at login, and after a crash."""


@command.command()
@port_option(help="The port to listen on. If it is taken or 0, any free one.")
def install(port: int) -> None:
    """Install and start a systemd user unit or, on macOS, a launchd agent.

    It takes over from a Hub that a chat started, with its jobs. It keeps this shell's PATH and
    TOCKWORK_DATABASE; to change them, install it again.
    """
    service = _service()
    folder = service.folder
    _require_a_good_start(folder)
    run = ["-P", "-m", "tockwork_cli", "service", "run", "--home", str(folder), "--port", str(port)]
    kept = {name: os.environ[name] for name in _KEPT_VARIABLES if os.environ.get(name)}
    service.install([sys.executable, *run], kept)
    tell(f"Installed {service.file}.")
    tell(f"The Hub runs at {_wait_for(service)}, and starts at each login and after a crash.")
    if sys.platform != "darwin":
        tell("To have it run while you are logged out too, run 'loginctl enable-linger'.")


@command.command()
@json_option
def status() -> None:
    """Say whether the service is installed and running. If not, the exit status is 1."""
    service = _service()
    url = _url_of(service, service.pid()) if service.is_installed else None
    if url:
        words = f"The service runs the Hub at {url}. Its log: {service.log}"
    elif service.is_installed:
        words = f"The service is installed, but does not run the Hub now. Its log: {service.log}"
    else:
        words = "No service is installed. 'tockwork service install' installs one."
    result = {"installed": service.is_installed, "running": bool(url), "url": url}
    print_result(result | {"file": str(service.file)}, words)
    if not url:
        raise SystemExit(FAILED)


@command.command()
def remove() -> None:
    """Stop the service and remove it. Running jobs go on, and the data stays."""
    service = _service()
    if not service.is_installed:
        tell("No service is installed.")
        return
    service.remove()
    tell(f"Removed {service.file}. No schedule fires until a Hub runs again.")


@command.command(hidden=True)
@port_option()
def run(port: int) -> None:
    """What the service runs."""
    from tockwork_cli.background import serve_as_service

    serve_as_service(local_folder(), port)


def _service() -> "UserService":
    folder = local_folder()

    from tockwork_cli.service import UserService

    return UserService.of(folder)


def _require_a_good_start(folder: Path) -> None:
    """Refuse what is sure to fail, while the Hub that runs now is still untouched."""
    from tockwork_cli.background import runs_by_hand
    from tockwork_server import settings
    from tockwork_server.cluster import store_note
    from tockwork_server.home import Home

    if runs_by_hand(folder):
        raise Conflict(
            f"'tockwork serve' runs in {folder}, perhaps with options that the service would lack. "
            "Stop it, which leaves its jobs running, and try again."
        )
    home = Home(folder)
    home.make_private()
    settings.read(home.settings)
    if not os.environ.get("TOCKWORK_DATABASE"):
        store_note.require_sqlite(home)


def _wait_for(service: "UserService") -> str:
    first, deadline = None, time.monotonic() + _LONGEST_START
    for look in itertools.count():
        pid = service.pid()
        if url := _url_of(service, pid):
            return url
        first = first or pid
        has_ended = pid != first or (first is None and look > 25)
        if has_ended or time.monotonic() > deadline:
            break
        time.sleep(0.2)
    raise Unavailable(f"Its Hub has not started, and is tried again. See why: {service.log}")


def _url_of(service: "UserService", pid: int | None) -> str | None:
    address = advertised(service.folder)
    return address["url"] if address and address["pid"] == pid else None
