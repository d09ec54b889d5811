"""The Hub as `tockwork serve` runs it: its parts wired together, its log, and its signals."""

import asyncio
import gc
import logging
import os
import signal
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import tockwork_web
from tockwork.location import usual_folder
from tockwork_cli import mcp_mount
from tockwork_cli.one_folder import share_with_chats
from tockwork_cli.output import tell
from tockwork_cli.service import UserService
from tockwork_server.errors import Unavailable
from tockwork_server.http import page, sessions
from tockwork_server.http.app import Mount, serving
from tockwork_server.hub import Hub
from tockwork_tasks.installed import namespaces

log = logging.getLogger(__name__)

MOUNTS: list[Mount] = [mcp_mount.mount, partial(page.mount, tockwork_web.FILES)]


def serve(home: Path, *, host: str, port: int, node: str | None, database: str | None) -> None:
    _log_to_standard_error()
    share_with_chats(home)
    hub = Hub(home, namespaces(), node=node, database=database, usual_home=usual_folder())
    hub.needs_service = not _is_kept_running(home)
    asyncio.run(_until_stopped(hub, host, port))


def _is_kept_running(home: Path) -> bool:
    """By `tockwork service`, by a systemd unit of the owner's, or as a container's own process."""
    is_managed = str(os.getpid()) in (os.environ.get("SYSTEMD_EXEC_PID"), "1")
    return is_managed or UserService.of(home).is_installed


class _Unrepeated(logging.Filter):
    """Passes a warning once a minute, though every loop gives it while the database is down."""

    last: object = None

    def filter(self, record: logging.LogRecord) -> bool:
        before, self.last = self.last, (record.getMessage(), record.created // 60)
        return record.levelno != logging.WARNING or self.last != before


def _log_to_standard_error() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger().handlers[0].addFilter(_Unrepeated())
    for package in ("tockwork_cli", "tockwork_server", "tockwork_tasks"):
        logging.getLogger(package).setLevel(logging.INFO)
    # It logs a traceback for each cursor that a lost connection cannot close. The store tells of that.
    logging.getLogger("sqlalchemy.pool").setLevel(logging.CRITICAL)


async def _until_stopped(hub: Hub, host: str, port: int) -> None:
    running = asyncio.create_task(_run(hub, host, port))

    def stop() -> None:
        if not hub.shutdown.asked.is_set():
            hub.shutdown.ask()
        elif not running.cancelling():
            running.cancel()

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        await running
    log.info("Stopped.")


async def _run(hub: Hub, host: str, port: int) -> None:
    async with serving(hub, host, port, MOUNTS) as url:
        _tune_python()
        log.info("The node %s runs in the base folder %s.", hub.node.name, hub.home.root)
        tell(f"Listening on {url}")
        if sys.stdout.isatty():  # never in a log
            _offer_page(hub, url)
        await hub.shutdown.asked.wait()
        log.info("Stopping. Another Ctrl-C or SIGTERM skips the wait for Python jobs.")


def _tune_python() -> None:
    gc.freeze()  # what was loaded stays for good, so no collection need walk it while callers wait
    gc.set_threshold(20_000)  # a claim of 1,000 jobs makes that many objects, and no garbage
    sys.setswitchinterval(0.001)  # a call waits this long for a busy writer after each system call


def _offer_page(hub: Hub, url: str) -> None:
    token = hub.home.read_token()
    with suppress(Unavailable):  # a full disk must not stop the Hub
        link = f"{url}/#code={sessions.new_code(hub, token, 'admin')}"
        tell(f"The web page: {link}")
        tell("That link works once, within ten minutes. 'tockwork open' makes another.")
