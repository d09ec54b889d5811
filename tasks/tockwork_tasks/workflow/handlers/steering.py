"""The tasks that act on a run's instances."""

from collections.abc import Callable, Sequence
from functools import partial

from tockwork_server.advice import Action, warning
from tockwork_server.errors import Conflict, Invalid, NotFound, first_few
from tockwork_server.handlers import Call, Result, writes
from tockwork_server.jobs import queries as job_table
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.workflow.definition.role import PLAIN_WORD
from tockwork_tasks.workflow.engine import (
    advance,
    downstream,
    hooks,
    locks,
    queries,
    steering,
    tries,
    triggers,
)
from tockwork_tasks.workflow.engine.rows import TaskRow
from tockwork_tasks.workflow.engine.run import Run, RunView
from tockwork_tasks.workflow.engine.selection import read_point, select
from tockwork_tasks.workflow.handlers.loading import load_definition, prepare_play
from tockwork_tasks.workflow.handlers.playing import live_for_a_trigger, require_live

MOST_NAMED = 10

Steer = Callable[[Run, Sequence[TaskRow]], list[TaskRow]]


def _steer(tx: Tx, call: Call, action: Steer, passed_over: str, *, past: bool = False) -> Result:
    """`passed_over` says what is true of the instances that the action leaves alone."""
    with advance.changing(call.hub, tx, locks.named(tx, call.args["name"])) as run:
        tasks = [run.ensure(*key) for key in select(run, call.args.get("ids", ()), past=past)]
        changed = action(run, tasks)
    ids = [task.id for task in changed]
    left = [] if changed == tasks else sorted({task.id for task in tasks}.difference(ids))
    words = f"{passed_over}: {first_few(left, MOST_NAMED)}."
    return {"ids": ids, "warnings": [warning("passed_over", words)] if left else []}


def _require_one_of(first: str, second: str) -> Callable[[Call], None]:
    def vet(call: Call) -> None:
        if bool(call.args.get(first)) == bool(call.args.get(second)):
            raise Invalid(f"Give either '{first}' or '{second}'.", field=first)

    return vet


def _require_begun(tx: Tx, call: Call, verb: str) -> None:
    row = queries.get(tx, call.args["name"])
    if row.state == "new":
        require_live(row, verb)


def _dry_run(db: Reader, call: Call) -> Result | None:
    if not call.args["dry_run"]:
        return None
    run = RunView(call.hub, db, queries.get(db, call.args["name"]))
    keys = select(run, call.args["ids"], past=True)
    below = downstream.descendants(run, keys) if call.args["downstream"] else set()
    again = downstream.past(run, below.difference(keys))
    return {
        "ids": [run.flow.id_of(*key) for key in keys],
        "downstream": [run.flow.id_of(*key) for key in again],
        "changed": False,
        "warnings": downstream.warnings(run, keys, below) if call.args["downstream"] else [],
    }


@writes("workflow.trigger", look=_dry_run, prepare=prepare_play)
def trigger(tx: Tx, call: Call) -> Result:
    if preview := _dry_run(tx, call):  # as a step of a plan
        return preview
    row = queries.get(tx, call.args["name"])
    _require_begun(tx, call, "trigger")
    if row.stopping:
        play = Action("Play", "workflow.play", {"name": row.name})
        words = f"{row.name!r} is stopping. Playing it calls that off."
        raise Conflict(words, code="stopping", actions=[play])
    following: list[TaskRow] = []

    def action(run: Run, tasks: Sequence[TaskRow]) -> list[TaskRow]:
        if not call.args["downstream"]:
            return steering.trigger(run, tasks, call.caller.name)
        keys = [(task.point, task.name) for task in tasks]
        below = downstream.descendants(run, keys)
        warnings.extend(downstream.warnings(run, keys, below))
        triggered, following[:] = downstream.trigger(run, tasks, below, call.caller.name)
        return triggered

    with live_for_a_trigger(tx, call) as warnings:
        result = _steer(tx, call, action, "Already under way", past=True)
    if call.args["downstream"]:
        result["downstream"] = [task.id for task in following]
    return result | {"warnings": warnings + result["warnings"]}


