"""A delivery's states: pending -> sending -> sent, pending again, or at last failed."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from tockwork_server import events
from tockwork_server.notices.notifiers import Failure
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import deliveries, notices

LEASE = 300  # far longer than Apprise allows a send
LONGEST_BACKOFF = 900
MOST_TRIES = 100  # about a day's
BEHIND = 0.1  # seconds by which a delivery follows one that it must not overtake
ORPHANED = 600  # how long a delivery waits for a notifier that no node has

_c = deliveries.c
_NEXT = (
    sa.select(deliveries)
    .where(_c.notifier == sa.bindparam("notifier"), _c.due.is_not(None))
    .where(_c.planned >= sa.bindparam("since"))
    .order_by(_c.due, _c.id)
    .limit(1)
)
_own = notices.alias()
_TURN = (  # the next try of the older news about the same thing, if that has yet to get through
    sa.select(sa.func.max(_c.due))
    .join_from(deliveries, notices, notices.c.id == _c.notice)
    .join(_own, _own.c.subject == notices.c.subject)
    .where(_own.c.id == sa.bindparam("notice"), _c.notifier == sa.bindparam("notifier"))
    .where(_c.due.is_not(None), _c.tries > 0)
    .where(notices.c.kind != _own.c.kind, notices.c.last < _own.c.last)
)
_ORPHANS = (
    sa.select(_c.id)
    .where(_c.due < sa.bindparam("before"), _c.notifier.not_in(sa.bindparam("known")))
    .where(_c.planned >= sa.bindparam("since"))
    .limit(500)
)
_CHANGE = deliveries.update().where(_c.id == sa.bindparam("old_id"))


class Delivery(NamedTuple):
    """A row that has yet to get through, in the order of the table's columns."""

    id: int
    notice: int
    notifier: str
    title: str
    body: str
    state: str
    planned: float
    due: float
    tries: int
    node: str | None
    error: str | None
    ended: float | None
    cause: str | None


def next_for(db: Reader, notifier: str, since: float) -> Delivery | None:
    row = db.first(_NEXT, {"notifier": notifier, "since": since})
    return Delivery(*row) if row else None


def claim(tx: Tx, notifier: str, since: float, node: str) -> Delivery | None:
    """Take the delivery that is due. Another node may have it only once the lease has run out."""
    row = next_for(tx, notifier, since)
    if row is None or row.due > tx.now:
        return None
    if turn := tx.scalar(_TURN, {"notice": row.notice, "notifier": notifier}):
        # Else "works again" could arrive before the failure that it ends.
        tx.run(_CHANGE, {"old_id": row.id, "due": max(turn, tx.now) + BEHIND})
        return None
    values = {"state": "sending", "node": node, "tries": row.tries + 1, "due": tx.now + LEASE}
    return Delivery(*tx.one(_CHANGE.returning(deliveries), {"old_id": row.id, **values}))


def release(tx: Tx, node: str) -> None:
    """Take back what a node was sending when it died."""
    claimed = _c.due.is_not(None), _c.state == "sending", _c.node == node
    tx.run(deliveries.update().where(*claimed).values(state="pending", due=tx.now))


def is_given_up(claimed: Delivery, failure: Failure) -> bool:
    is_repeat = claimed.cause == failure.cause
    return bool(claimed.tries >= MOST_TRIES or (is_repeat and failure.is_final_if_repeated))


def record(tx: Tx, claimed: Delivery, failure: Failure | None) -> None:
    error, cause = failure or (None, None)
    values: dict[str, Any]
    if failure and not is_given_up(claimed, failure):
        values = {"state": "pending", "due": tx.now + min(2**claimed.tries, LONGEST_BACKOFF)}
    else:
        values = {"state": "failed" if error else "sent", "due": None, "ended": tx.now}
    values |= {"old_id": claimed.id, "error": error, "cause": cause}
    if tx.run(_CHANGE.where(_c.tries == claimed.tries), values):
        events.emit(tx, "inbox.delivery", id=claimed.notice, state=values["state"])
        tx.signal(topic_of(claimed.notice))


def topic_of(notice: int) -> str:
    return f"notice:{notice}"


def orphans(db: Reader, known: Collection[str], since: float) -> Sequence[int]:
    return db.scalars(_ORPHANS, {"before": db.now - ORPHANED, "known": [*known], "since": since})


def fail_orphans(tx: Tx, known: Collection[str], since: float) -> None:
    failed = {"state": "failed", "due": None, "error": "No node has this notifier any more."}
    tx.run(_CHANGE, [{"old_id": id, "ended": tx.now, **failed} for id in orphans(tx, known, since)])
