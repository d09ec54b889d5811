"""How the instances ended that retention has deleted, for whoever asks or waits for them.

One row stands for evenly spaced instances of a task that ended alike, so a steady task has one.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.workflow.definition.instances import Output
from tockwork_tasks.workflow.engine.rows import TaskRow
from tockwork_tasks.workflow.engine.run import RunView
from tockwork_tasks.workflow.tables import pruned


class PrunedInstance(NamedTuple):
    point: int
    name: str
    cycle: str
    state: str
    outputs: list[str] | None


class _End(NamedTuple):
    state: str
    outputs: list[str]


def record(tx: Tx, run: int, gone: Sequence[PrunedInstance]) -> None:
    names = {each.name for each in gone}
    newest = sa.select(sa.func.max(pruned.c.id)).where(
        pruned.c.run == run, pruned.c.name.in_(names)
    )
    take = pruned.delete().where(pruned.c.id.in_(newest.group_by(pruned.c.name)))
    columns = [column for column in pruned.c if column.name != "id"]
    keys = [column.name for column in columns]
    rows = [dict(zip(keys, row, strict=True)) for row in tx.all(take.returning(*columns))]
    latest = {row["name"]: row for row in rows}
    for task in sorted(gone, key=lambda each: each.point):
        ending = _End(task.state, sorted(task.outputs or ()))
        if (row := latest.get(task.name)) and _continues(row, task.point, ending):
            row |= {"step": task.point - row["last"], "last": task.point}
        else:
            span = {"first": task.point, "last": task.point, "step": 1}
            latest[task.name] = {"run": run, "name": task.name, **span, **ending._asdict()}
            rows.append(latest[task.name])
    tx.run(pruned.insert(), rows)


def find(db: Reader, run: int, point: int, name: str, cycle: str) -> TaskRow | None:
    """The instance, with only its state and outputs."""
    query = sa.select(pruned).filter_by(run=run, name=name).order_by(pruned.c.id.desc())
    rows = db.all(query.where(pruned.c.first <= point, pruned.c.last >= point))
    matching = (row for row in rows if (point - row.first) % row.step == 0)
    row = next(matching, None)
    return TaskRow(run, point, name, cycle, "", row.state, outputs=row.outputs) if row else None


def points(db: Reader, run: int) -> set[int]:
    spans = sa.select(pruned.c.first, pruned.c.last, pruned.c.step).filter_by(run=run).distinct()
    return {point for first, last, step in db.all(spans) for point in range(first, last + 1, step)}


def recall(run: RunView, point: int, name: str) -> TaskRow | None:
    """The instance, or what is known of it if it has been deleted and has not run since."""
    if (task := run.task(point, name)) and (task.spawned or task.state != "waiting"):
        return task
    if not run.is_pruned(point):
        return task
    return find(run.db, run.row.id, point, name, run.flow.spell(point)) or task


def had(run: RunView, output: Output) -> bool:
    task = recall(run, output.point, output.task)
    return task is not None and output.output in (task.outputs or ())


def _continues(row: dict[str, Any], point: int, ending: _End) -> bool:
    is_next = row["first"] == row["last"] or point == row["last"] + row["step"]
    return point > row["last"] and is_next and ending == (row["state"], row["outputs"])
