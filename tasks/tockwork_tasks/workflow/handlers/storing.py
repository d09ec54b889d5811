"""workflow.put, validate, source and delete."""

import asyncio
import re
import uuid
from dataclasses import dataclass
from typing import Any

from tockwork_server import events
from tockwork_server.advice import Action, warning
from tockwork_server.errors import Conflict, Invalid, Refusal, quoted
from tockwork_server.handlers import Call, Result, answers, reads, writes
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.job import specs as job_specs
from tockwork_tasks.plan import owners
from tockwork_tasks.plan.model import StoredKey
from tockwork_tasks.workflow import history, rights, versions
from tockwork_tasks.workflow.definition import platforms
from tockwork_tasks.workflow.definition.role import needed_role
from tockwork_tasks.workflow.definition.xtriggers import WALL_CLOCK, WORKFLOW_STATE
from tockwork_tasks.workflow.engine import control, queries
from tockwork_tasks.workflow.engine.flow import Flow
from tockwork_tasks.workflow.engine.run import topic
from tockwork_tasks.workflow.events.checks import check_site_events
from tockwork_tasks.workflow.reader.bundle import Bundle
from tockwork_tasks.workflow.reader.check import Checked
from tockwork_tasks.workflow.reader.template_context import render_flow
from tockwork_tasks.workflow.running import site
from tockwork_tasks.workflow.running.xtrigger_child import BUILT_IN
from tockwork_tasks.workflow.shim.checks import missing_commands_in_bin

_NAME = re.compile(r"\w[\w.+@ -]*(/\w[\w.+@ -]*)*")


@dataclass(frozen=True)
class _Draft:
    flow: Flow
    bundle: Bundle
    row: versions.Version
    specs: list[dict[str, Any]]  # a job for each job type that it names
    warnings: list[str]


def _vet(call: Call) -> None:
    args = call.args
    if "name" in args and not _NAME.fullmatch(args["name"]):
        raise Invalid(
            f"{quoted(args['name'])} cannot name a workflow. Use letters, digits, spaces and "
            "_ . + @ -, in parts that / separates and that each begin with a letter, digit or _.",
            field="name",
        )
    if ("source" in args) == ("definition" in args):
        raise Invalid(
            "Give either 'source' (flow.cylc text) or 'definition' (JSON).", field="source"
        )
    if args.get("vars") and "source" not in args:
        raise Invalid("'vars' are for the template in 'source', so leave them out.", field="vars")
    for key in ("source", "files"):
        if args.get(key) not in (None, []):
            call.caller.require("admin", f"A workflow's {key!r}, which can hold code,", field=key)


async def _draft(call: Call) -> _Draft:
    variables = await call.hub.store.read(lambda db: _variables(db, call))
    return await asyncio.to_thread(_build, call, variables, await site.read(call.hub))


def _variables(db: Reader, call: Call) -> dict[str, Any]:
    """Those of the call, over those of the workflow's last put."""
    args = call.args
    keeps = "source" in args and "name" in args and not args.get("clear_vars")
    old = queries.find(db, args["name"]) if keeps else None
    return {**(versions.summary(db, old.latest).vars if old else {}), **args.get("vars", {})}


def _build(call: Call, variables: dict[str, Any], its_site: Checked) -> _Draft:
    hub, args = call.hub, call.args
    name = args.get("name", "workflow")
    bundle = Bundle.from_arguments(args.get("source"), args.get("files", ()))
    rendered = None
    if "source" in args:
        environ = {**hub.job_environment, **args.get("environ", {})}
        rendered = render_flow(bundle, name, variables, environ, its_site).as_json()
    author = Caller(call.caller.name, call.caller.role)
    flow = Flow(uuid.uuid4().hex, author, args.get("definition"), rendered, hub.clock())
    check_site_events(its_site.tree, flow.definition.tree, flow.definition.runtime)
    row = versions.as_row(name, flow, bundle, variables, args.get("definition"), rendered)
    specs = _vet_rights(call, flow) if rendered is None else []
    warnings = [*its_site.warnings, *flow.definition.warnings, *_missing_functions(flow, bundle)]
    warnings += missing_commands_in_bin(bundle)
    warnings += platforms.blockers(its_site.tree, flow.definition)
    return _Draft(flow, bundle, row, specs, [warning("definition", text) for text in warnings])


