"""A time that the true one has surely reached, since what is deleted does not come back.

It runs while the Hub does, and is never ahead of the clock. It follows a leap forward, which may also
be a sleep or a stop, only once the clock has kept to that for a day of the Hub's running.
"""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tockwork_server.home import publish

PROBATION = 86400  # seconds


class TrustedTime:
    def __init__(self, path: Path, clock: Callable[[], float]) -> None:
        self._path, self._clock = path, clock
        self._ticked = time.monotonic()
        self._trusted = self._candidate = clock()
        self._age = 0.0  # of the candidate
        with suppress(OSError, ValueError, TypeError):
            self._trusted, self._candidate, self._age = map(float, json.loads(path.read_bytes()))

    def read(self) -> float:
        before, self._ticked, now = self._ticked, time.monotonic(), self._clock()
        elapsed = self._ticked - before
        self._trusted = min(self._trusted + elapsed, now)
        self._candidate = min(self._candidate + elapsed, now)
        self._age += elapsed
        if self._age >= PROBATION:
            self._trusted, self._candidate, self._age = self._candidate, now, 0
        return self._trusted

    def save(self) -> None:
        with suppress(OSError):
            publish(self._path, json.dumps([self._trusted, self._candidate, self._age])).close()
