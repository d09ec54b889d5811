"""clockwork.*"""

from functools import cache, partial

from tockwork_server import nodes
from tockwork_server.advice import cancel, warning
from tockwork_server.handlers import Call, Result, reads, writes, writes_together
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.times import iso
from tockwork_tasks.clockwork import (
    drops,
    editing,
    history,
    job_types,
    queries,
    run_queries,
    skipping,
    views,
)
from tockwork_tasks.clockwork.backfill import backfill
from tockwork_tasks.clockwork.new_runs import NewRuns, announce
from tockwork_tasks.clockwork.preview import preview
from tockwork_tasks.clockwork.rules import parse_zone
from tockwork_tasks.clockwork.rules.zones import caution
from tockwork_tasks.clockwork.undo import undo
from tockwork_tasks.clockwork.why import explain, why_none_fires
from tockwork_tasks.job import specs as job_specs


@writes_together("clockwork.put", vet=editing.vet, concurrent=False)
def put(tx: Tx, calls: list[Call]) -> list[Result]:
    if len({call.args["name"] for call in calls}) < len(calls):  # one builds on another
        return [result for call in calls for result in _put_distinct(tx, [call])]
    return _put_distinct(tx, calls)


def _put_distinct(tx: Tx, calls: list[Call]) -> list[Result]:
    hub, edits = calls[0].hub, editing.put(tx, calls)
    last = history.last_records(tx, [edit.new for edit in edits])
    recoded = [new.id for old, new in edits if old.id and old.spec != new.spec]
    stale = {row.schedule: row.job for row in run_queries.unstarted_jobs(tx, recoded)}
    of_jobs = job_specs.warnings_of_each(hub, tx, [edit.new.spec for edit in edits])
    of_hub = cache(partial(views.hub_cautions, hub, tx))
    results = []
    for (old, new), warnings in zip(edits, of_jobs, strict=True):
        shown = views.of_schedule(tx, new, last.get(new.id))
        warnings += views.cautions(hub, tx, shown) if shown["finished"] else of_hub()
        warnings += [warning("odd_zone", text) for text in caution(new.zone)]
        if job := stale.get(new.id):
            message = f"Job {job}, of an earlier firing, still waits to start as it was submitted."
            warnings.append(warning("stale_job", message, cancel(job)))
        news = {"changed": new is not old, "created": not old.id, "warnings": warnings}
        results.append(shown | news)
    return results


@reads("clockwork.preview")
def preview_rule(db: Reader, call: Call) -> Result:
    return preview(db, call)


@reads("clockwork.get")
def get(db: Reader, call: Call) -> Result:
    return views.in_full(db, queries.get(db, call.args["name"]))


@reads("clockwork.list")
def list_schedules(db: Reader, call: Call) -> Result:
    found = queries.listing(db, call.args)
    return found | {"items": [views.of_schedule(db, one, last) for one, last in found["items"]]}


@reads("clockwork.history")
def list_runs(db: Reader, call: Call) -> Result:
    schedule = queries.get(db, call.args["name"])
    found = history.listing(db, schedule.id, call.args)
    items = [views.of_run(schedule, each) for each in found["items"]]
    return found | {"items": items} | views.in_brief(db, schedule)


@reads("clockwork.upcoming")
def upcoming(db: Reader, call: Call) -> Result:
    return views.timeline(db, call.args["hours"], call.args["limit"])


@writes("clockwork.fire", work=job_types.WORK)
def fire(tx: Tx, call: Call) -> Result:
    schedule = queries.get(tx, call.args["name"])
    job_types.refuse_a_loop(tx, call, schedule)
    new_runs = NewRuns(call.hub, tx, call.caller.trail)
    run = new_runs.fire(
        schedule, run_queries.backlogs(tx, [schedule.id]).get(schedule.id), tx.now, "manual"
    )
    new_runs.write()
    about = {"name": schedule.name, "warnings": job_specs.warnings(call.hub, tx, schedule.spec)}
    return views.of_run(schedule, history.record(tx, run)) | views.in_brief(tx, schedule) | about


@writes("clockwork.backfill", work=job_types.WORK)
def run_past_times(tx: Tx, call: Call) -> Result:
    schedule = queries.get(tx, call.args["name"])
    job_types.refuse_a_loop(tx, call, schedule)
    return backfill(tx, call, schedule) | views.in_brief(tx, schedule) | {"name": schedule.name}


@writes("clockwork.dismiss")
def dismiss(tx: Tx, call: Call) -> Result:
    schedule = queries.get(tx, call.args["name"])
    if count := drops.dismiss(tx, schedule.id, call.args.get("run")):
        announce(tx, [schedule.name])
    return {"name": schedule.name, "dismissed": count, "changed": count > 0}


@writes("clockwork.skip")
def skip(tx: Tx, call: Call) -> Result:
    old = queries.get(tx, call.args["name"])
    time = skipping.choose(old, call.args.get("time"), tx.now)
    new = editing.skip(call.hub, tx, old, time)
    return views.in_full(tx, new) | {"skipped": new.local(time), "changed": new is not old}


@writes("clockwork.pause")
def pause(tx: Tx, call: Call) -> Result:
    old = queries.get(tx, call.args["name"])
    new = editing.pause(call.hub, tx, old, call.args.get("until"))
    return views.in_full(tx, new) | {"changed": new is not old}


@writes("clockwork.resume")
def resume(tx: Tx, call: Call) -> Result:
    old = queries.get(tx, call.args["name"])
    new = editing.resume(call.hub, tx, old)
    shown = views.in_full(tx, new)
    return shown | {"changed": new is not old, "warnings": views.cautions(call.hub, tx, shown)}


@writes("clockwork.delete")
def delete(tx: Tx, call: Call) -> Result:
    schedule = queries.get(tx, call.args["name"])
    editing.delete(call, tx, schedule)
    return views.in_full(tx, schedule)


@writes("clockwork.undo")
def take_back(tx: Tx, call: Call) -> Result:
    was = queries.find(tx, call.args["name"])
    change, schedule = undo(tx, call)
    shown, removed = views.in_full(tx, schedule), change.before is None
    warnings = [] if removed else views.cautions(call.hub, tx, shown)
    if was and change.action == "skip":
        warnings += skipping.too_late_to_undo(was, schedule, tx.now)
    about = {
        "undone": change.action,
        "undone_from": schedule.local(change.time),
        "removed": removed,
    }
    return shown | about | {"warnings": warnings}


@reads("clockwork.why")
def why(db: Reader, call: Call) -> Result:
    schedule = queries.get(db, call.args["name"])
    found = explain(call.hub, db, schedule)
    return found.as_json() | {"cause": found.code} | views.in_brief(db, schedule)


@reads("clockwork.status")
def status(db: Reader, call: Call) -> Result:
    node, zone = call.hub.node, parse_zone(None)
    return {
        "read_only": node.read_only,
        "firing_node": None if why_none_fires(call.hub, db) else nodes.firing_node(db),
        "run_schedules": node.settings["run_schedules"],
        "node": node.name,
        "zone": zone.key,
        "now": iso(int(db.now), zone),
    }
