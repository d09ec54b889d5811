"""The Hub's clock, which on PostgreSQL follows the database's whatever this machine's says."""

import time
from collections.abc import Callable

import sqlalchemy as sa

from tockwork_server.clock_steps import Leaps
from tockwork_server.store.transaction import Reader

CLOSE_ENOUGH = 0.1  # seconds of difference that are not corrected

_NOW = sa.text("SELECT extract(epoch FROM clock_timestamp())::float8").columns()


class Clock:
    def __init__(self, local: Callable[[], float]) -> None:
        self._local = local
        self._origin: float | None = None  # the database's time when time.monotonic() was 0
        self.leaps = Leaps(self.of_database)

    def __call__(self) -> float:
        now = self._local()
        if self._origin is None:
            return now
        skew = -time.time() + self.of_database()  # in this order, a pause never puts it ahead
        return now + skew if abs(skew) > CLOSE_ENOUGH else now

    @property
    def follows_database(self) -> bool:
        return self._origin is not None

    def of_database(self) -> float:
        return time.time() if self._origin is None else self._origin + time.monotonic()

    def align(self, db: Reader) -> float:
        """Ask the database for the time, and correct our reckoning by as little as agrees with it."""
        reckoned = self.of_database() - time.monotonic()
        asked = time.monotonic()
        now: float = db.scalar(_NOW)
        earliest, latest = now - time.monotonic(), now - asked
        self._origin = reckoned if earliest <= reckoned <= latest else earliest
        return now
