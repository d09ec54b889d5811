"""Large steps of the clock: a leap forward that is in doubt, and a step back."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from tockwork_server.store.transaction import Tx

LARGE = 3 * 3600  # seconds, as in cron. No change of summer time is a step: the Hub counts in UTC
DOUBT = 300  # seconds for which a leap must last

_UPTIME = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)  # each counts sleep, on its system


def _uptime() -> float:
    return time.clock_gettime(_UPTIME)


class Leaps:
    """Tells a clock that was set forward from time that has passed, in sleep too."""

    def __init__(self, clock: Callable[[], float], uptime: Callable[[], float] = _uptime) -> None:
        self._clock, self._uptime = clock, uptime
        self._boot: float | None = None  # the latest time of boot that the clock has kept to
        self._seen: float | None = None  # the uptime at which a leap was first seen

    def in_doubt(self) -> float:
        """The seconds of a large leap that may yet be taken back, or 0."""
        uptime = self._uptime()
        boot = self._clock() - uptime
        trusted = boot if self._boot is None else self._boot
        if boot - trusted > LARGE:
            seen = self._seen = uptime if self._seen is None else self._seen
            if uptime - seen < DOUBT:
                return boot - trusted
        self._boot, self._seen = max(boot, trusted), None
        return 0


@dataclass(frozen=True)
class Correction:
    """The store has times from `first` to `last` that now lie ahead.

    If it `undoes_a_leap`, the clock had jumped to those. If not, it may be wrong now and come back.
    """

    first: float
    last: float
    now: float
    undoes_a_leap: bool

    @property
    def seconds(self) -> float:
        return self.last - self.now

    def is_ahead(self, time: Any) -> Any:
        """Whether a time, or a column of them, was reckoned by the clock as it stood before."""
        return time >= min(self.first, self.now + self.seconds / 2)

    def shift(self, tx: Tx, column: sa.Column[Any], *where: sa.ColumnElement[bool]) -> None:
        """Move the ends of waits back with the clock, so that each lasts as long as it was to."""
        chosen = column.table.update().where(self.is_ahead(column), *where)
        tx.run(chosen.values({column: column - self.seconds}))
