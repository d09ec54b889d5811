"""Stored plans and runs, as callers see them."""

from tockwork_server import advice
from tockwork_server.errors import NotFound
from tockwork_server.handlers import Call, Result
from tockwork_server.store.paging import page
from tockwork_server.store.transaction import Reader
from tockwork_server.times import iso
from tockwork_tasks.plan import queries, why
from tockwork_tasks.plan.rows import RunRow, StepRow, StoredPlan
from tockwork_tasks.plan.tables import steps

STEPS_IN_A_PAGE = 1000
LARGEST_RESULT = 64 * 2**10


def stored_plan(row: StoredPlan) -> Result:
    return _fields(row, "name description total author role") | {"updated": iso(row.updated)}


def summary(run: RunRow) -> Result:
    shown = _fields(run, "id name state error atomic total done author role started_by job")
    return shown | {"created": iso(run.created), "ended": iso(run.ended)}


def without_steps(run: RunRow) -> Result:
    return summary(run) | {"steps": [], "next": None, "actions": []}


def with_steps(db: Reader, call: Call, id: int) -> Result:
    """A run with a page of its steps, or with the one step that the call names, in full."""
    run, args = queries.run(db, id), call.args

    def show(row: StepRow) -> Result:
        shown = _fields(row, "id task subject result error items_done items_total")
        cut = row.result is None and row.size > LARGEST_RESULT
        return {"step": row.number, "state": _state(run, row), "cut": cut} | shown

    whole = without_steps(run) | {"actions": advice.as_json(why.actions(db, run))}
    if "step" in args:
        if row := queries.step(db, id, args["step"]):
            return whole | {"steps": [show(row)]}
        raise NotFound(f"Run {id} has {run.total} step(s).", field="step")
    query = queries.steps_without_large_results(id, LARGEST_RESULT)
    found = page(
        db,
        query,
        steps.c.number,
        {"limit": STEPS_IN_A_PAGE, **args},
        lambda row: show(StepRow(*row)),
    )
    return whole | {"steps": found["items"], "next": found["next"]}


def _state(run: RunRow, step: StepRow) -> str:
    if step.state is not None:
        return str(step.state)
    if run.state != "running":
        return "skipped"
    return "running" if step.number == run.done + 1 else "queued"


def _fields(row: object, names: str) -> Result:
    return {name: getattr(row, name) for name in names.split()}
