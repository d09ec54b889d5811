"""A shop's background work. Its books are a SQLite file, which SHOP_DATABASE names."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tockwork import Client, NoRetry

log = logging.getLogger(__name__)


@contextmanager
def books() -> Iterator[sqlite3.Connection]:
    """A transaction, which is undone if the job fails, is cancelled or runs out of time."""
    with closing(sqlite3.connect(Path(os.environ["SHOP_DATABASE"]).expanduser())) as db, db:
        db.execute(
            "CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, email, cents, reminders)"
        )
        yield db


def place_order(email: str, cents: int) -> int:
    """Record an order, and remind its buyer tomorrow."""
    if cents <= 0:
        raise NoRetry("An order must cost something.")
    with books() as db:
        [id] = db.execute(
            "INSERT INTO orders VALUES (NULL, ?, ?, 0) RETURNING id", [email, cents]
        ).fetchone()
    with Client() as hub:
        hub.job.submit(
            command="shop.remind",
            args={"order": id},
            at="in 1 day",
            unique=f"order {id}",
            queue="mail",
            retries=3,
        )
    return int(id)


def remind(order: int) -> None:
    """Remind a buyer to pay."""
    with books() as db:
        [email] = db.execute(
            "UPDATE orders SET reminders = reminders + 1 WHERE id = ? RETURNING email", [order]
        ).fetchone()
        log.info("Reminded %s of order %d", email, order)


def takings() -> dict[str, int]:
    """Count the orders, and add them up."""
    with books() as db:
        orders, cents = db.execute("SELECT count(*), total(cents) FROM orders").fetchone()
    return {"orders": orders, "cents": int(cents)}
