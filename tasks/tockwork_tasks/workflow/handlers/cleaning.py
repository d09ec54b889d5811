"""workflow.clean"""

import asyncio
from pathlib import Path
from typing import NamedTuple

from tockwork_server.advice import warning
from tockwork_server.errors import Conflict, first_few, in_field
from tockwork_server.handlers import Call, Result, writes
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.workflow import rights
from tockwork_tasks.workflow.cycling.expression import compact
from tockwork_tasks.workflow.engine import journal, queries
from tockwork_tasks.workflow.engine.run import RunView
from tockwork_tasks.workflow.handlers.loading import load_definition
from tockwork_tasks.workflow.handlers.playing import require_live
from tockwork_tasks.workflow.running import cycle_folders, folders


class _Found(NamedTuple):
    run: int
    folder: Path
    before: int
    cycles: list[cycle_folders.Cycle]


def _view(db: Reader, call: Call) -> RunView:
    return RunView(call.hub, db, queries.get(db, call.args["name"]))


def _first_kept(run: RunView, text: str) -> int:
    """An offset back in time counts from the oldest active cycle, or else from the last one."""
    if run.row.state == "new":
        require_live(run.row, "clean")
    with in_field("before"):
        if not (text := compact(text)).startswith("-P"):
            return run.flow.cycling.resolve_given(text)
        base = run.flow.definition.start if run.row.base is None else run.row.base
        return run.flow.cycling.offset(text).apply(base)


def _require_finished(run: RunView, before: int) -> None:
    oldest = queries.oldest_active_point(run.db, run.row.id)
    if oldest is not None and oldest < before:
        raise Conflict(
            f"The cycle {run.flow.spell(oldest)} is not finished, so only earlier ones can be "
            "cleaned.",
            field="before",
        )


async def _find(call: Call) -> _Found:
    def look(db: Reader) -> tuple[RunView, int]:
        run = _view(db, call)
        _require_finished(run, before := _first_kept(run, call.args["before"]))
        return run, before

    await load_definition(call)
    run, before = await call.hub.store.read(look)
    if not Path(folders.marker_of(run.folder)).exists():
        raise Conflict(f"This node does not see the run folder. Call the node {run.row.node!r}.")
    cycles = await asyncio.to_thread(cycle_folders.before, run.folder, run.flow.cycling, before)
    return _Found(run.row.id, run.folder, before, cycles)


async def _delete(call: Call, result: Result) -> Result:
    if not result["changed"]:
        return result
    found: _Found = call.prepared
    names = [name for cycle in found.cycles for name in cycle.folders]
    left = await asyncio.to_thread(cycle_folders.delete, found.folder, names)
    words = f"Could not be deleted: {first_few(left)}."
    return result | {"warnings": [warning("not_deleted", words)] if left else []}


@writes("workflow.clean", prepare=_find, finish=_delete)
def clean(tx: Tx, call: Call) -> Result:
    run, found = _view(tx, call), call.prepared
    if run.row.id != found.run:
        raise Conflict("A new run has begun in the meantime. Try again.")
    _require_finished(run, found.before)
    if not call.args["dry_run"]:
        what = f"Deleting results of the workflow {run.row.name!r}"
        rights.require_to_store_again(call.hub, tx, call.caller, [run.row], what)
    before, deletes = run.flow.spell(found.before), bool(found.cycles) and not call.args["dry_run"]
    if deletes:
        words = f"{call.caller.name} deleted the folders of the cycles before {before}."
        journal.note(tx, run.row.id, "cleaned", words)
    cycles = [cycle._asdict() for cycle in found.cycles]
    return {"before": before, "cycles": cycles, "changed": deletes, "warnings": []}
