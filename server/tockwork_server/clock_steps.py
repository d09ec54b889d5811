"""A large step back of the clock, as the namespaces are told of it."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from tockwork_server.store.transaction import Tx

LARGE = 3 * 3600  # seconds, as in cron. No change of summer time is a step: the Hub counts in UTC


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
