"""The queries on proposals."""

from collections.abc import Callable, Mapping
from typing import Any

import sqlalchemy as sa

from tockwork_server.errors import NotFound
from tockwork_server.store.paging import page
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.plan.rows import NewProposal, Proposal
from tockwork_tasks.plan.tables import proposals, runs


def _state(now: float) -> sa.ColumnElement[str]:
    undecided = sa.case((proposals.c.expires > now, "pending"), else_="expired")
    return sa.func.coalesce(proposals.c.decision, undecided)


def _summaries(now: float) -> sa.Select[*tuple[Any, ...]]:
    own = (column for column in proposals.c if column.name != "document")
    of_run = runs.c.state.label("run_state"), runs.c.error.label("run_error")
    query = sa.select(*own, _state(now).label("state"), *of_run)
    return query.outerjoin_from(proposals, runs, runs.c.id == proposals.c.run)


def get(db: Reader, id: int) -> Proposal:
    if row := db.first(_summaries(db.now).where(proposals.c.id == id)):
        return Proposal(*row)
    raise NotFound(f"No proposal has the id {id}.", field="id")


def document(db: Reader, id: int) -> dict[str, Any]:
    return dict(db.scalar(sa.select(proposals.c.document).where(proposals.c.id == id)))


def pending(db: Reader) -> list[Proposal]:
    rows = db.all(_summaries(db.now).where(_state(db.now) == "pending"))
    return [Proposal(*row) for row in rows]


def listing(db: Reader, args: Mapping[str, Any], show: Callable[[Proposal], Any]) -> dict[str, Any]:
    query = _summaries(db.now)
    if "id" in args:
        query = query.where(proposals.c.id == get(db, args["id"]).id)
    if "state" in args:
        query = query.where(_state(db.now) == args["state"])
    return page(db, query, proposals.c.id, args, lambda row: show(Proposal(*row)), descending=True)


def add(tx: Tx, new: NewProposal) -> int:
    return int(tx.scalar(proposals.insert().returning(proposals.c.id), new._asdict()))


def change(tx: Tx, id: int, **values: Any) -> None:
    tx.run(proposals.update().where(proposals.c.id == id).values(values))


def delete_ended_before(tx: Tx, moment: float) -> bool:
    """Delete a batch of old proposals, and say whether there were any."""
    ended = sa.func.coalesce(proposals.c.decided, proposals.c.expires)
    old = sa.select(proposals.c.id).where(ended < moment).limit(100)
    return bool(tx.run(proposals.delete().where(proposals.c.id.in_(old))))
