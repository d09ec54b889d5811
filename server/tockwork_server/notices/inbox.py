"""The durable inbox."""

import textwrap
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from tockwork_server import advice, commands, events
from tockwork_server.advice import Action
from tockwork_server.errors import NotFound
from tockwork_server.notices import deliveries
from tockwork_server.notices.deliveries import Message
from tockwork_server.store.columns import storable
from tockwork_server.store.transaction import Reader, Row, Tx
from tockwork_server.tables import notices
from tockwork_server.times import iso

_UNREAD = notices.c.acknowledged.is_(None)
_COUNT_UNREAD = sa.select(sa.func.count()).where(_UNREAD)
_ADD = notices.insert().returning(notices)
_FOLD = (
    notices.update()
    .where(notices.c.kind == sa.bindparam("of_kind"), notices.c.subject == sa.bindparam("about"))
    .where(_UNREAD)
    .values(count=notices.c.count + 1)
    .returning(notices)
)


@dataclass(frozen=True)
class Notice:
    kind: str  # such as "schedule.failed"
    subject: str  # the name of the schedule, plan, workflow or job type that it is about
    message: str
    job: int | None = None
    notify: Sequence[str] | None = None  # the notifiers that the caller chose; None is all
    outdates: Sequence[str] = ()  # the kinds that are no longer true of this subject
    actions: Sequence[Action] = ()


class Inbox:
    def __init__(self, notifiers: Callable[[], list[str]], home: str | None) -> None:
        self._notifiers = notifiers  # the names that some node can deliver to
        self._home = home  # as the commands in a delivery must name it

    def post(self, tx: Tx, notice: Notice) -> int:
        """Add a notice, or fold it into the unread one of the same kind and subject, and deliver it."""
        row = _store(tx, notice, _FOLD)
        if notice.outdates:
            same = _UNREAD, notices.c.kind.in_(notice.outdates), notices.c.subject == row.subject
            deliveries.drop_held_repeats(tx, sa.select(notices.c.id).where(*same))
        body, count = row.message, row._mapping["count"]
        if count > 1:
            span = f"from {iso(row.first)} to {iso(row.last)}"
            body += f"\n\nThis has happened {count:,} times, {span}."
        if notice.actions:
            body += "\n\n" + "\n".join(commands.lines(notice.actions, self._home))
        text = Message(_one_line(f"tockwork: {row.kind}: {row.subject}", 250), body)
        for notifier in self._chosen(notice.notify):
            deliveries.add_or_fold(tx, row.id, notifier, text)
        return int(row.id)

    def remind(
        self, tx: Tx, message: str, job: int, to: Sequence[str] | None
    ) -> tuple[int, list[int]]:
        """Post a person's own message. Only the same words fold, and each is sent at once.

        Gives the ids of the notice and of its deliveries.
        """
        notice = Notice("reminder", _one_line(message, 100), message, job)
        row = _store(tx, notice, _FOLD.where(notices.c.message == storable(message)))
        text = Message(f"tockwork: {row.subject}", row.message)
        return row.id, [deliveries.add(tx, row.id, name, text, tx.now) for name in self._chosen(to)]

    def _chosen(self, names: Sequence[str] | None) -> list[str]:
        return self._notifiers() if names is None else sorted(set(names))


def count_unread(db: Reader) -> int:
    return int(db.scalar(_COUNT_UNREAD))


def acknowledge(tx: Tx, ids: Collection[int] | None) -> int:
    """Mark these notices as read, or all, and count those that were unread."""
    chosen: list[sa.ColumnElement[bool]] = [_UNREAD]
    if ids is not None:
        chosen.append(notices.c.id.in_(ids))
        if missing := set(ids).difference(tx.scalars(sa.select(notices.c.id).where(chosen[1]))):
            listed = Action("List the notices", "inbox.list")
            raise NotFound(f"There is no notice {min(missing)}.", field="ids", actions=[listed])
    deliveries.drop_held_repeats(tx, sa.select(notices.c.id).where(*chosen))
    count = tx.run(notices.update().where(*chosen).values(acknowledged=tx.now))
    if count:
        events.emit(tx, "inbox.acknowledged", count=count)
    return count


def _store(tx: Tx, notice: Notice, fold: sa.Executable) -> Row:
    tx.exclude_others()
    kind, subject, message = notice.kind, storable(notice.subject), storable(notice.message)
    actions = advice.as_json(notice.actions)
    latest = {"message": message, "job": notice.job, "last": tx.now, "actions": actions}
    row = tx.first(fold, {"of_kind": kind, "about": subject, **latest}) or tx.one(
        _ADD, {"kind": kind, "subject": subject, "count": 1, "first": tx.now, **latest}
    )
    events.emit(tx, "inbox.posted", id=row.id)
    return row


def _one_line(text: str, width: int) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return line if len(line) <= width else textwrap.wrap(line[: width + 1], width - 3)[0] + "..."
