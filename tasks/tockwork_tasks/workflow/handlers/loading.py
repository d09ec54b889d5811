"""Which definition a call needs. It is built before the transaction, which it would hold up."""

from typing import NamedTuple

from tockwork_server.handlers import Call
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.workflow import versions
from tockwork_tasks.workflow.definition.bounds import AS_DEFINED
from tockwork_tasks.workflow.engine import queries
from tockwork_tasks.workflow.engine.flow import Flow
from tockwork_tasks.workflow.engine.rows import ENDED, RunRow
from tockwork_tasks.workflow.engine.run import Run
from tockwork_tasks.workflow.handlers import points
from tockwork_tasks.workflow.hosts import placing
from tockwork_tasks.workflow.running import edits
from tockwork_tasks.workflow.running.site import SiteFile
from tockwork_tasks.workflow.versions import DefinitionCache, key_of


class Prepared(NamedTuple):
    now: float
    placement: placing.Placement
    edit: edits.FolderEdit | None


async def load_definition(call: Call) -> Flow | None:
    """Build the run's definition before the transaction needs it."""
    name, number = call.args["name"], call.args.get("run")

    def look(db: Reader) -> RunRow | None:
        return queries.find(db, name) and queries.get(db, name, number)

    await call.hub.service(SiteFile).look()
    row = await call.hub.store.read(look)
    return await call.hub.service(DefinitionCache).load(key_of(row)) if row else None


async def prepare_play(call: Call) -> Prepared:
    hub, name, fresh = call.hub, call.args["name"], bool(call.args.get("fresh"))
    now, row = await _load_both(call)
    if row and row.is_live and not fresh:
        return Prepared(now, placing.Placement(), None)
    placement = await placing.find(hub, name, fresh=fresh)
    edit = await edits.find(hub, row) if row and row.state in ENDED and not fresh else None
    return Prepared(now, placement, edit)


async def prepare_reload(call: Call) -> Prepared:
    now, row = await _load_both(call, is_reload=True)
    return Prepared(now, placing.Placement(), await edits.find(call.hub, row) if row else None)


def latest_key(db: Reader, call: Call, row: RunRow, now: float) -> versions.DefinitionKey:
    """A run keeps what `now` meant when it began."""
    is_anew = row.state == "new" or call.args.get("fresh")
    bounds = points.bounds_of(db, row, call.args, None if is_anew else key_of(row).bounds)
    if bounds == AS_DEFINED and not versions.summary(db, row.latest).floating:
        return versions.DefinitionKey(row.latest, None, bounds)
    return versions.DefinitionKey(
        row.latest, now if is_anew or row.anchor is None else row.anchor, bounds
    )


def latest_flow(tx: Tx, call: Call, row: RunRow, now: float) -> Flow:
    return call.hub.service(DefinitionCache).get(tx, latest_key(tx, call, row, now))


def edited_or_latest(run: Run, call: Call) -> Flow:
    """The run folder's edit if there is one, or else what was put last."""
    if call.prepared.edit:
        edits.store(call.hub, run.tx, run.row, call.prepared.edit)
    return latest_flow(run.tx, call, run.row, call.prepared.now)


async def _load_both(call: Call, *, is_reload: bool = False) -> tuple[float, RunRow | None]:
    """The definition in force, and the latest if the call may need it. Gives `now` and the run."""
    hub, now = call.hub, call.hub.clock()

    def look(db: Reader) -> tuple[RunRow | None, list[versions.DefinitionKey]]:
        if (row := queries.find(db, call.args["name"])) is None:
            return None, []
        latest = latest_key(db, call, row, now)
        if call.args.get("fresh"):
            return row, [latest]
        stays = row.is_live and not is_reload and latest.version != row.version
        return row, [key_of(row)] if stays else [latest, key_of(row)]

    await hub.service(SiteFile).look()
    row, keys = await hub.store.read(look)
    for key in keys:
        await hub.service(DefinitionCache).load(key)
    return now, row