def _vet_rights(call: Call, flow: Flow) -> list[dict[str, Any]]:
    """Refuse what the caller may not run, and jobs whose arguments are wrong."""
    specs = {}
    for name in flow.tasks:
        job_type = flow.definition.runtime.settings(name).job_type(flow.spell(flow.cycling.initial))
        if job_type:
            specs[job_type.command] = spec = job_type._asdict()
            try:
                job_specs.vet(call.hub, call.caller, spec)
            except Refusal as refusal:
                raise refusal.within(f"definition.tasks.{name}") from None
    types = call.hub.job_types
    need = needed_role(flow.definition, lambda name: types[name].role if name in types else "")
    call.caller.require(need.role, f"{need.because}, which chooses code,", field="definition")
    return list(specs.values())


def _missing_functions(flow: Flow, bundle: Bundle) -> list[str]:
    return [
        each.place.say(f"lib/python has no {each.function}.py, so Python must find it elsewhere.")
        for each in flow.definition.xtriggers.values()
        if each.function not in (WALL_CLOCK, WORKFLOW_STATE, *BUILT_IN)
        and f"lib/python/{each.function}.py" not in bundle.files
    ]


def _warnings(db: Reader, call: Call, draft: _Draft) -> list[str]:
    about_jobs = job_specs.warnings_of_each(call.hub, db, draft.specs[:20])
    return [*draft.warnings, *(text for found in about_jobs for text in found)]


@answers("workflow.validate")
async def validate(call: Call) -> Result:
    _vet(call)
    draft = await _draft(call)
    return {"warnings": await call.hub.store.read(lambda db: _warnings(db, call, draft))}


@writes("workflow.put", vet=_vet, prepare=_draft)
def put(tx: Tx, call: Call) -> Result:
    draft: _Draft = call.prepared
    if (variables := _variables(tx, call)) != draft.row.vars:  # another put came in between
        draft = _build(call, variables, site.in_force(tx))
    flow, name, warnings = draft.flow, call.args["name"], _warnings(tx, call, draft)
    old = queries.find(tx, name)
    if old and versions.summary(tx, old.latest).digest == draft.row.digest:
        return old.as_json() | {"changed": False, "created": False, "warnings": warnings}
    if old:
        what = f"Replacing the workflow {name!r}"
        rights.require_to_store_again(call.hub, tx, call.caller, [old], what)
    versions.add(tx, draft.row, draft.bundle)
    call.hub.service(versions.DefinitionCache).keep(flow)
    if old is None:
        control.add_run(tx, name, 1, flow)
    elif old.state == "new":
        first = {"anchor": flow.anchor, "initial": flow.spell(flow.cycling.initial)}
        queries.change_run(tx, old.id, {"latest": flow.version, "version": flow.version, **first})
    else:
        queries.change_run(tx, old.id, {"latest": flow.version})
    if old and old.is_live:
        words = "Its run keeps the old definition until it is reloaded."
        warnings.append(
            warning("reload_pending", words, Action("Reload", "workflow.reload", {"name": name}))
        )
    versions.drop_unused(tx, name)
    row = queries.get(tx, name)
    events.emit(tx, "workflow.changed", name=name, state=row.state)
    return row.as_json() | {"changed": True, "created": old is None, "warnings": warnings}


@reads("workflow.source")
def source(db: Reader, call: Call) -> Result:
    row = queries.get(db, call.args["name"])
    if not call.caller.may("admin"):
        role = rights.role_of_version(call.hub, db, row.latest)
        call.caller.require(role, "Reading this definition, as putting it,")
    stored, bundle = versions.stored(db, row.latest), versions.bundle(db, row.latest)
    found = {"definition": stored.definition, **bundle.as_arguments(), "vars": stored.vars}
    about = {"name": row.name, "role": stored.role}
    return about | {key: value for key, value in found.items() if value}


@writes("workflow.delete")
def delete(tx: Tx, call: Call) -> Result:
    row = queries.get(tx, call.args["name"])
    every_run = queries.runs_of(tx, row.name)
    what = f"Deleting the workflow {row.name!r}"
    rights.require_to_store_again(call.hub, tx, call.caller, every_run, what)
    if row.state == "running" or any(queries.has_jobs(tx, each) for each in every_run):
        kill = {"name": row.name, "mode": "kill"}
        raise Conflict(
            f"{row.name!r} is running, or has jobs. First stop it, and kill those.",
            code="running",
            actions=[Action("Stop it, and kill its jobs", "workflow.stop", kill)],
        )
    for each in every_run:
        history.delete_run(call.hub, tx, each)
    owners.release(tx, [StoredKey("workflow", row.name)])
    events.emit(tx, "workflow.changed", name=row.name, state="deleted")
    tx.signal(topic(row.name))
    return row.as_json()
