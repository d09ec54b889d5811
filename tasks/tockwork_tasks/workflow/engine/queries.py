"""The queries on runs and their task instances."""

import re
from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa
from sqlalchemy import bindparam as param

from tockwork_server.advice import Action
from tockwork_server.errors import NotFound, did_you_mean, quoted
from tockwork_server.jobs.model import FINAL_STATES
from tockwork_server.store.bulk import WholeRows
from tockwork_server.store.lists import among
from tockwork_server.store.transaction import Reader, Row, Tx
from tockwork_server.tables import jobs
from tockwork_tasks.workflow.engine.rows import LIVE, Gate, RunRow, TimedRun
from tockwork_tasks.workflow.tables import runs, tasks, waits

MOST_NAMES = 500

_RUN = sa.select(runs).where(runs.c.id == param("id"))
_NAMED = sa.select(runs).where(runs.c.name == param("name"))
_CURRENT = _NAMED.order_by(runs.c.number.desc()).limit(1)
_NUMBERED = _NAMED.where(runs.c.number == param("number"))
_NUMBERED_IN = _NAMED.where(runs.c.number.between(param("first"), param("last")))
_WITH_UUID = _CURRENT.where(runs.c.uuid == param("uuid"))
_LIVE = sa.select(runs).where(runs.c.state.in_(LIVE))
_TIMED = sa.select(runs.c.id, runs.c.due, runs.c.node, runs.c.node_id).where(
    runs.c.due.is_not(None)
)
_CHANGE_RUN = runs.update().where(runs.c.id == param("_id"))

_OF_RUN = sa.select(tasks).where(tasks.c.run == param("run"))
_AT_POINT = _OF_RUN.where(tasks.c.point == param("point"))
_ONE = _AT_POINT.where(tasks.c.name == param("name"))
# With the range, a planner that knows nothing of this run yet still reads only a part of the point.
_SOME = _AT_POINT.where(
    tasks.c.name >= param("first"),
    tasks.c.name <= param("last"),
    among(tasks.c.name, "names"),
)
_POOL = _OF_RUN.where(tasks.c.gate.is_not(None))
_AT_GATE = _OF_RUN.where(tasks.c.gate == param("gate"))
# `point + 0` keeps the planner off the primary key, which holds the finished ones too.
_RELEASABLE = (
    _AT_GATE.where(tasks.c.point + 0 <= param("limit"))
    .order_by(tasks.c.point + 0, tasks.c.name)
    .limit(param("count"))
)
_FRONT = (
    _AT_GATE.where(tasks.c.queue == param("queue"))
    .order_by(tasks.c.turn, tasks.c.point, tasks.c.name)
    .limit(param("count"))
)
_DUE = _OF_RUN.where(tasks.c.due <= param("now")).limit(1000)
_IS_UNFINISHED = jobs.c.state.not_in([sa.literal(state) for state in FINAL_STATES])
HAS_UNFINISHED_JOB = sa.exists().where(jobs.c.id == tasks.c.job, _IS_UNFINISHED)
_WITH_UNFINISHED_JOBS = _OF_RUN.where(jobs.c.id == tasks.c.job, _IS_UNFINISHED)
_UNFINISHED_JOBS = _WITH_UNFINISHED_JOBS.with_only_columns(tasks.c.job)
_WITH_TROUBLED_JOBS = (
    _WITH_UNFINISHED_JOBS.where(jobs.c.error.is_not(None) | jobs.c.cancelled_by.is_not(None))
    .order_by(jobs.c.cancelled_by.is_(None), tasks.c.point, tasks.c.name)
    .limit(param("count"))
)
_UNFINISHED_JOB = sa.select(jobs.c.id).where(jobs.c.id == param("job"), _IS_UNFINISHED)
_OLDEST = sa.select(sa.func.min(tasks.c.point)).where(
    tasks.c.run == param("run"), tasks.c.gate.is_not(None)
)
_LAST_POINT = sa.select(sa.func.max(tasks.c.point)).where(
    tasks.c.run == param("run"), tasks.c.spawned
)
_WITH_QUEUED_JOBS = _AT_GATE.where(jobs.c.id == tasks.c.job, jobs.c.state == "queued")
_NEXT_DUE = [
    sa.select(sa.func.min(table.c.due)).where(table.c.run == param("run"), table.c.due.is_not(None))
    for table in (tasks, waits)
]


