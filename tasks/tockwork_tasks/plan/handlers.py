"""plan.*"""

import json

from tockwork_server import events
from tockwork_server.errors import Invalid
from tockwork_server.handlers import Call, Result, Work, answers, reads, writes
from tockwork_server.jobs.model import Cause, Outcome
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.plan import owners, queries, runs, views, why
from tockwork_tasks.plan.dry_run import Findings, dry_run_of
from tockwork_tasks.plan.inspection import Inspection
from tockwork_tasks.plan.model import StoredKey, full_form, refuse
from tockwork_tasks.plan.rows import StoredPlan
from tockwork_tasks.stored_work import guarding_role, require_to_replace


def _require_one_plan(call: Call) -> None:
    if ("plan" in call.args) == ("name" in call.args):
        raise Invalid("Give either plan, or the name of a stored plan.", field="plan")


def _vet_plan(call: Call) -> None:
    refuse(Inspection(call.hub, call.caller, full_form(call.args["plan"]), None).faults)


def _vet_run(call: Call) -> None:
    _require_one_plan(call)
    if "plan" in call.args:
        _vet_plan(call)


def _guarding_role(call: Call, stored: StoredPlan) -> str:
    return guarding_role(call.hub, stored.role, "plan.run", {"plan": stored.document})


async def _try_out(call: Call) -> tuple[runs.Launch, Findings]:
    hub, vars = call.hub, call.args.get("vars", {})
    if "plan" in call.args:
        launch = runs.Launch(None, full_form(call.args["plan"]), call.caller)
    else:
        stored = await hub.store.read(lambda db: queries.stored(db, call.args["name"]))
        if vars:
            what = f"Giving variables to the plan {stored.name!r}"
            call.caller.require(_guarding_role(call, stored), what, field="vars")
        rights = runs.rights_for(stored, call.caller, vars)
        launch = runs.Launch(stored.name, stored.document, rights)
    return launch, await dry_run_of(hub, launch.rights, launch.document, vars)


@answers("plan.check")
async def check(call: Call) -> Result:
    _require_one_plan(call)
    _, findings = await _try_out(call)
    return findings.as_json()


async def _prepare_run(call: Call) -> runs.Launch:
    launch, findings = await _try_out(call)
    refuse(findings.faults)
    launch.document = launch.document | {"vars": findings.plan.vars}
    return launch


async def _show_after(call: Call, id: int, timeout: float | None) -> Result:
    if timeout != 0:
        await runs.ended(call.hub, id, timeout)
    return await call.hub.store.read(lambda db: views.with_steps(db, call, id))


async def _show(call: Call, run: Result) -> Result:
    return await _show_after(call, run["id"], call.args.get("wait", 0))


async def _follow(hub: Parts, started: Result) -> Outcome:
    run = await runs.ended(hub, started["id"], None)
    return Outcome(Cause(run.state), views.summary(run), run.error)


def _end(hub: Parts, tx: Tx, started: Result) -> None:
    runs.cancel(hub, tx, started["id"], "the end of its job")


_WORK = Work(_follow, _end, why.progress)


@writes("plan.run", vet=_vet_run, prepare=_prepare_run, finish=_show, work=_WORK)
def run(tx: Tx, call: Call) -> Result:
    id = runs.start(call.hub, tx, call.prepared, call.caller, call.job)
    return views.without_steps(queries.run(tx, id))


def _guard_resume(db: Reader, call: Call) -> None:
    runs.require_to_resume(call.hub, db, queries.run(db, call.args["id"]), call.caller)


@writes("plan.resume", guard=_guard_resume, finish=_show, work=_WORK)
def resume(tx: Tx, call: Call) -> Result:
    runs.resume(call.hub, tx, queries.run(tx, call.args["id"]), call.caller)
    return views.without_steps(queries.run(tx, call.args["id"]))


@writes("plan.cancel", finish=_show)
def cancel(tx: Tx, call: Call) -> Result:
    runs.cancel(call.hub, tx, call.args["id"], call.caller.name)
    return views.without_steps(queries.run(tx, call.args["id"]))


@reads("plan.get")
def get(db: Reader, call: Call) -> Result:
    return views.with_steps(db, call, call.args["id"])


@answers("plan.wait")
async def wait(call: Call) -> Result:
    return await _show_after(call, call.args["id"], call.args.get("timeout"))


@reads("plan.history")
def history(db: Reader, call: Call) -> Result:
    return queries.history(db, call.args, views.summary)


@writes("plan.put", vet=_vet_plan)
def put(tx: Tx, call: Call) -> Result:
    name, document = call.args["name"], full_form(call.args["plan"])
    before = queries.find_stored(tx, name)
    changed = before is None or _canonical(before.document) != _canonical(document)
    if before and changed:
        require_to_replace(call.caller, _guarding_role(call, before), f"Changing the plan {name!r}")
    if changed:
        about = name, document.get("description"), len(document["steps"])
        queries.store(tx, StoredPlan(*about, call.caller.name, call.caller.role, tx.now, document))
        events.emit(tx, "plan.changed", name=name)
    shown = views.stored_plan(queries.stored(tx, name))
    return shown | {"changed": changed, "created": before is None}


def _canonical(document: object) -> str:
    return json.dumps(document, sort_keys=True)  # Python holds true and 1 to be equal


@reads("plan.list")
def list_plans(db: Reader, call: Call) -> Result:
    return queries.listing(db, call.args, views.stored_plan)


@reads("plan.source")
def source(db: Reader, call: Call) -> Result:
    stored = queries.stored(db, call.args["name"])
    call.caller.require(_guarding_role(call, stored), "Reading this plan, as storing it,")
    return {"name": stored.name, "plan": stored.document, "role": stored.role}


@writes("plan.delete")
def delete(tx: Tx, call: Call) -> Result:
    stored = queries.stored(tx, call.args["name"])
    what = f"Deleting the plan {stored.name!r}"
    require_to_replace(call.caller, _guarding_role(call, stored), what)
    queries.unstore(tx, stored.name)
    owners.release(tx, [StoredKey("plan", stored.name)])
    events.emit(tx, "plan.changed", name=stored.name)
    return views.stored_plan(stored)
