"""workflow.play, pause, stop, reload and wait."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tockwork_server.advice import Action, warning
from tockwork_server.errors import Conflict, Invalid
from tockwork_server.handlers import Call, Result, Work, answers, writes
from tockwork_server.jobs.model import Cause, Outcome
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.trail import refuse_a_loop
from tockwork_tasks.job.submitting import time_of
from tockwork_tasks.workflow import history
from tockwork_tasks.workflow.engine import advance, control, journal, locks, queries, why
from tockwork_tasks.workflow.engine.rows import ENDED, RunRow
from tockwork_tasks.workflow.engine.run import Run, topic
from tockwork_tasks.workflow.engine.selection import one, read_point
from tockwork_tasks.workflow.engine.tries import ORIGIN
from tockwork_tasks.workflow.events import timeouts
from tockwork_tasks.workflow.handlers import points
from tockwork_tasks.workflow.handlers.loading import (
    edited_or_latest,
    latest_flow,
    latest_key,
    load_definition,
    prepare_play,
    prepare_reload,
)
from tockwork_tasks.workflow.hosts import placing
from tockwork_tasks.workflow.reader.bundle import FLOW_FILE
from tockwork_tasks.workflow.running import cylc_run, folders
from tockwork_tasks.workflow.versions import DefinitionCache


def require_live(row: RunRow, verb: str) -> None:
    if not row.is_live:
        how = "has not been played" if row.state == "new" else f"has {row.state}"
        raise Conflict(
            f"{row.name!r} {how}, so there is nothing to {verb}. "
            "Play it first: paused, if nothing else should run.",
            code="not_playing",
            actions=[Action("Play paused", "workflow.play", {"name": row.name, "paused": True})],
        )


def _change_final(run: Run, call: Call) -> list[str]:
    """Of a run under way."""
    key = latest_key(run.tx, call, run.row, call.prepared.now)
    if key.bounds == run.flow.bounds:
        return []
    run.tx.exclude_others()
    if key.version != run.row.version:
        reload = Action("Reload", "workflow.reload", {"name": run.row.name})
        words = "A newer definition waits. Reload it before you change the final point."
        raise Conflict(words, code="reload_pending", actions=[reload])
    journal.record(run, "final point", f"{call.caller.name} changed the final point.")
    return control.use(run, call.hub.service(DefinitionCache).get(run.tx, key)).warnings(
        run.row.name
    )


async def _fill_folder(call: Call, result: Result) -> Result:
    """A node that does not see a shared folder leaves it to the run's own."""
    hub, folder = call.hub, call.hub.home.root / result["folder"]
    row = await hub.store.read(lambda db: _played(db, result))
    if row is None or row.state == "new":
        return result
    if hub.node.replaces(row.node) or Path(folders.marker_of(folder)).exists():
        with suppress(OSError):  # the run's next job says what is wrong
            await folders.fill(hub, row.id, folder, row.version)
    if (folder / FLOW_FILE).exists():
        await cylc_run.link(hub, row.name)
    return result


def _cylc_run_taken(hub: Parts, name: str) -> list[str]:
    words = (
        f"~/cylc-run/{name} holds a run of Cylc, so scripts that look there do not find this one. "
        "Move it, or give the workflow another name."
    )
    is_taken = cylc_run.is_someone_elses(cylc_run.place_of(hub, name))
    return [warning("cylc_run_taken", words)] if is_taken else []


@contextmanager
def live_for_a_trigger(tx: Tx, call: Call) -> Iterator[list[str]]:
    """Play a run that has ended, and give warnings. Unless it had completed, it is left paused."""
    row = queries.get(tx, call.args["name"])
    if (was := row.state) not in ENDED:
        yield []
        return
    with advance.changing(call.hub, tx, row) as run:
        placing.settle(run, call.prepared.placement)
        warnings = control.play(run, edited_or_latest(run, call), paused=True).warnings(row.name)
        timeouts.cancel(row, timeouts.RESTART)
    if was != "completed":
        words = f"The run had {was}. It is now paused, so it starts only what you trigger."
        go_on = Action("Resume", "workflow.play", {"name": row.name})
        warnings.append(warning("paused", words, go_on))
    yield warnings
    if was == "completed":
        with advance.changing(call.hub, tx, queries.get(tx, row.name)) as run:
            control.resume(run)


def _run_to_play(tx: Tx, call: Call, now: float) -> RunRow:
    """The current run or a fresh one. One that is yet to begin takes the call's trail."""
    row = locks.named(tx, call.args["name"])
    if call.args["fresh"] or not row.is_live:
        tx.exclude_others()
    if row.state != "new" and not call.args["fresh"]:
        return row
    refuse_a_loop(call.caller.trail, ORIGIN, row.name)
    if row.state != "new":
        row = control.replace_run(call.hub, tx, row, latest_flow(tx, call, row, now))
    row.trail = list(call.caller.trail) or None
    queries.change_run(tx, row.id, {"trail": row.trail})
    return row


def _played(db: Reader, played: Result) -> RunRow | None:
    return queries.with_uuid(db, played["name"], played["uuid"])


async def _follow(hub: Parts, played: Result) -> Outcome:
    row = await hub.store.wait(
        topic(played["name"]), lambda db: _played(db, played), lambda row: not (row and row.is_live)
    )
    if row is None:
        return Outcome(Cause.FAILED, error="The workflow was deleted.", hopeless=True)
    if row.state == "completed":
        return Outcome(Cause.SUCCEEDED, row.as_json())
    return Outcome(Cause.FAILED, row.as_json(), error=f"The workflow has {row.state}. {row.reason}")


