"""The stream of what happened, which pages and scripts follow."""

from typing import Any

from tockwork_server.store.transaction import Tx
from tockwork_server.tables import events

TOPIC = "events"


def emit(tx: Tx, kind: str, **data: Any) -> None:
    """Record an event with its cause. `kind` is `NOUN.WHAT`, and `data` says which one, briefly."""
    tx.append(events, {"time": tx.now, "kind": kind, "data": data})
    tx.signal(TOPIC)
