"""Copies of logs in PostgreSQL, so that any node can show one, also while its own node is down.

A copy is the log's start and its end, in blocks. It is deleted with its job, by the foreign key.
"""

from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from tockwork_server.jobs import logs
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import log_blocks

BLOCK = 2**14
KEPT = 256  # blocks at each end


@dataclass(frozen=True)
class Update:
    """What a copy lacks."""

    size: int
    blocks: dict[int, bytes]

    def store(self, tx: Tx, job: int, attempt: int) -> None:
        gap, number = _gap(self.size), log_blocks.c.number
        stale = (number >= min(self.blocks)) | number.between(gap.start, gap.stop - 1)
        tx.run(log_blocks.delete().filter_by(job=job, attempt=attempt).where(stale))
        rows = [{"number": number, "data": data} for number, data in self.blocks.items()]
        tx.run(log_blocks.insert().values(job=job, attempt=attempt), rows)


def has_grown(path: Path, copied: int) -> bool:
    try:
        return path.stat().st_size not in (0, copied)
    except FileNotFoundError:
        return False


def update_for(path: Path, copied: int) -> Update:
    """For a log that is not empty, and of which `copied` bytes were seen before."""
    with path.open("rb") as file:
        log = logs.FileLog(file)
        gap, count = _gap(log.size), -(-log.size // BLOCK)
        first = min(copied // BLOCK, count - 1)
        numbers = [*range(first, min(gap.start, count)), *range(max(first, gap.stop), count)]
        return Update(log.size, {number: log.read(number * BLOCK, BLOCK) for number in numbers})


class Copy(logs.Log):
    def __init__(self, db: Reader, job: int, attempt: int) -> None:
        self._db = db
        self._blocks = sa.select(log_blocks).filter_by(job=job, attempt=attempt)
        last = db.first(self._blocks.order_by(log_blocks.c.number.desc()).limit(1))
        self.size = last.number * BLOCK + len(last.data) if last else 0
        gap = _gap(self.size)
        self.gap = range(gap.start * BLOCK, gap.stop * BLOCK) if gap else range(0)

    def read(self, offset: int, most: int) -> bytes:
        end = min(offset + most, self.gap.start if offset < self.gap.start else self.size)
        wanted = log_blocks.c.number.between(offset // BLOCK, end // BLOCK)
        rows = self._db.all(self._blocks.where(wanted).order_by(log_blocks.c.number))
        return b"".join(row.data for row in rows)[offset % BLOCK :][: end - offset]


def _gap(size: int) -> range:
    """The numbers of the blocks that a log of this size has lost."""
    return range(KEPT, max(KEPT, -(-size // BLOCK) - KEPT))
