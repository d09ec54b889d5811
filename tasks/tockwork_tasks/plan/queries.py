"""The queries behind plan.*."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from tockwork_server import trail
from tockwork_server.advice import Action
from tockwork_server.errors import NotFound, did_you_mean, quoted
from tockwork_server.jobs import queries as job_table
from tockwork_server.store.paging import page
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.plan.model import Step, StepEnd
from tockwork_tasks.plan.rows import RunRow, StepRow, StoredPlan
from tockwork_tasks.plan.tables import documents, items, plans, runs, steps

_STORED = sa.select(*(column for column in plans.c if column.name != "document"))

_RUN = sa.select(runs).where(runs.c.id == sa.bindparam("id"))
_CHANGE_RUN = runs.update().where(runs.c.id == sa.bindparam("of_run"))
_TAKE_TURN = _CHANGE_RUN.where(
    runs.c.state == "running",
    runs.c.epoch == sa.bindparam("of_epoch"),
    runs.c.turn == sa.bindparam("of_turn"),
)
_STEP = sa.select(steps).filter_by(run=sa.bindparam("run"), number=sa.bindparam("number"))
_CHANGE_STEP = steps.update().where(
    steps.c.run == sa.bindparam("of_run"), steps.c.number == sa.bindparam("of_step")
)
_RUNNING = sa.select(runs).where(runs.c.state == "running")
_ADD_ITEM = items.insert()


def find_stored(db: Reader, name: str) -> StoredPlan | None:
    row = db.first(sa.select(plans).where(plans.c.name == name))
    return StoredPlan(*row) if row else None


def stored(db: Reader, name: str) -> StoredPlan:
    if row := find_stored(db, name):
        return row
    hint = did_you_mean(name, db.scalars(sa.select(plans.c.name).limit(1000)))
    listed = Action("List the stored plans", "plan.list")
    raise NotFound(f"No plan is named {quoted(name)}.{hint}", field="name", actions=[listed])


def listing(
    db: Reader, args: Mapping[str, Any], show: Callable[[StoredPlan], Any]
) -> dict[str, Any]:
    return page(db, _STORED, plans.c.name, args, lambda row: show(StoredPlan(*row)))


def store(tx: Tx, plan: StoredPlan) -> None:
    unstore(tx, plan.name)
    tx.run(plans.insert(), plan._asdict())


def unstore(tx: Tx, name: str) -> None:
    tx.run(plans.delete().where(plans.c.name == name))


def find_run(db: Reader, id: int) -> RunRow | None:
    row = db.first(_RUN, {"id": id})
    return RunRow(*row) if row else None


def run(db: Reader, id: int) -> RunRow:
    if row := find_run(db, id):
        return row
    listed = Action("List the runs", "plan.history")
    raise NotFound(f"No run of a plan has the id {id}.", field="id", actions=[listed])


def running(db: Reader) -> list[RunRow]:
    return [RunRow(*row) for row in db.all(_RUNNING)]


def history(db: Reader, args: Mapping[str, Any], show: Callable[[RunRow], Any]) -> dict[str, Any]:
    filters = {key: args[key] for key in ("name", "state") if key in args}
    if "job" in args:
        filters["id"] = trail.last_run(job_table.get(db, args["job"]).trail or (), "plan")
    query = sa.select(runs).filter_by(**filters)
    return page(db, query, runs.c.id, args, lambda row: show(RunRow(*row)), descending=True)


def add_run(tx: Tx, run: RunRow, document: Any, listed: Sequence[Step]) -> int:
    """Gives it its id."""
    row = {column: value for column, value in run._asdict().items() if column != "id"}
    id: int = tx.scalar(runs.insert().returning(runs.c.id), row)
    tx.run(documents.insert(), {"run": id, "document": document})
    same = {"run": id, "items_done": 0, "size": 0}
    rows = [
        same | {"number": step.number, "id": step.id, "task": step.task, "subject": step.subject}
        for step in listed
    ]
    tx.insert(steps, rows)
    return id


def change_run(tx: Tx, id: int, **values: Any) -> None:
    tx.run(_CHANGE_RUN, {"of_run": id, **values})


def take_turn(tx: Tx, id: int, epoch: int, turn: int, **values: Any) -> bool:
    """Count a commit of the driver, unless the run has ended or moved on without it."""
    guard = {"of_run": id, "of_epoch": epoch, "of_turn": turn}
    return bool(tx.run(_TAKE_TURN, {**guard, "turn": turn + 1, **values}))


def renew_leases(tx: Tx, driver: str, until: float) -> None:
    tx.run(runs.update().filter_by(state="running", driver=driver).values(lease=until))


def document(db: Reader, id: int) -> dict[str, Any]:
    return dict(db.scalar(sa.select(documents.c.document).where(documents.c.run == id)))


def expected(db: Reader, id: int) -> Any:
    return db.scalar(sa.select(documents.c.expected).where(documents.c.run == id))


def expect(tx: Tx, id: int, digests: Mapping[str, str | None]) -> None:
    tx.run(documents.update().where(documents.c.run == id).values(expected=digests))


def step(db: Reader, id: int, number: int) -> StepRow | None:
    row = db.first(_STEP, {"run": id, "number": number})
    return StepRow(*row) if row else None


def awaited_plan(db: Reader, of: RunRow) -> RunRow | None:
    """The run that a run's present step has started."""
    found = step(db, of.id, of.done + 1)
    if found and found.task == "plan.run" and found.begun:
        return find_run(db, found.begun["id"])
    return None