def _cancel(hub: Parts, tx: Tx, played: Result) -> None:
    if (row := _played(tx, played)) and row.is_live:
        with advance.changing(hub, tx, row) as run:
            control.stop(run, "kill", "the end of the job that played it")


@writes(
    "workflow.play",
    vet=points.vet,
    prepare=prepare_play,
    finish=_fill_folder,
    work=Work(_follow, _cancel),
    concurrent=True,
)
def play(tx: Tx, call: Call) -> Result:
    hub, args, (now, placement, _) = call.hub, call.args, call.prepared
    row = _run_to_play(tx, call, now)
    if args.get("mode", row.mode) != row.mode and row.state != "new":
        raise Invalid(
            f"This run is in {row.mode} mode. Only a fresh one can have another.",
            field="mode",
            code="other_mode",
            actions=points.in_a_fresh_run(tx, row, args),
        )
    was, warnings = row.state, []
    with advance.changing(hub, tx, row) as run:
        row.mode = args.get("mode", row.mode)
        if row.is_live and hub.node.leaves_alone(row.node, row.node_id):
            control.restart(run)
        if row.is_live:
            warnings += _change_final(run, call)
        if not row.is_live:
            placing.settle(run, placement)
            added = control.play(run, edited_or_latest(run, call), paused=args["paused"])
            warnings += added.warnings(row.name)
        elif args["paused"]:
            warnings += _pause(run, call)
        else:
            control.resume(run)
        if "abort_on_failure" in args:
            row.abort_on_failure = args["abort_on_failure"]
        if "stop_after" in args:
            points.set_stop_point(run, args["stop_after"], call.caller.name)
        if call.job:  # nobody is at hand to trigger anything
            timeouts.cancel(row, timeouts.RESTART)
        if was != "new" and hub.node.owns(row.node, row.node_id):
            control.adopt(run)
    warnings += _cylc_run_taken(hub, row.name) if was == "new" else []
    if was == "completed" and (row.state == "completed" or row.is_in_grace):
        advice, actions = why.ways_to_run_more(run)
        warnings.append(warning("completed", f"Nothing was left to run. {advice}", *actions))
    return _after(tx, row, changed=run.changed, warnings=warnings)


@writes("workflow.pause", prepare=load_definition, concurrent=True)
def pause(tx: Tx, call: Call) -> Result:
    row = locks.named(tx, call.args["name"])
    require_live(row, "pause")
    with advance.changing(call.hub, tx, row) as run:
        warnings = _pause(run, call)
    return _after(tx, row, changed=run.changed, warnings=warnings)


def _pause(run: Run, call: Call) -> list[str]:
    was_stopping = run.row.stopping
    control.pause(run, call.caller.name)
    again = Action("Stop", "workflow.stop", {"name": run.row.name})
    words = "It was being stopped. The pause cancels that stop."
    return [warning("stop_cancelled", words, again)] if was_stopping else []


@writes("workflow.stop", prepare=load_definition)
def stop(tx: Tx, call: Call) -> Result:
    args, by = call.args, call.caller.name
    row = queries.get(tx, args["name"])
    if "at" in args and args["mode"] != "clean":
        raise Invalid(
            "A stop at a time is always clean. Leave out the mode, or the time.", field="mode"
        )
    if is_for_later := "after" in args or "at" in args:
        require_live(row, "stop")
    with advance.changing(call.hub, tx, row) as run:
        if "at" in args:
            control.stop_at(run, time_of(args["at"], tx.now), by)
        if "/" in args.get("after", ""):
            control.stop_after_task(run, *one(run, args["after"], "after"), by)
        elif "after" in args:
            control.stop_after(run, read_point(run.flow, args["after"], "after"), by)
        elif row.is_live and not is_for_later:
            control.stop(run, args["mode"], by)
    if args["mode"] == "kill":
        for each in queries.runs_of(tx, row.name):
            if not each.is_live and queries.has_jobs(tx, each):  # such as those that `now` left
                with advance.changing(call.hub, tx, each) as ended:
                    control.kill_jobs(ended, by)
    return _after(tx, row, changed=run.changed or args["mode"] == "kill")


@writes("workflow.reload", prepare=prepare_reload, finish=_fill_folder)
def reload(tx: Tx, call: Call) -> Result:
    row = queries.get(tx, call.args["name"])
    if row.latest == row.version and not call.prepared.edit:
        return _take_site_defaults(tx, call, row)
    with advance.changing(call.hub, tx, row) as run:
        added = control.use(run, edited_or_latest(run, call))
        what = "the edit in the run folder" if call.prepared.edit else "the latest definition"
        journal.record(run, "reload", f"{call.caller.name} put {what} in force.")
    return _after(tx, row, changed=True, warnings=added.warnings(row.name))


def _take_site_defaults(tx: Tx, call: Call, row: RunRow) -> Result:
    """All that a reload does where the definition is the same."""
    before = row.task_events, row.timers
    if row.is_live:
        with advance.changing(call.hub, tx, row) as run:
            timeouts.configure(run)
    return _after(tx, row, changed=(row.task_events, row.timers) != before)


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
