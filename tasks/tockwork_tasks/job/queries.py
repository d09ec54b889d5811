"""The queries behind job.*, beyond those that the server needs itself."""

from typing import Any

import sqlalchemy as sa

from tockwork_server.jobs.model import Job
from tockwork_server.store.paging import page
from tockwork_server.store.transaction import Reader
from tockwork_server.tables import jobs, notices


def listing(db: Reader, args: dict[str, Any]) -> dict[str, Any]:
    filters = {key: args[key] for key in ("state", "command", "queue") if key in args}
    query = sa.select(jobs).filter_by(**filters)
    return page(db, query, jobs.c.id, args, lambda row: Job._make(row).as_json(), descending=True)


def last_noticed(db: Reader, kind: str) -> dict[str, int]:
    """For each subject of this kind of notice, the newest job that one was about."""
    newest = sa.select(notices.c.subject, sa.func.max(notices.c.job)).where(notices.c.kind == kind)
    return {row[0]: row[1] for row in db.all(newest.group_by(notices.c.subject))}
