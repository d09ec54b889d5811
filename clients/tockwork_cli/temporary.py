"""A Hub for the length of one command, where none runs."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tockwork.client import Client
from tockwork.location import advertised, lasting, usual_folder
from tockwork_cli.connecting import connect
from tockwork_cli.output import say


@contextmanager
def some_hub() -> Iterator[Client]:
    """A client of the running Hub, or else of a temporary one that stops when the block ends.

    In the block, SIGTERM raises KeyboardInterrupt as Ctrl-C does.
    """
    client = connect()
    with ExitStack() as stack:
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        stack.callback(signal.signal, signal.SIGTERM, before)
        names_one = client.location.url or client.location.token
        if not names_one and sys.platform != "win32":
            _take_turn(client.location.folder, stack)
        yield client


def _take_turn(folder: Path, stack: ExitStack) -> None:
    said = False
    while not (_can_be_joined(folder) or _start(folder, stack)):
        if not said:
            say(f"Another command is using the base folder {folder}. Waiting for it to end.")
            said = True
        time.sleep(0.2)


def _can_be_joined(folder: Path) -> bool:
    """A temporary Hub may stop at any moment, but not before the jobs that it waits for."""
    return (advertised if "TOCKWORK_JOB_ID" in os.environ else lasting)(folder) is not None


def _start(folder: Path, stack: ExitStack) -> bool:
    from tockwork_cli.hub_thread import in_thread
    from tockwork_server.cluster.standby import FolderInUse
    from tockwork_server.home import Home
    from tockwork_server.hub import Hub
    from tockwork_tasks.installed import namespaces

    home = Home(folder)
    home.make_private()
    if (lock := home.try_lock()) is None:
        return False
    lock.close()
    database = os.environ.get("TOCKWORK_DATABASE") or None
    hub = Hub(folder, namespaces(), database=database, temporary=True, usual_home=usual_folder())
    try:
        stack.enter_context(in_thread(hub))
    except FolderInUse:
        return False
    return True
