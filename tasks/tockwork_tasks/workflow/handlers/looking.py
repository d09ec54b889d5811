"""The tasks that only look at workflows."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from tockwork_server.handlers import Call, Result, answers, reads
from tockwork_server.store.transaction import Reader
from tockwork_tasks.workflow import event_list, history, rights, task_list
from tockwork_tasks.workflow.definition.config import resolved
from tockwork_tasks.workflow.definition.drawing import draw
from tockwork_tasks.workflow.definition.names import split_id
from tockwork_tasks.workflow.engine import details, effective, pruned, queries, selection, why
from tockwork_tasks.workflow.engine.run import RunView
from tockwork_tasks.workflow.handlers.loading import load_definition
from tockwork_tasks.workflow.reader.tree import spelled
from tockwork_tasks.workflow.versions import DefinitionCache, key_of

MOST_CYCLES_AHEAD = "P10"  # in a window, whatever the runahead limit

T = TypeVar("T")


async def _view(call: Call, look: Callable[[RunView], T]) -> T:
    await load_definition(call)
    name, number = call.args["name"], call.args.get("run")
    return await call.hub.store.read(
        lambda db: look(RunView(call.hub, db, queries.get(db, name, number)))
    )


@reads("workflow.get")
def get(db: Reader, call: Call) -> Result:
    return history.described(db, queries.get(db, call.args["name"], call.args.get("run")))


@reads("workflow.list")
def list_workflows(db: Reader, call: Call) -> Result:
    return history.list_workflows(db, call.args)


@reads("workflow.history")
def list_runs(db: Reader, call: Call) -> Result:
    return history.list_runs(db, queries.get(db, call.args["name"]).name, call.args)


@answers("workflow.events")
async def list_events(call: Call) -> Result:
    args = dict(call.args)
    if "id" in args:
        args["id"] = await _view(call, lambda run: _as_recorded(run, args["id"]))
    return await call.hub.store.read(
        lambda db: event_list.page_of(db, queries.get(db, args["name"], args.get("run")).id, args)
    )


def _as_recorded(run: RunView, id: str) -> str:
    """A reload may since have taken the instance out of the graph."""
    cycle, _, name = split_id(id)
    is_plain = name and not selection.is_glob(id)
    task = run.task(selection.read_point(run.flow, cycle, "id"), name) if is_plain else None
    point, name = (task.point, task.name) if task else selection.one(run, id)
    return run.flow.id_of(point, name)


@answers("workflow.tasks")
async def list_tasks(call: Call) -> Result:
    args = call.args
    is_filtered = not args.keys().isdisjoint(("point", "since", "task"))

    def look(run: RunView) -> Result:
        chosen = task_list.read_filter(run.flow, args) if is_filtered else task_list.Filter()
        found = task_list.page(run.db, run.row.id, chosen, args)
        return {"items": task_list.with_run_times(run.db, found.tasks), "next": found.next}

    if is_filtered:  # only a filter needs the definition
        await load_definition(call)
    return await call.hub.store.read(
        lambda db: look(RunView(call.hub, db, queries.get(db, args["name"], args.get("run"))))
    )


@answers("workflow.state")
async def state(call: Call) -> Result:
    hub, args = call.hub, call.args
    row = await hub.store.read(
        lambda db: queries.find_by_cylc_id(db, args["name"]) or queries.get(db, args["name"])
    )
    flow = await hub.service(DefinitionCache).load(key_of(row))
    chosen = task_list.read_filter(flow, args)
    point = chosen.point

    def look(db: Reader) -> Result:
        tasks, following = task_list.page(db, row.id, chosen, args)
        if not tasks and point is not None and "task" in args:
            gone = pruned.find(db, row.id, point, args["task"], flow.spell(point))
            tasks = [gone] if gone else []
        return {"items": [details.state_of(flow, task) for task in tasks], "next": following}

    is_early = point is not None and point < flow.definition.start
    return await hub.store.read(look) | {"before_start": is_early}


@answers("workflow.show")
async def show(call: Call) -> Result:
    def look(run: RunView) -> Result:
        keys = selection.select(run, call.args.get("ids", ()), past=True)
        meta = run.flow.definition.tree.section("meta").settings
        return {
            "meta": {key: each.text for key, each in meta.items()},
            "items": details.of_instances(run, keys),
        }

    return await _view(call, look)


@answers("workflow.config")
async def config(call: Call) -> Result:
    flow = await _view(call, lambda run: run.flow)
    call.caller.require(flow.author.role, "Reading this definition, as storing it,")
    return {"value": await asyncio.to_thread(resolved, flow.definition, call.args.get("item", ""))}


@answers("workflow.why")
async def explain(call: Call) -> Result:
    def look(run: RunView) -> Result:
        if "id" not in call.args:
            return why.of_workflow(run).as_json()
        return why.of_task(run, *selection.one(run, call.args["id"])).as_json()

    return await _view(call, look)


@answers("workflow.runtime")
async def runtime(call: Call) -> Result:
    def look(run: RunView) -> Result:
        point, name = selection.one(run, call.args["id"])
        settings = effective.settings_of(run, point, name)
        return {
            "settings": {
                spelled(path): {
                    "value": each.text,
                    "source": each.source,
                    "visible_to": rights.role_of_setting(run, settings, path, each.text),
                }
                for path, each in settings.everything().items()
            },
            "families": list(run.flow.definition.runtime.lineage(name)[1:]),
        }

    return await _view(call, look)


@answers("workflow.graph")
async def graph(call: Call) -> Result:
    definition, span = await _view(call, lambda run: (run.flow.definition, _range(run, call)))

    def drawn() -> Result:
        nodes, edges = draw(definition, *span)
        lines = {name: definition.runtime.first_parents(name)[1:-1] for name in definition.tasks}
        families = {name: list(line) for name, line in lines.items() if line}
        return {"nodes": nodes, "edges": list(map(list, edges)), "families": families}

    return await asyncio.to_thread(drawn)


def _range(run: RunView, call: Call) -> tuple[str | None, str | None]:
    """What was asked for, or the active cycles with the one before them."""
    args, flow, base = call.args, run.flow, run.row.base
    sequences = flow.definition.sequences
    is_endless = not all(sequence.bounded for sequence in sequences)
    if "start" in args or "stop" in args or not (is_endless or args["window"]):
        return args.get("start"), args.get("stop")
    base = flow.definition.start if base is None else base
    earlier = (sequence.previous_before(base) for sequence in sequences)
    first = max((point for point in earlier if point is not None), default=base)
    if args["past"]:
        first = run.first_on_record
    limits = (flow.definition.runahead, flow.cycling.runahead(MOST_CYCLES_AHEAD))
    return flow.spell(first), flow.spell(min(each.limit(base, sequences) for each in limits))
