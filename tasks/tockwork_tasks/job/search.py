"""Narrowing job.list by time and by text, without an index that each job would pay for."""

import json
import math
import re
from bisect import bisect_left
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from tockwork_server.clock_steps import LARGE
from tockwork_server.errors import Invalid
from tockwork_server.jobs.queries import highest_id
from tockwork_server.roles import ROLES, Caller
from tockwork_server.store.transaction import Reader
from tockwork_server.tables import jobs
from tockwork_tasks.clockwork.rules import parse_time, parse_zone
from tockwork_tasks.clockwork.rules.times import end_of, with_date

MOST_SEARCHED = 50_000  # jobs in one call

_AGO = re.compile(r"([0-9]{1,4}|an?) +(minute|hour|day|week)s? +ago")
_FIRST_FROM = (
    sa.select(jobs.c.created)
    .where(jobs.c.id >= sa.bindparam("id"), jobs.c.created <= sa.bindparam("latest"))
    .order_by(jobs.c.id)
    .limit(1)
)


class Search(NamedTuple):
    conditions: list[sa.ColumnElement[bool]]
    rest: str | None = None  # the cursor for the older jobs, if it leaves some unsearched


EVERYTHING = Search([])


def read_search(db: Reader, caller: Caller, args: Mapping[str, Any]) -> Search:
    text = args.get("search", "").strip()
    if not (text or args.keys() & {"since", "until"}):
        return EVERYTHING
    ids = _ids_in_time(db, args)
    if re.fullmatch(r"[0-9]{1,18}", cursor := args.get("cursor", "")):  # paging refuses any other
        ids = range(ids.start, min(ids.stop, int(cursor)))
    if not text:
        return Search([_among(ids)])
    if number := re.fullmatch(r"(#?)([0-9]{1,18})", text):
        is_that_job = jobs.c.id == int(number[2])
        if number[1] or db.first(sa.select(jobs.c.id).where(is_that_job)):
            return Search([_among(ids), is_that_job])
    newest = ids[-MOST_SEARCHED:]
    rest = str(newest.start) if len(ids) > MOST_SEARCHED else None
    return Search([_among(newest), _holds(text, caller)], rest)


def _among(ids: range) -> sa.ColumnElement[bool]:
    return jobs.c.id.between(ids.start, ids.stop - 1)


def _holds(text: str, caller: Caller) -> sa.ColumnElement[bool]:
    """A higher role's arguments may be hidden from the caller, so no search may test them."""
    columns = jobs.c.command, jobs.c.owner, jobs.c.queue, jobs.c.error
    as_in_json = json.dumps(text)[1:-1]
    in_args = sa.cast(jobs.c.args, sa.Text).icontains(as_in_json, autoescape=True)
    is_open = jobs.c.role.in_([role for role in ROLES if caller.may(role)])
    return sa.or_(*(each.icontains(text, autoescape=True) for each in columns), is_open & in_args)


def _ids_in_time(db: Reader, args: Mapping[str, Any]) -> range:
    """Ids grow with the time of submission, so halving finds the first and the last."""
    lowest = db.scalar(sa.select(sa.func.min(jobs.c.id))) or 1
    ids = range(lowest, highest_id(db) + 1)
    since, until = _read_times(args, db.now)

    def first_that(test: Callable[[float], bool]) -> int:
        return bisect_left(ids, True, key=lambda id: test(_submitted(db, id)))

    start = None if since is None else first_that(lambda created: created >= since)
    stop = None if until is None else first_that(lambda created: created >= math.floor(until) + 1)
    return ids[start:stop]


def _submitted(db: Reader, id: int) -> float:
    """A job that a wrong clock dated far ahead would mislead the halving. It counts as the next."""
    created: float | None = db.scalar(_FIRST_FROM, {"id": id, "latest": db.now + LARGE})
    return db.now if created is None else created


def _read_times(args: Mapping[str, Any], now: float) -> tuple[float | None, float | None]:
    zone = parse_zone(None)
    present = datetime.fromtimestamp(now, zone)
    since = until = None
    if "since" in args:
        text = _with_start_of_period(args["since"], present.date())
        since = parse_time(_in_full(text, present), zone, field="since").timestamp()
    if "until" in args:
        until = end_of(_in_full(args["until"], present), zone, field="until")
    if since is not None and until is not None and until < since:
        raise Invalid("The end of the time span is before its start.", field="until")
    return since, until


def _with_start_of_period(text: str, today: date) -> str:
    starts = {"this week": today - timedelta(today.weekday()), "this month": today.replace(day=1)}
    return str(starts.get(" ".join(text.lower().split()), text))


def _in_full(text: str, present: datetime) -> str:
    """The text, with a date in place of a day's name or of such as '2 hours ago'."""
    if ago := _AGO.fullmatch(text.strip().lower()):
        span = timedelta(**{f"{ago[2]}s": int(ago[1]) if ago[1].isdigit() else 1})
        return (present.astimezone(UTC) - span).isoformat()
    return with_date(text, present.date(), step=-1)
