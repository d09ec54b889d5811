"""The tasks of broadcast.*."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import product

from tockwork_server.advice import warning
from tockwork_server.errors import Invalid, NotFound, TooLarge, first_few, quoted
from tockwork_server.handlers import Call, Result, answers, writes
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.broadcast import completions, records, rights
from tockwork_tasks.broadcast.targets import Targets, reached_by, read_targets, spell
from tockwork_tasks.broadcast.values import GivenSettings, read_paths, read_values
from tockwork_tasks.workflow.engine import advance, broadcasts, queries
from tockwork_tasks.workflow.engine.broadcasts import ALL_CYCLES, Broadcast
from tockwork_tasks.workflow.engine.rows import ENDED, RunRow
from tockwork_tasks.workflow.engine.run import Run, RunView
from tockwork_tasks.workflow.engine.selection import read_point
from tockwork_tasks.workflow.reader.tree import SettingPath, spelled
from tockwork_tasks.workflow.versions import DefinitionCache, key_of

MOST_IN_FORCE = 100_000
MOST_NAMED = 5


async def _load(call: Call) -> None:
    """Build the run's definition before the transaction needs it."""
    if row := await call.hub.store.read(lambda db: queries.find(db, call.args["workflow"])):
        await call.hub.service(DefinitionCache).load(key_of(row))


def _row(db: Reader, call: Call) -> RunRow:
    try:
        return queries.get(db, call.args["workflow"])
    except NotFound as error:
        raise NotFound(error.message, field="workflow") from None


def _changing(tx: Tx, call: Call) -> AbstractContextManager[Run]:
    return advance.changing(call.hub, tx, _row(tx, call))


@writes("broadcast.put", vet=read_values, prepare=_load)
def put(tx: Tx, call: Call) -> Result:
    values, caller = read_values(call), call.caller
    with _changing(tx, call) as run:
        targets = read_targets(run, call.args, former=False)
        for path, value in values.by_path.items():
            rights.require_to_set(caller, run.flow.definition, path, value.text)
        wanted = list(_each_broadcast(run, targets, values, caller))
        present = broadcasts.find(run, *targets)
        replaced = (each for each in present if each.path in values.by_path)
        rights.require_to_remove(caller, run.flow.definition, replaced)
        same = set(present)
        fresh = [each for each in wanted if each not in same]
        broadcasts.put(run, fresh, present)
        if fresh and records.count(tx, run.row.id) > MOST_IN_FORCE:
            raise TooLarge(f"A run holds at most {MOST_IN_FORCE:,} broadcasts. Cancel some first.")
        completions.check(run, wanted)
        completions.judge_again(run, fresh)
        warnings: list[str] = [warning("setting", text) for text in values.warnings]
        warnings += [warning("no_effect", text) for text in _in_vain(run, targets)]
    return _result(run, wanted, warnings) | {"changed": bool(fresh)}


@writes("broadcast.cancel", vet=read_paths, prepare=_load)
def cancel(tx: Tx, call: Call) -> Result:
    paths = read_paths(call)
    with _changing(tx, call) as run:
        chosen = set(paths)
        present = broadcasts.find(run, *read_targets(run, call.args))
        found = [each for each in present if each.path in chosen]
        _remove(run, call, found, "cancelled")
        chosen.difference_update(each.path for each in found)
        missed = [path for path in paths if path in chosen][:MOST_NAMED]
        others = broadcasts.find(run) if missed else []
    return _result(run, found, [_not_there(path, others) for path in missed])


@writes("broadcast.clear", prepare=_load)
def clear(tx: Tx, call: Call) -> Result:
    with _changing(tx, call) as run:
        found = broadcasts.find(run, *read_targets(run, call.args))
        _remove(run, call, found, "cancelled")
    return _result(run, found, [])


@writes("broadcast.expire", prepare=_load)
def expire(tx: Tx, call: Call) -> Result:
    with _changing(tx, call) as run:
        found = broadcasts.find(run, before=read_point(run.flow, call.args["before"], "before"))
        _remove(run, call, found, "expired")
    return _result(run, found, [])


@answers("broadcast.list")
async def list_broadcasts(call: Call) -> Result:
    return await _page(call, records.in_force)


@answers("broadcast.history")
async def history(call: Call) -> Result:
    return await _page(call, records.history)


async def _page(call: Call, read: Callable[[RunView, Targets, records.Args], Result]) -> Result:
    args = call.args
    if "id" in args and ("points" in args or "namespaces" in args):
        raise Invalid("Give 'id', or 'points' and 'namespaces', and not both.", field="id")

    def look(db: Reader) -> Result:
        run = RunView(call.hub, db, _row(db, call))
        targets = reached_by(run, args["id"]) if "id" in args else read_targets(run, args)
        return read(run, targets, args)

    await _load(call)
    return await call.hub.store.read(look)


def _each_broadcast(
    run: Run, targets: Targets, values: GivenSettings, by: Caller
) -> Iterator[Broadcast]:
    for point, name, (path, value) in product(*targets, values.by_path.items()):
        section = path[0] if path[1:] else ""
        yield Broadcast(point, name, section, path[-1], spell(run, point), *value, by.name, by.role)


def _remove(run: Run, call: Call, found: Sequence[Broadcast], change: str) -> None:
    rights.require_to_remove(call.caller, run.flow.definition, found)
    broadcasts.remove(run, found, change, call.caller.name)
    completions.judge_again(run, found)


def _result(run: Run, items: Sequence[Broadcast], warnings: list[str]) -> Result:
    shown = [each.as_json(run.flow.definition) for each in items]
    return {"items": shown, "changed": bool(items), "warnings": warnings}


def _in_vain(run: Run, targets: Targets) -> Iterator[str]:
    """Why a put may not have the effect that its caller hopes for."""
    state, kept = run.row.state, broadcasts.oldest_kept(run)
    if state in ENDED:
        yield f"The run has {state}. This holds if it goes on, but a fresh run has no broadcasts."
    points = [point for point in targets.points if point != ALL_CYCLES]
    old = [point for point in points if kept is not None and point < kept]
    if old and state in ("running", "stalled"):
        yield (
            f"The broadcast to {_some(run, old)} expires at once, since the run is past it. To run "
            "an old task with it: pause, broadcast, trigger the task, then play."
        )
    elif old:
        yield f"The broadcast to {_some(run, old)} expires on play, so trigger its tasks first."
    sequences = run.flow.definition.sequences
    if idle := [point for point in points if not any(point in each for each in sequences)]:
        yield f"The graph has no cycle at {_some(run, idle)}, so no task gets that broadcast."


def _some(run: Run, points: Sequence[int]) -> str:
    return first_few([spell(run, point) for point in points], MOST_NAMED)


def _not_there(path: SettingPath, others: Sequence[Broadcast]) -> str:
    places = [f"{each.cycle}/{each.namespace}" for each in others if each.path == path]
    hint = f" It is broadcast to {first_few(places, MOST_NAMED)}." if places else ""
    return f"No broadcast of {quoted(spelled(path))} has those points and namespaces.{hint}"
