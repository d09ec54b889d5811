"""Listing a run's instances, finished ones too."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import sqlalchemy as sa

from tockwork_server.errors import Invalid, in_field
from tockwork_server.store.lists import among
from tockwork_server.store.paging import fitting
from tockwork_server.store.transaction import Reader
from tockwork_server.tables import jobs
from tockwork_tasks.workflow.engine.flow import Flow
from tockwork_tasks.workflow.engine.rows import TaskRow
from tockwork_tasks.workflow.engine.selection import is_glob, read_point, task_names
from tockwork_tasks.workflow.tables import tasks

# A row that only stands in for an instance which is yet to be made is not shown, unless it is held.
SHOWN = sa.or_(tasks.c.spawned, tasks.c.held, tasks.c.state != "waiting")

_BATCH = 1001
_RUN_TIMES = sa.select(jobs.c.id, jobs.c.started, jobs.c.ended).where(among(jobs.c.id, "ids"))


class Filter(NamedTuple):
    """The part of a call's arguments that needs the definition to be read."""

    point: int | None = None
    since: int | None = None
    cycle_glob: str | None = None
    names: frozenset[str] | None = None
    name_glob: str | None = None

    def fits(self, task: TaskRow) -> bool:
        if self.cycle_glob and not fnmatchcase(task.cycle, self.cycle_glob):
            return False
        is_named = self.names is None or task.name in self.names
        return is_named or bool(self.name_glob and fnmatchcase(task.name, self.name_glob))


class Page(NamedTuple):
    tasks: list[TaskRow]
    next: str | None


def read_filter(flow: Flow, args: Mapping[str, Any]) -> Filter:
    """A name that the graph lacks is no error: an earlier definition may have had it."""
    point, since, task = args.get("point"), args.get("since"), args.get("task")
    chosen = Filter(since=read_point(flow, since, "since") if since else None)
    if point and is_glob(point):
        chosen = chosen._replace(cycle_glob=point)
    elif point:
        chosen = chosen._replace(point=read_point(flow, point, "point"))
    if "offset" in args:
        with in_field("offset"):
            if chosen.point is None:
                raise Invalid("An offset needs one cycle point to count from.")
            step = flow.cycling.axis.step(args["offset"])
            chosen = chosen._replace(point=flow.cycling.add(chosen.point, step))
    if task:
        names = frozenset(task_names(flow, task) or [task])
        chosen = chosen._replace(names=names, name_glob=task if is_glob(task) else None)
    return chosen


def page(db: Reader, run: int, chosen: Filter, args: Mapping[str, Any]) -> Page:
    query = sa.select(tasks).where(tasks.c.run == run, SHOWN)
    if "state" in args:
        query = query.where(tasks.c.state == args["state"])
    if chosen.point is not None:
        query = query.where(tasks.c.point == chosen.point)
    if chosen.since is not None:
        query = query.where(tasks.c.point >= chosen.since)
    if chosen.names and len(chosen.names) == 1 and not chosen.name_glob:
        query = query.where(tasks.c.name == min(chosen.names))
    if text := args.get("search"):
        query = query.where((tasks.c.cycle + "/" + tasks.c.name).icontains(text, autoescape=True))
    if args.get("active"):
        query = query.where(tasks.c.gate.is_not(None))
    after = _read_cursor(args["cursor"]) if "cursor" in args else None
    rows = _rows(db, query, after, descending=bool(args.get("newest_first")))
    found, more = fitting(filter(chosen.fits, rows), args["limit"], TaskRow.as_json)
    return Page(found, f"{found[-1].point}/{found[-1].name}" if more else None)


def with_run_times(db: Reader, listed: Sequence[TaskRow]) -> list[dict[str, Any]]:
    """The time is the job's, since an instance that is set by hand ends at another."""
    ids = [task.job for task in listed if task.job and task.started]
    seconds = {
        job.id: round(job.ended - job.started, 3)
        for job in (db.all(_RUN_TIMES, {"ids": ids}) if ids else ())
        if job.started and job.ended
    }
    return [task.as_json() | {"seconds": seconds.get(task.job)} for task in listed]


def _rows(
    db: Reader, query: sa.Select[Any], after: tuple[int, str] | None, *, descending: bool
) -> Iterator[TaskRow]:
    key = tasks.c.point, tasks.c.name
    query = query.order_by(*(map(sa.desc, key) if descending else key)).limit(_BATCH)
    while True:
        rest = query
        if after:
            last = sa.tuple_(sa.literal(after[0], sa.BigInteger), sa.literal(after[1]))
            rest = query.where(sa.tuple_(*key) < last if descending else sa.tuple_(*key) > last)
        rows = db.all(rest)
        yield from (TaskRow(*row) for row in rows)
        if len(rows) < _BATCH:
            return
        after = rows[-1].point, rows[-1].name


def _read_cursor(cursor: str) -> tuple[int, str]:
    point, _, name = cursor.partition("/")
    if not (point.isascii() and point.removeprefix("-").isdigit() and len(point) < 19):
        raise Invalid("The cursor must be the 'next' of an earlier page.", field="cursor")
    return int(point), name
