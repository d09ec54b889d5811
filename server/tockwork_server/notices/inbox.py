"""The durable inbox."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tockwork_server import events
from tockwork_server.store.columns import storable
from tockwork_server.store.transaction import Tx
from tockwork_server.tables import notices

if TYPE_CHECKING:
    from tockwork_server.hub import Hub


@dataclass(frozen=True)
class Notice:
    kind: str  # such as "schedule.failed"
    subject: str  # the name of the schedule, plan, workflow or job type that it is about
    message: str
    job: int | None = None
    notify: Sequence[str] | None = None  # the notifiers that the caller chose, if any


def post(hub: "Hub", tx: Tx, notice: Notice) -> int:
    """Add a notice, or fold it into the unread one of the same kind and subject."""
    latest = {"message": storable(notice.message), "job": notice.job, "last": tx.now}
    unread = (
        notices.c.kind == notice.kind,
        notices.c.subject == notice.subject,
        notices.c.acknowledged.is_(None),
    )
    fold = notices.update().where(*unread).values(count=notices.c.count + 1, **latest)
    add = notices.insert().values(
        kind=notice.kind, subject=notice.subject, count=1, first=tx.now, **latest
    )
    id: int = tx.scalar(fold.returning(notices.c.id)) or tx.scalar(add.returning(notices.c.id))
    events.emit(tx, "inbox.posted", id=id)
    return id
