"""Listing what has happened in a run."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from tockwork_server.store.paging import page
from tockwork_server.store.transaction import Reader, Row
from tockwork_server.times import iso
from tockwork_tasks.workflow.tables import events


def page_of(db: Reader, run: int, args: Mapping[str, Any]) -> dict[str, Any]:
    """`id` is spelled as the run spells it."""
    query = sa.select(events).where(events.c.run == run)
    if "id" in args or not args["tasks"]:
        query = query.filter_by(task=args.get("id"))
    return page(db, query, events.c.id, args, _as_json, descending=args["newest_first"])


def _as_json(row: Row) -> dict[str, Any]:
    about = {"id": row.task, "job": row.job, "submit": row.submit}
    return {"time": iso(row.time), "event": row.event, "message": row.message, **about}
