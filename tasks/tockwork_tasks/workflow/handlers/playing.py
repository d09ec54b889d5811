"""workflow.play, pause, stop, reload and wait."""

from typing import Any

from tockwork_server.errors import Conflict, Invalid
from tockwork_server.handlers import Call, Result, Work, answers, writes
from tockwork_server.jobs.model import Outcome
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.workflow import history, versions
from tockwork_tasks.workflow.engine import advance, control, journal, queries, why
from tockwork_tasks.workflow.engine.flow import Flow
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.engine.run import topic
from tockwork_tasks.workflow.engine.selection import one, read_point
from tockwork_tasks.workflow.events import timeouts
from tockwork_tasks.workflow.hosts import placing
from tockwork_tasks.workflow.running.site import SiteFile
from tockwork_tasks.workflow.versions import Library, key_of


async def load_definition(call: Call) -> Flow | None:
    """Build the run's definition before the transaction needs it."""
    name, number = call.args["name"], call.args.get("run")

    def look(db: Reader) -> RunRow | None:
        return queries.find(db, name) and queries.get(db, name, number)

    await call.hub.service(SiteFile).look()
    row = await call.hub.store.read(look)
    return await call.hub.service(Library).load(key_of(row)) if row else None


def require_live(row: RunRow, verb: str) -> None:
    if not row.is_live:
        how = "has not been played" if row.state == "new" else f"has {row.state}"
        raise Conflict(
            f"{row.name!r} {how}, so there is nothing to {verb}. "
            'workflow.play starts it, with "paused": true if nothing else should run.'
        )


def _latest_key(db: Reader, call: Call, row: RunRow, now: float) -> versions.Key:
    """A run keeps what `now` meant when it began."""
    if not versions.summary(db, row.latest).floating:
        return row.latest, None
    is_anew = row.state == "new" or call.args.get("fresh")
    return row.latest, now if is_anew or row.anchor is None else row.anchor


async def _load_both(call: Call) -> float:
    """The definition in force, and the latest. Gives the time that `now` stands for."""
    hub, now = call.hub, call.hub.clock()

    def look(db: Reader) -> list[versions.Key]:
        if (row := queries.find(db, call.args["name"])) is None:
            return []
        latest = _latest_key(db, call, row, now)
        return [latest] if call.args.get("fresh") else [latest, key_of(row)]

    await hub.service(SiteFile).look()
    for key in await hub.store.read(look):
        await hub.service(Library).load(key)
    return now


async def _prepare_play(call: Call) -> tuple[float, placing.Placement]:
    now = await _load_both(call)
    return now, await placing.find(call.hub, call.args["name"], fresh=call.args["fresh"])


def _latest(tx: Tx, call: Call, row: RunRow, now: float) -> Flow:
    return call.hub.service(Library).get(tx, _latest_key(tx, call, row, now))


def _played(db: Reader, played: Result) -> RunRow | None:
    rows = queries.runs_of(db, played["name"])
    return next((row for row in rows if row.uuid == played["uuid"]), None)


async def _follow(hub: Parts, played: Result) -> Outcome:
    row = await hub.store.wait(
        topic(played["name"]), lambda db: _played(db, played), lambda row: not (row and row.is_live)
    )
    if row is None:
        return Outcome("failed", error="The workflow was deleted.", hopeless=True)
    if row.state == "completed":
        return Outcome("succeeded", row.as_json())
    return Outcome("failed", row.as_json(), error=f"The workflow has {row.state}. {row.reason}")


def _cancel(hub: Parts, tx: Tx, played: Result) -> None:
    if (row := _played(tx, played)) and row.is_live:
        with advance.changing(hub, tx, row) as run:
            control.stop(run, "kill", "the end of the job that played it")


@writes("workflow.play", prepare=_prepare_play, work=Work(_follow, _cancel))
def play(tx: Tx, call: Call) -> Result:
    hub, args, (now, place) = call.hub, call.args, call.prepared
    row = queries.get(tx, args["name"])
    if args["fresh"] and row.state != "new":
        flow = _latest(tx, call, row, now)
        row = control.replace_run(hub, tx, row, flow)
    if args.get("mode", row.mode) != row.mode and row.state != "new":
        raise Invalid(f'This run is in {row.mode} mode. Add "fresh": true.', field="mode")
    was, version = row.state, row.version
    with advance.changing(hub, tx, row) as run:
        row.mode = args.get("mode", row.mode)
        takes_up = hub.transient and hub.store.database.is_sqlite
        if takes_up and row.is_live and row.node_id != hub.node.id:
            control.restart(run)
        if not row.is_live:
            placing.settle(run, place)
            control.play(run, _latest(tx, call, row, now), paused=args["paused"])
        elif args["paused"]:
            control.pause(run, call.caller.name)
        else:
            control.resume(run)
        if call.job:  # nobody is at hand to trigger anything
            timeouts.cancel(row, timeouts.RESTART)
        if takes_up and was != "new":
            control.adopt(run)
    warnings = why.unstarted(run) if was != "new" and version != row.version else []
    if was == "completed" and (row.state == "completed" or row.is_in_grace):
        warnings.append('Nothing was left to run. To run it again, add "fresh": true.')
    return _after(tx, row, changed=run.changed, warnings=warnings)


@writes("workflow.pause", prepare=load_definition)
def pause(tx: Tx, call: Call) -> Result:
    row = queries.get(tx, call.args["name"])
    require_live(row, "pause")
    with advance.changing(call.hub, tx, row) as run:
        control.pause(run, call.caller.name)
    return _after(tx, row, changed=run.changed)


@writes("workflow.stop", prepare=load_definition)
def stop(tx: Tx, call: Call) -> Result:
    args, by = call.args, call.caller.name
    row = queries.get(tx, args["name"])
    if "after" in args:
        require_live(row, "stop")
    with advance.changing(call.hub, tx, row) as run:
        if "/" in args.get("after", ""):
            control.stop_after_task(run, *one(run, args["after"], "after"), by)
        elif "after" in args:
            control.stop_after(run, read_point(run.flow, args["after"], "after"), by)
        elif row.is_live:
            control.stop(run, args["mode"], by)
    if args["mode"] == "kill":
        for each in queries.runs_of(tx, row.name):
            if not each.is_live and queries.has_jobs(tx, each):  # such as those that `now` left
                with advance.changing(call.hub, tx, each) as ended:
                    control.kill_jobs(ended, by)
    return _after(tx, row, changed=run.changed or args["mode"] == "kill")


@writes("workflow.reload", prepare=_load_both)
def reload(tx: Tx, call: Call) -> Result:
    row = queries.get(tx, call.args["name"])
    if row.latest == row.version:
        return row.as_json() | {"changed": False}
    with advance.changing(call.hub, tx, row) as run:
        control.use(run, _latest(tx, call, row, call.prepared))
        journal.record(run, "reload", f"{call.caller.name} put the latest definition in force.")
    return _after(tx, row, changed=True, warnings=why.unstarted(run))


@answers("workflow.wait")
async def wait(call: Call) -> Result:
    name, store = call.args["name"], call.hub.store
    row = await store.wait(
        topic(name),
        lambda db: queries.get(db, name),
        lambda row: row.state != "running",
        call.args.get("timeout"),
    )
    return await store.read(lambda db: history.described(db, row))


def _after(tx: Tx, row: RunRow, **more: Any) -> Result:
    """Cancelling a job may have moved the run on, so it is read again."""
    return queries.get(tx, row.name).as_json() | more
