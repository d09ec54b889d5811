"""The tasks that only look at workflows."""

import asyncio
from collections.abc import Callable

from tockwork_server.handlers import Call, Result, answers, reads
from tockwork_server.store.transaction import Reader
from tockwork_tasks.workflow import history
from tockwork_tasks.workflow.definition.drawing import draw
from tockwork_tasks.workflow.engine import effective, queries, selection, why
from tockwork_tasks.workflow.engine.run import RunView
from tockwork_tasks.workflow.handlers.playing import load_definition
from tockwork_tasks.workflow.reader.tree import spelled

MOST_CYCLES_AHEAD = "P10"  # in a window, whatever the runahead limit


async def _view(call: Call, look: Callable[[RunView], Result]) -> Result:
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


@reads("workflow.events")
def list_events(db: Reader, call: Call) -> Result:
    row = queries.get(db, call.args["name"], call.args.get("run"))
    return history.list_events(db, row.id, call.args)


@answers("workflow.tasks")
async def list_tasks(call: Call) -> Result:
    args = dict(call.args)
    if given := [key for key in ("point", "since") if key in args]:
        args |= await _view(
            call, lambda run: {key: selection.read_point(run.flow, args[key], key) for key in given}
        )
    return await call.hub.store.read(
        lambda db: history.list_tasks(db, queries.get(db, args["name"], args.get("run")).id, args)
    )


@answers("workflow.why")
async def explain(call: Call) -> Result:
    def look(run: RunView) -> Result:
        if "id" not in call.args:
            return why.of_workflow(run)._asdict()
        return why.of_task(run, *selection.one(run, call.args["id"]))._asdict()

    return await _view(call, look)


@answers("workflow.runtime")
async def runtime(call: Call) -> Result:
    def look(run: RunView) -> Result:
        point, name = selection.one(run, call.args["id"])
        found = effective.settings_of(run, point, name).everything()
        return {
            "settings": {
                spelled(path): {"value": each.text, "source": each.source}
                for path, each in found.items()
            },
            "families": list(run.flow.definition.runtime.lineage(name)[1:]),
        }

    return await _view(call, look)


@answers("workflow.graph")
async def graph(call: Call) -> Result:
    found = await _view(call, lambda run: {"flow": run.flow, "range": _range(run, call)})
    definition = found["flow"].definition

    def drawn() -> Result:
        nodes, edges = draw(definition, *found["range"])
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
    base = flow.cycling.initial if base is None else base
    earlier = (sequence.previous_before(base) for sequence in sequences)
    first = max((point for point in earlier if point is not None), default=base)
    if args["past"]:
        first = flow.cycling.initial if run.row.horizon is None else run.row.horizon
    limits = (flow.definition.runahead, flow.cycling.runahead(MOST_CYCLES_AHEAD))
    return flow.spell(first), flow.spell(min(each.limit(base, sequences) for each in limits))
