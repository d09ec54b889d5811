"""The queries behind job.*, beyond those that the server needs itself."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from tockwork_server.jobs import transfer
from tockwork_server.jobs.model import FINAL_STATES, Job
from tockwork_server.store import lists
from tockwork_server.store.paging import one_page, page
from tockwork_server.store.transaction import Reader
from tockwork_server.tables import jobs, notices
from tockwork_tasks.job.search import EVERYTHING, Search

_FILTERS: list[str] = ["command", "queue", "origin", "owner"]


def listing(db: Reader, args: dict[str, Any], search: Search = EVERYTHING) -> dict[str, Any]:
    states = [args["state"]] if "state" in args else ["queued", "running", *FINAL_STATES]
    newest = sa.union_all(*(sa.select(_newest_ids(db, state, args, search)) for state in states))
    query = sa.select(jobs).where(jobs.c.id.in_(newest))
    found = page(db, query, jobs.c.id, args, lambda row: Job._make(row).as_json(), descending=True)
    return found | {"next": found["next"] or search.rest}


def _newest_ids(db: Reader, state: str, args: dict[str, Any], search: Search) -> sa.Subquery:
    """A page's worth from one state, which the index jobs_by_state gives without reading a row."""
    filters = {key: args[key] for key in _FILTERS if key in args}
    query = sa.select(jobs.c.id).filter_by(state=state, **filters).where(*search.conditions)
    if "node" in args and state == "queued":  # the lane says which node it waits for now
        lanes = transfer.lanes_of(db, args["node"])
        query = query.where(jobs.c.lane.in_([lane.encode() for lane in lanes]))
    elif "node" in args:
        query = query.filter_by(node=args["node"])
    return one_page(query, jobs.c.id, args, descending=True).subquery()


def among(db: Reader, ids: Sequence[int], *states: str) -> Sequence[int]:
    """Those of these jobs that are in some states."""
    query = sa.select(jobs.c.id, jobs.c.state).where(lists.among(jobs.c.id, "ids"))
    return sorted(id for id, state in db.all(query, {"ids": ids}) if state in states)


def last_noticed(db: Reader, kind: str) -> dict[str, int]:
    """For each subject of this kind of notice, the newest job that one was about."""
    newest = sa.select(notices.c.subject, sa.func.max(notices.c.job)).where(notices.c.kind == kind)
    return {row[0]: row[1] for row in db.all(newest.group_by(notices.c.subject))}
