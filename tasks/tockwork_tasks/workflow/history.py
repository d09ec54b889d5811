"""Reading the record of runs, and ending it."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import sqlalchemy as sa

from tockwork_server.parts import Parts
from tockwork_server.store.paging import page
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.workflow import versions
from tockwork_tasks.workflow.engine import pruned, queries
from tockwork_tasks.workflow.engine.flow import Flow
from tockwork_tasks.workflow.engine.look_back import still_needed
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.events import outbox
from tockwork_tasks.workflow.running import cycle_folders, cylc_run, folders
from tockwork_tasks.workflow.running.remote_cleaner import RemoteCleaner
from tockwork_tasks.workflow.tables import OF_A_RUN, events, outside_events, runs, tasks
from tockwork_tasks.workflow.task_list import SHOWN

BATCH = 2000

Args = Mapping[str, Any]

_COUNTS = (
    sa.select(tasks.c.state, sa.func.count())
    .where(tasks.c.run == sa.bindparam("run"), SHOWN)
    .group_by(tasks.c.state)
)


def described(db: Reader, row: RunRow) -> dict[str, Any]:
    counts = {state: count for state, count in db.all(_COUNTS, {"run": row.id})}  # noqa: C416
    return row.as_json() | {"counts": counts} | outbox.summary(db, row.id)


def list_workflows(db: Reader, args: Args) -> dict[str, Any]:
    query = sa.select(runs).where(runs.c.current)
    if "state" in args:
        query = query.where(runs.c.state == args["state"])
    return page(db, query, runs.c.name, args, lambda row: described(db, RunRow(*row)))


def list_runs(db: Reader, name: str, args: Args) -> dict[str, Any]:
    query = sa.select(runs).where(runs.c.name == name)
    return page(db, query, runs.c.number, args, lambda row: RunRow(*row).as_json(), descending=True)


def delete_run(hub: Parts, tx: Tx, row: RunRow) -> None:
    for table in OF_A_RUN:
        tx.run(table.delete().where(table.c.run == row.id))
    tx.run(runs.delete().where(runs.c.id == row.id))
    versions.drop_unused(tx, row.name)
    folder = hub.home.root / row.folder
    _later(tx, partial(cylc_run.unlink, cylc_run.place_of(hub, row.name), folder))
    linking = queries.numbered(tx, row.name, row.number, row.number + cylc_run.EARLIER_RUNS)
    _later(tx, partial(cylc_run.unlink_run, hub.home.root, row, linking))
    _later(tx, partial(folders.remove, folder), then=hub.service(RemoteCleaner).wake)


def prune(hub: Parts, tx: Tx, before: float) -> bool:
    """Replaced runs go whole. A live one loses its old events, and the cycles that it has left behind.

    A workflow's last run keeps its record once it has ended, and loses only its empty folders.
    """
    old = tx.first(sa.select(runs).where(~runs.c.current, runs.c.ended < before).limit(1))
    if old and not queries.has_jobs(tx, RunRow(*old)):
        delete_run(hub, tx, RunRow(*old))
        return True
    for row in queries.live_runs(tx):
        flow = hub.service(versions.DefinitionCache).peek(versions.key_of(row))
        if _prune_events(tx, row, before) or (flow and _prune_tasks(hub, tx, row, flow, before)):
            return True
    ended = tx.all(sa.select(runs).where(runs.c.current, runs.c.ended < before))
    if stamps := {hub.home.root / RunRow(*each).folder: str(each.ended) for each in ended}:
        _later(tx, partial(cycle_folders.tidy_once, stamps))
    return False


def _later(tx: Tx, work: Callable[[], None], then: Callable[[], None] = lambda: None) -> None:
    def start() -> None:
        asyncio.get_running_loop().run_in_executor(None, work).add_done_callback(lambda _: then())

    tx.after_commit(start)


def _prune_events(tx: Tx, row: RunRow, before: float) -> bool:
    oldest = sa.select(events.c.id).where(events.c.run == row.id).order_by(events.c.id).limit(BATCH)
    return tx.run(events.delete().where(events.c.id.in_(oldest), events.c.time < before)) == BATCH


def _prune_tasks(hub: Parts, tx: Tx, row: RunRow, flow: Flow, before: float) -> bool:
    if row.base is None or row.base == flow.cycling.initial:
        return False
    horizon, fixed = still_needed(flow, row.base)
    key = (tasks.c.point, tasks.c.name)
    old = sa.select(*key).where(tasks.c.run == row.id, tasks.c.point < horizon)
    old = old.where(tasks.c.point.not_in(fixed), tasks.c.ended < before).limit(BATCH)
    old = old.where(~queries.HAS_UNFINISHED_JOB)
    used = (outside_events.c.run == row.id, outside_events.c.point < horizon)
    tx.run(outside_events.delete().where(*used))
    delete = tasks.delete().where(tasks.c.run == row.id, sa.tuple_(*key).in_(old))
    rows = tx.all(delete.returning(*key, tasks.c.cycle, tasks.c.state, tasks.c.outputs))
    gone = list(map(pruned.PrunedInstance._make, rows))
    if gone:
        pruned.record(tx, row.id, gone)
        ids = [(each.cycle, each.name) for each in gone]
        _later(tx, partial(cycle_folders.forget, hub.home.root / row.folder, ids))
    if gone and (row.horizon is None or horizon > row.horizon):
        queries.change_run(tx, row.id, {"horizon": horizon})
    return len(gone) == BATCH
