"""Wake-ups after a commit, on this node and on the others.

A signal carries no data and may be lost, so whoever watches one also looks for itself now and then.
"""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress


class Watch:
    """Remembers a signal from the moment that the watch began, so none slips between looks."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def wake(self) -> None:
        self._event.set()

    async def wait(self, seconds: float | None) -> None:
        """Return at the next signal, or after this long."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._event.wait()
        self._event.clear()


class Signals:
    def __init__(self) -> None:
        self._watches: dict[str, set[Watch]] = {}

    @contextmanager
    def watch(self, *topics: str) -> Iterator[Watch]:
        watch = Watch()
        for topic in topics:
            self._watches.setdefault(topic, set()).add(watch)
        try:
            yield watch
        finally:
            for topic in set(topics):
                self._watches[topic].remove(watch)
                if not self._watches[topic]:
                    del self._watches[topic]

    def wake(self, topics: Iterable[str]) -> None:
        for topic in self._watches.keys() & topics:
            for watch in self._watches[topic]:
                watch.wake()

    def wake_all(self) -> None:
        self.wake(self._watches)
