"""The signatures of Python job types, read when a call first needs them and after a deployment."""

import asyncio
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tockwork_server.background import Background
from tockwork_server.runners.python import PythonFunction, Signature
from tockwork_server.runners.python_sources import have_changed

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
        self.unread: set[str] = set()

    def watch(self, functions: Mapping[str, PythonFunction]) -> None:
        self._entries = {name: _Entry(function) for name, function in functions.items()}
        self.unread = set(functions)

    async def read_all(self) -> None:
        entries = self._entries.items()
        await self._read(name for name, each in entries if name in self.unread or each.is_outdated)

    async def read_unread(self, args: Any) -> None:
        """Of the types that a call's arguments name."""
        entries, rested = self._entries, time.monotonic() - BETWEEN_TRIES
        due = [
            name for name in self.unread if entries[name].reading or entries[name].begun < rested
        ]
        await self._read(_named_in(args, due))

    async def read_outdated(self, args: Any) -> bool:
        """Whether the code of a type that a call's arguments name had changed."""
        names = [name for name in _named_in(args, self._entries) if self._entries[name].is_outdated]
        await self._read(names)
        return bool(names)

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
            (self.unread.discard if signature else self.unread.add)(name)
            self._take(name, signature)


def _named_in(args: Any, names: Iterable[str]) -> list[str]:
    """At any depth, since a plan or a workflow may name a job type too."""
    text = repr(args) if names else ""
    return [name for name in names if repr(name) in text]