def find_run(db: Reader, id: int) -> RunRow | None:
    row = db.first(_RUN, {"id": id})
    return RunRow(*row) if row else None


def find(db: Reader, name: str) -> RunRow | None:
    row = db.first(_CURRENT, {"name": name})
    return RunRow(*row) if row else None


def find_by_cylc_id(db: Reader, id: str) -> RunRow | None:
    """The run that NAME, NAME/runN or NAME/run2 stands for."""
    row, parts = find(db, id), re.fullmatch(r"(.+)/run(N|[0-9]{1,9})", id)
    if row or not parts:
        return row
    if parts[2] == "N":
        return find(db, parts[1])
    found = db.first(_NUMBERED, {"name": parts[1], "number": int(parts[2])})
    return RunRow(*found) if found else None


def get(db: Reader, name: str, number: int | None = None) -> RunRow:
    """A workflow's current run, or an earlier one."""
    current = find(db, name)
    if current is None:
        known = db.scalars(sa.select(runs.c.name).where(runs.c.current).limit(2000))
        message = f"No workflow is named {quoted(name)}.{did_you_mean(name, known)}"
        raise NotFound(
            message, field="name", actions=[Action("List the workflows", "workflow.list")]
        )
    if number is None:
        return current
    if row := db.first(_NUMBERED, {"name": name, "number": number}):
        return RunRow(*row)
    listed = Action("List its runs", "workflow.history", {"name": name})
    raise NotFound(f"{name!r} has no run {number}.", field="run", actions=[listed])


def runs_of(db: Reader, name: str) -> list[RunRow]:
    return [RunRow(*row) for row in db.all(_NAMED, {"name": name})]


def numbered(db: Reader, name: str, first: int, last: int) -> list[RunRow]:
    return [
        RunRow(*row) for row in db.all(_NUMBERED_IN, {"name": name, "first": first, "last": last})
    ]


def with_uuid(db: Reader, name: str, uuid: str) -> RunRow | None:
    row = db.first(_WITH_UUID, {"name": name, "uuid": uuid})
    return RunRow(*row) if row else None


def live_runs(db: Reader) -> list[RunRow]:
    return [RunRow(*row) for row in db.all(_LIVE)]


def rootless_runs(db: Reader) -> list[RunRow]:
    query = sa.select(runs).where(runs.c.root.is_(None), runs.c.state != "new")
    return [RunRow(*row) for row in db.all(query)]


def timed_runs(db: Reader) -> list[TimedRun]:
    return list(map(TimedRun._make, db.all(_TIMED)))


def add_run(tx: Tx, row: RunRow) -> RunRow:
    values = {key: value for key, value in asdict(row).items() if key != "id"}
    row.id = tx.scalar(runs.insert().returning(runs.c.id), values)
    return row


def change_run(tx: Tx, id: int, values: dict[str, Any]) -> None:
    tx.run(_CHANGE_RUN, {"_id": id, **values})


def named_tasks(db: Reader, run: int, point: int, names: Sequence[str]) -> list[Row]:
    where = {"run": run, "point": point}
    if len(names) == 1:
        return list(db.all(_ONE, {**where, "name": names[0]}))
    names = sorted(names)
    parts = (names[start : start + MOST_NAMES] for start in range(0, len(names), MOST_NAMES))
    chosen = ({**where, "names": part, "first": part[0], "last": part[-1]} for part in parts)
    return [row for each in chosen for row in db.all(_SOME, each)]


def at_point(db: Reader, run: int, point: int) -> Sequence[Row]:
    return db.all(_AT_POINT, {"run": run, "point": point})


