"""The signatures of Python job types, read when a call first needs them and after a deployment."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from tockwork_server.background import Background
from tockwork_server.errors import Invalid
from tockwork_server.runners.python import PythonFunction
from tockwork_server.runners.python_link import Signature
from tockwork_server.runners.python_sources import have_changed

T = TypeVar("T")

PATIENCE = 10  # seconds for which a reading keeps calls waiting
BETWEEN_TRIES = 60  # seconds, for a function that could not be imported


@dataclass
class _Entry:
    function: PythonFunction
    signature: Signature | None = None
    reading: asyncio.Future[None] | None = None
    begun: float = -BETWEEN_TRIES

    @property
    def is_outdated(self) -> bool:
        return self.signature is not None and have_changed(self.signature.stamps)


class Signatures:
    """`take` is told each job type's signature, or None when it has one no more."""

    def __init__(self, take: Callable[[str, Signature | None], None]) -> None:
        self._take = take
        self._entries: dict[str, _Entry] = {}
        self._readings = Background()
        self._unread: set[str] = set()

    def watch(self, functions: Mapping[str, PythonFunction]) -> None:
        self._entries = {name: _Entry(function) for name, function in functions.items()}
        self._unread = set(functions)

    async def read_all(self) -> None:
        entries = self._entries.items()
        await self._read(name for name, each in entries if name in self._unread or each.is_outdated)

    async def read_for(self, args: Any, call: Callable[[], Awaitable[T]]) -> T:
        """Make a call, knowing the signatures of the types that its arguments name.

        If it is refused and their code has changed, it is made again. A refusal has changed nothing.
        """
        entries = self._entries
        if self._unread:
            rested = time.monotonic() - BETWEEN_TRIES
            due = [it for it in self._unread if entries[it].reading or entries[it].begun < rested]
            await self._read(_named_in(args, due))
        try:
            return await call()
        except Invalid:
            outdated = [
                it for it in _named_in(args, self._entries) if self._entries[it].is_outdated
            ]
            if not outdated:
                raise
        await self._read(outdated)
        return await call()

    async def close(self) -> None:
        await self._readings.end()

    async def _read(self, names: Iterable[str]) -> None:
        now, awaited = time.monotonic(), []
        for name in list(names):
            entry = self._entries[name]
            if entry.reading is None:
                self._set(name, entry, None)
                entry.begun, entry.reading = now, self._readings.start(self._read_one(name, entry))
            awaited.append((entry.reading, entry.begun + PATIENCE))
        for reading, deadline in awaited:
            await asyncio.wait([reading], timeout=max(deadline - time.monotonic(), 0))

    async def _read_one(self, name: str, entry: _Entry) -> None:
        try:
            self._set(name, entry, await entry.function.read_signature())
        finally:
            entry.reading = None

    def _set(self, name: str, entry: _Entry, signature: Signature | None) -> None:
        if self._entries.get(name) is entry:  # the settings have not changed since
            entry.signature = signature
            (self._unread.discard if signature else self._unread.add)(name)
            self._take(name, signature)


def _named_in(args: Any, names: Iterable[str]) -> list[str]:
    """At any depth, since a plan or a workflow may name a job type too."""
    text = repr(args) if names else ""
    return [name for name in names if repr(name) in text]
