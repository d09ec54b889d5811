"""What is owed to the notifiers. The `inbox` namespace sends it."""

from typing import NamedTuple

import sqlalchemy as sa

from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import deliveries

TOPIC = "deliveries"
QUIET = 3600  # seconds between two messages about one folded notice

_c = deliveries.c
_LATEST = (
    sa.select(deliveries)
    .where(_c.notice == sa.bindparam("notice"), _c.notifier == sa.bindparam("notifier"))
    .order_by(_c.id.desc())
    .limit(1)
)


class Message(NamedTuple):
    title: str
    body: str


def add(tx: Tx, notice: int, notifier: str, text: Message, due: float) -> int:
    row = {"notice": notice, "notifier": notifier, "state": "pending", "tries": 0, **text._asdict()}
    tx.signal(TOPIC)
    return int(tx.scalar(deliveries.insert().returning(_c.id), row | {"planned": due, "due": due}))


def add_or_fold(tx: Tx, notice: int, notifier: str, text: Message) -> None:
    """A repeat goes with the message that is still waiting, or else once the quiet time is over."""
    latest = tx.first(_LATEST, {"notice": notice, "notifier": notifier})
    if latest and latest.state == "pending":
        tx.run(deliveries.update().where(_c.id == latest.id), text._asdict())
    else:
        add(tx, notice, notifier, text, max(tx.now, latest.planned + QUIET) if latest else tx.now)


def drop_held_repeats(tx: Tx, of_notices: sa.Select[int]) -> None:
    held = _c.planned > tx.now, _c.tries == 0
    tx.run(deliveries.delete().where(*held, _c.notice.in_(of_notices)))


def count_owed(db: Reader) -> dict[str, int]:
    """By notifier, the deliveries that have been tried and have yet to get through."""
    owed = sa.select(_c.notifier, sa.func.count()).where(_c.due.is_not(None), _c.error.is_not(None))
    return {notifier: count for notifier, count in db.all(owed.group_by(_c.notifier))}  # noqa: C416