def pool(db: Reader, run: int) -> Sequence[Row]:
    return db.all(_POOL, {"run": run})


def held(db: Reader, run: int) -> Sequence[Row]:
    return db.all(_OF_RUN.where(tasks.c.held), {"run": run})


def at_gate(db: Reader, run: int, gate: Gate) -> Sequence[Row]:
    return db.all(_AT_GATE, {"run": run, "gate": gate})


def releasable(db: Reader, run: int, limit: int, count: int) -> Sequence[Row]:
    return db.all(_RELEASABLE, {"run": run, "gate": Gate.RUNAHEAD, "limit": limit, "count": count})


def front(db: Reader, run: int, queue: str, count: int) -> Sequence[Row]:
    return db.all(_FRONT, {"run": run, "gate": Gate.QUEUE, "queue": queue, "count": count})


def due(db: Reader, run: int, now: float) -> Sequence[Row]:
    return db.all(_DUE, {"run": run, "now": now})


def not_yet_started(db: Reader, run: int) -> Sequence[Row]:
    """The submitted instances whose jobs still wait for a node."""
    return db.all(_WITH_QUEUED_JOBS, {"run": run, "gate": Gate.JOB})


def is_unfinished(db: Reader, job: int) -> bool:
    return db.first(_UNFINISHED_JOB, {"job": job}) is not None


def with_unfinished_jobs(db: Reader, run: int) -> Sequence[Row]:
    """Also the instances that were set or removed while their jobs ran."""
    return db.all(_WITH_UNFINISHED_JOBS, {"run": run})


def with_troubled_jobs(db: Reader, run: int, count: int) -> Sequence[Row]:
    """Those whose jobs have yet to obey a kill, and then those whose hosts are out of reach."""
    return db.all(_WITH_TROUBLED_JOBS, {"run": run, "count": count})


def unfinished_jobs(db: Reader, run: int) -> list[int]:
    return list(db.scalars(_UNFINISHED_JOBS, {"run": run}))


def has_jobs(db: Reader, row: RunRow) -> bool:
    return bool(row.count(Gate.JOB) or db.first(_UNFINISHED_JOBS.limit(1), {"run": row.id}))


def oldest_active_point(db: Reader, run: int) -> int | None:
    point: int | None = db.scalar(_OLDEST, {"run": run})
    return point


def points(db: Reader, run: int) -> Sequence[int]:
    """Those at which the run has made an instance."""
    return db.scalars(
        sa.select(tasks.c.point).where(tasks.c.run == run, tasks.c.spawned).distinct()
    )


def last_point(db: Reader, run: int) -> int | None:
    """Of any instance that the run has made."""
    point: int | None = db.scalar(_LAST_POINT, {"run": run})
    return point


def outputs(db: Reader, run: int, since: int, points: Collection[int], earlier: int) -> list[Row]:
    """The point, name and outputs of instances: since a point, at given ones, and some earlier."""
    query = sa.select(tasks.c.point, tasks.c.name, tasks.c.outputs)
    query = query.where(tasks.c.run == run, tasks.c.outputs.is_not(None))
    recent = query.where(sa.or_(tasks.c.point >= since, tasks.c.point.in_(points)))
    older = query.where(tasks.c.point < since).order_by(tasks.c.point.desc()).limit(earlier)
    return [*db.all(recent), *db.all(older)]


def make_due(tx: Tx, run: int, gate: Gate, due_by: float) -> bool:
    """Bring forward to now the instances at a gate that are due by a time. False if none is."""
    chosen = (tasks.c.run == run, tasks.c.gate == gate, tasks.c.due <= due_by)
    return bool(tx.run(tasks.update().where(*chosen).values(due=tx.now)))


def next_due(db: Reader, run: int) -> float | None:
    times = [db.scalar(query, {"run": run}) for query in _NEXT_DUE]
    return min((time for time in times if time is not None), default=None)


def save_tasks(tx: Tx, rows: WholeRows) -> None:
    tx.upsert(tasks, rows)