def steps_without_large_results(id: int, largest: int) -> sa.Select[*tuple[Any, ...]]:
    small = sa.case((steps.c.size <= largest, steps.c.result)).label("result")
    rest = (column for column in steps.c if column.name not in ("result", "begun"))
    return sa.select(*rest, sa.null().label("begun"), small).where(steps.c.run == id)


def named_results(db: Reader, id: int, up_to: int) -> dict[str, Any]:
    named = steps.c.run == id, steps.c.number <= up_to, steps.c.id.is_not(None)
    return {
        row.id: row.result for row in db.all(sa.select(steps.c.id, steps.c.result).where(*named))
    }


def change_step(tx: Tx, id: int, number: int, **values: Any) -> None:
    tx.run(_CHANGE_STEP, {"of_run": id, "of_step": number, **values})


def change_steps(tx: Tx, id: int, by_number: Mapping[int, Mapping[str, Any]]) -> None:
    """There are values for each of the run's steps."""
    stored = map(StepRow._make, tx.all(sa.select(steps).where(steps.c.run == id)))
    tx.upsert(steps, [step._replace(**by_number[step.number]) for step in stored])


def reopen_steps(tx: Tx, id: int, after: int) -> None:
    ended = steps.c.run == id, steps.c.number > after, steps.c.state.is_not(None)
    tx.run(steps.update().where(*ended).values(state=None, error=None, result=sa.null(), size=0))


def add_item(tx: Tx, id: int, position: int, ending: StepEnd) -> None:
    tx.run(_ADD_ITEM, {"run": id, "position": position, **ending._asdict()})


def item_endings(db: Reader, id: int) -> list[StepEnd]:
    query = sa.select(items.c.result, items.c.error).where(items.c.run == id)
    return [StepEnd(*row) for row in db.all(query.order_by(items.c.position))]


def drop_items(tx: Tx, id: int) -> None:
    tx.run(items.delete().where(items.c.run == id))


def delete_ended_before(tx: Tx, moment: float) -> bool:
    """Delete a batch of old runs, and say whether there were any."""
    old = sa.select(runs.c.id, runs.c.total).where(runs.c.ended < moment).limit(200)
    ids, rows = [], 0
    for id, total in tx.all(old):
        if rows < 5000:
            ids.append(id)
            rows += total
    for column in (steps.c.run, items.c.run, documents.c.run, runs.c.id) if ids else ():
        tx.run(column.table.delete().where(column.in_(ids)))
    return bool(ids)