@writes(
    "workflow.hold", vet=_require_one_of("ids", "after"), prepare=load_definition, concurrent=True
)
def hold(tx: Tx, call: Call) -> Result:
    def action(run: Run, tasks: Sequence[TaskRow]) -> list[TaskRow]:
        if "ids" in call.args:
            return steering.hold(run, tasks, call.caller.name)
        point = read_point(run.flow, call.args["after"], "after")
        return steering.hold_after(run, point, call.caller.name)

    return _steer(tx, call, action, "Already finished")


@writes(
    "workflow.release", vet=_require_one_of("ids", "all"), prepare=load_definition, concurrent=True
)
def release(tx: Tx, call: Call) -> Result:
    def action(run: Run, tasks: Sequence[TaskRow]) -> list[TaskRow]:
        by = call.caller.name
        return steering.release(run, tasks, by) if tasks else steering.release_all(run, by)

    return _steer(tx, call, action, "Not held")


@writes("workflow.kill", prepare=load_definition, concurrent=True)
def kill(tx: Tx, call: Call) -> Result:
    return _steer(tx, call, partial(steering.kill, by=call.caller.name), "Without a job to kill")


@writes("workflow.remove", prepare=load_definition, concurrent=True)
def remove(tx: Tx, call: Call) -> Result:
    _require_begun(tx, call, "remove")
    return _steer(
        tx, call, partial(steering.remove, by=call.caller.name), "Not made yet, or already removed"
    )


def _vet_set(call: Call) -> None:
    if "outputs" in call.args and "prerequisites" in call.args:
        raise Invalid("Give 'outputs' or 'prerequisites', and not both.", field="outputs")


@writes("workflow.set", vet=_vet_set, prepare=load_definition, concurrent=True)
def set_(tx: Tx, call: Call) -> Result:
    args, by = call.args, call.caller.name
    _require_begun(tx, call, "set")
    if "prerequisites" in args:
        action = partial(steering.set_prerequisites, given=args["prerequisites"], by=by)
        return _steer(tx, call, action, "Not waiting")
    action = partial(steering.set_outputs, given=args.get("outputs", ()), by=by)
    result = _steer(tx, call, action, "No longer in the graph")
    if going := sorted(_ended_with_a_job(tx, args["name"]).intersection(result["ids"])):
        kill = Action("Kill", "workflow.kill", {"name": args["name"], "ids": going})
        words = f"Their jobs go on, unless you kill them: {first_few(going, MOST_NAMED)}."
        result["warnings"].append(warning("job_goes_on", words, kill))
    return result


def _ended_with_a_job(tx: Tx, name: str) -> set[str]:
    tasks = (TaskRow(*row) for row in queries.with_unfinished_jobs(tx, queries.get(tx, name).id))
    return {task.id for task in tasks if task.ended}


@writes("workflow.message", prepare=load_definition)
def message(tx: Tx, call: Call) -> Result:
    job = job_table.get(tx, call.args["job"])
    if (job.origin, job.owner) != (tries.ORIGIN, call.args["name"]):
        raise NotFound(f"Job {job.id} is not of the workflow {call.args['name']!r}.", field="job")
    hooks.job_has_news(call.hub, tx, job)
    return {"changed": False}


def _vet_trigger_id(call: Call) -> None:
    if not PLAIN_WORD.fullmatch(call.args["id"]):
        call.caller.require(
            "admin",
            "Scripts get the id, so make it one word of letters, digits and _ . - that begins "
            "with a letter or digit, such as batch-17. Any other id",
            field="id",
        )


@writes("workflow.ext_trigger", vet=_vet_trigger_id, prepare=load_definition)
def ext_trigger(tx: Tx, call: Call) -> Result:
    args = call.args
    with advance.changing(call.hub, tx, queries.get(tx, args["name"])) as run:
        if not run.flow.has_external_triggers:
            raise Invalid(f"No task of {args['name']!r} has an external trigger.", field="message")
        task = triggers.announce(run, args["message"], args["id"])
    if task is None:
        kept = warning("kept", "No task waits for this message now, so it is kept.")
        return {"ids": [], "warnings": [kept]}
    return {"ids": [task.id], "warnings": []}
