"""A queue's rate. Starts are spread evenly, and a queue that has been idle saves none up."""

from collections.abc import Mapping
from typing import NamedTuple

import sqlalchemy as sa

from tockwork_server.store.transaction import Tx
from tockwork_server.tables import queues

SLOWEST, FASTEST = 1e-8, 1e6  # starts a second
STEP = 0.05  # seconds' worth of jobs that start together, where that is more than one
SKEW = 1.0  # seconds by which the nodes' clocks may differ

_MOVE_ON = queues.update().where(queues.c.name == sa.bindparam("queue"))


class Pace(NamedTuple):
    rate: float  # starts a second
    next_start: float | None

    def opens(self, now: float) -> float:
        """When the next job may start. A longer wait is from a lower rate, or a clock set back since."""
        wait = (self.next_start or now) - now
        return now + wait if 0 < wait <= 1 / self.rate + STEP + SKEW else now

    def allowance(self, now: float) -> int:
        return 0 if self.opens(now) > now else max(1, int(self.rate * STEP))

    def after(self, starts: int, now: float) -> "Pace":
        return Pace(self.rate, self.opens(now) + starts / self.rate)


def store(tx: Tx, paces: Mapping[str, Pace]) -> None:
    tx.run(_MOVE_ON, [{"queue": name, "next_start": it.next_start} for name, it in paces.items()])
