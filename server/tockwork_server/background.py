"""A Hub's work in the background, which outlasts failures and ends with the Hub."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeVar

from tockwork_server.errors import Unavailable
from tockwork_server.home import explaining_a_full_disk

log = logging.getLogger(__name__)
T = TypeVar("T")
Loop = Callable[[], Awaitable[None]]


class Shutdown:
    """Whether the Hub is to stop, and how."""

    def __init__(self) -> None:
        self.asked = asyncio.Event()
        self.forced = asyncio.Event()
        self.failure: Exception | None = None

    def ask(self, *, force: bool = False) -> None:
        if force:
            self.forced.set()
        self.asked.set()

    def fail(self, error: Exception, *, force: bool = False) -> None:
        """Ask to stop, and have `Hub.stop` raise the error."""
        self.failure = error
        self.ask(force=force)


class Background:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Future[Any]] = set()

    def start(self, work: Awaitable[T]) -> asyncio.Future[T]:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def keep_running(self, *loops: Loop) -> None:
        for loop in loops:
            self.start(_again_on_failure(loop))

    async def end(self) -> None:
        await cancel_all(self._tasks)


async def cancel_all(tasks: Iterable[asyncio.Future[Any]]) -> None:
    """Return once each has ended."""
    for task in (ending := list(tasks)):
        task.cancel()
    await asyncio.gather(*ending, return_exceptions=True)


async def keep_trying(step: Loop, stop_asked: asyncio.Event) -> None:
    while not stop_asked.is_set():
        try:
            with explaining_a_full_disk():
                await step()
            return
        except Unavailable as error:
            log.warning("%s", error)
        await asyncio.sleep(1)


async def _again_on_failure(loop: Loop) -> None:
    while True:
        try:
            return await loop()
        except Unavailable as error:
            log.warning("%s", error)
        except Exception:
            log.exception("%s failed, and starts again", loop.__qualname__)
        await asyncio.sleep(1)
