"""Why a workflow or one of its instances is not running, and the call that would mend it."""

import json
from collections import deque
from itertools import islice
from typing import Any, NamedTuple

from tockwork_server.times import iso
from tockwork_tasks.workflow.definition.conditions import in_words, leaves, unmet
from tockwork_tasks.workflow.definition.instances import Output
from tockwork_tasks.workflow.definition.xtriggers import WORKFLOW_STATE
from tockwork_tasks.workflow.engine import effective, queries, task_pool, triggers
from tockwork_tasks.workflow.engine.rows import MOVING, Gate, TaskRow
from tockwork_tasks.workflow.engine.run import RunView
from tockwork_tasks.workflow.events import timeouts

MOST_NAMED = 5
MOST_ANCESTORS = 1000
LONGEST_CONDITION = 300
NOTHING = "Nothing needs doing."


class Why(NamedTuple):
    reason: str
    advice: str


def stall(run: RunView) -> Why | None:
    """What holds up a run that can do nothing more, or None if it is simply done."""
    stuck = sorted(run.at_gate(Gate.INCOMPLETE), key=_order) if run.row.tally else []
    if run.row.count(Gate.PREREQUISITES):
        last = run.row.stop_after
        waiting = sorted(run.at_gate(Gate.PREREQUISITES), key=_order)
        stuck += [task for task in waiting if last is None or task.point + task.reach <= last]
    if not stuck:
        return None
    whys = [_in_pool(run, task) for task in stuck[:MOST_NAMED]]
    more = f" And {len(stuck) - len(whys)} more are stuck." if stuck[MOST_NAMED:] else ""
    return Why(" ".join(each.reason for each in whys) + more, whys[0].advice)


def _unmade_ancestor(run: RunView, waiting: TaskRow) -> TaskRow | None:
    """One that the instance needs and that could run, but that the run has never made."""
    line, seen = deque([waiting]), {_order(waiting)}
    while line and len(seen) <= MOST_ANCESTORS:
        task = line.popleft()
        left = unmet(task_pool.prerequisites(run, task), task_pool.done_for(run, task))
        if left is None:
            return task
        for point, name, _ in leaves(left):
            if (point, name) not in seen and run.flow.instances.exists(name, point):
                seen.add((point, name))
                parent = run.task(point, name) or _stand_in(run, point, name)
                if parent.state == "waiting" and parent.gate in (None, Gate.PREREQUISITES):
                    line.append(parent)
    return None


def _stand_in(run: RunView, point: int, name: str) -> TaskRow:
    return TaskRow(run.row.id, point, name, run.flow.spell(point), "")


def of_workflow(run: RunView) -> Why:
    row, play = run.row, _call(run, "play")
    if row.state == "new":
        blockers = " ".join(run.flow.definition.blockers)
        mend = f"Mend this, and put it again: {blockers}"
        return Why("It has not been played.", mend if blockers else f"Start it with {play}.")
    if row.state == "completed":
        again = f"To run it again, call {_call(run, 'play', fresh=True)}."
        return Why(f"It has completed. {row.reason or ''}".strip(), again)
    if row.is_live and row.stranded:
        return _stranded(run)
    if row.state == "paused":
        return Why("It is paused.", f"Resume it with {play}.")
    if row.state == "aborted" and timeouts.STALL in (row.timers or ()) and (found := stall(run)):
        first = f"First call {_call(run, 'play', paused=True)}."
        return Why(f"It has aborted. {row.reason}", f"{first} {found.advice} Then call {play}.")
    if not row.is_live:
        return Why(f"It has {row.state}. {row.reason}", f"Go on with {play}.")
    if row.stopping:
        return Why(str(row.reason), f"To kill them, call {_call(run, 'stop', mode='kill')}.")
    if row.state == "stalled" and (found := stall(run)):
        return Why(f"It has stalled. {found.reason}", found.advice)
    if row.is_in_grace:
        again = f"To run it all again, call {_call(run, 'play', fresh=True)}."
        return Why(f"It waits out its restart timeout. {row.reason or ''}".strip(), again)
    return _of_running(run)


def of_task(run: RunView, point: int, name: str) -> Why:
    task = run.task(point, name)
    if task and task.gate:
        if task.gate == Gate.QUEUE and (run.row.state != "running" or run.row.stopping):
            reason, advice = of_workflow(run)
            return Why(f"{task.id} is ready, but its workflow is not running. {reason}", advice)
        if run.row.is_live and run.row.stranded:
            reason, advice = _stranded(run)
            return Why(f"{_in_pool(run, task).reason} As for its workflow: {reason}", advice)
        return _in_pool(run, task)
    if task and task.state != "waiting":
        how = "was removed" if task.state == "removed" else f"has ended as {task.state}"
        again = f"To run it, call {_call(run, 'trigger', task)}."
        if task_pool.has_job(run, task):
            how += f", but its job {task.job} still runs"
            again = f"To end that, call {_call(run, 'kill', task)}. {again}"
        return Why(f"{task.id} {how}. {task.error or ''}".strip(), again)
    if run.row.state == "new":
        return of_workflow(run)
    task = task or _stand_in(run, point, name)
    if found := _prerequisites(run, task):
        return found
    return _too_far_ahead(run, task)


def unstarted(run: RunView) -> list[str]:
    """A warning about the parentless tasks that a new definition brought, if there are any."""
    start = run.flow.cycling.initial if run.row.base is None else run.row.base
    keys = task_pool.first_parentless(run, start)
    new = [key for key in keys if not (task := run.task(*key)) or not (task.gate or task.followed)]
    ids = [f"{run.flow.spell(point)}/{name}" for point, name in new[:MOST_NAMED]]
    more = f", and {len(new) - len(ids)} more" if new[MOST_NAMED:] else ""
    call = _call(run, "set", ids=ids, prerequisites=["all"])
    text = f"A new definition starts no parentless task by itself. To do so, call {call}{more}."
    return [text] if new else []


def _stranded(run: RunView) -> Why:
    return Why(
        f"It waits to move. {run.row.stranded}",
        "Start or restore a node that sees its run folder, or mend [run hosts] in global.cylc.",
    )


def _of_running(run: RunView) -> Why:
    if jobs := run.row.count(Gate.JOB):
        return Why(f"It is running, with {jobs} task(s) submitted or running.", NOTHING)
    gates: tuple[Gate, ...] = (Gate.RELEASE, Gate.RETRY, Gate.TRIGGERS, Gate.CLOCK, Gate.LAST_JOB)
    gates += (Gate.HANDLERS, Gate.QUEUE)
    waiting = (task for gate in gates for task in sorted(run.at_gate(gate), key=_order))
    whys = [_in_pool(run, task) for task in islice(waiting, MOST_NAMED)]
    reasons = " ".join(each.reason for each in whys)
    return Why(f"It is running, but has no job. {reasons}", whys[0].advice if whys else NOTHING)


def _in_pool(run: RunView, task: TaskRow) -> Why:
    now = f"To run it now, call {_call(run, 'trigger', task)}."
    match task.gate:
        case Gate.INCOMPLETE:
            return _incomplete(run, task)
        case Gate.JOB:
            look = "job.why" if task.state == "submitted" else "job.log"
            reason = f"{task.id} is {task.state}, as job {task.job}."
            return Why(reason, f'{look} {{"id": {task.job}}} says more.')
        case Gate.RUNAHEAD:
            return _too_far_ahead(run, task)
        case Gate.PREREQUISITES if found := _prerequisites(run, task):
            return found
        case Gate.TRIGGERS:
            return _triggers(run, task)
        case Gate.RELEASE:
            return Why(f"{task.id} is held.", f"Release it with {_call(run, 'release', task)}.")
        case Gate.RETRY:
            return Why(f"{task.id} is tried again at {iso(task.retry_at)}. {task.error}", now)
        case Gate.LAST_JOB:
            return Why(f"{task.id} waits for its previous job, {task.job}, to end.", NOTHING)
        case Gate.HANDLERS:
            return Why(f"{task.id} waits for event handlers, until {iso(task.due)} at most.", now)
        case Gate.CLOCK:
            return Why(f"{task.id} waits for the clock to reach {iso(task.due)}.", now)
    limit = run.flow.definition.queues.get(task.queue)
    return Why(f"{task.id} waits for room in the queue {task.queue}, whose limit is {limit}.", now)


def _incomplete(run: RunView, task: TaskRow) -> Why:
    missing = effective.outputs_of(run, task).missing(task.outputs or ())
    if not missing:
        go_on = _call(run, "set", task, outputs=[task.state])
        return Why(
            f"{task.id} {task.state}, which only a later definition allows.",
            f"To go on from there, call {go_on}. To run it again, {_call(run, 'trigger', task)}.",
        )
    lacks = f"{in_words(missing)}. {task.error or ''}"
    log = f'See job.log {{"id": {task.job}}}, mend' if task.job else "Mend"
    return Why(
        f"{task.id} {task.state}, and lacks the required output: {lacks}".strip(),
        f"{log} the cause, and run it again with {_call(run, 'trigger', task)}. "
        f"To go on as if it had worked, call {_call(run, 'set', task)}.",
    )


def _prerequisites(run: RunView, task: TaskRow) -> Why | None:
    condition = task_pool.prerequisites(run, task)
    run.read_ahead((each.point, each.task) for each in leaves(condition))
    left = unmet(condition, task_pool.done_for(run, task))
    if left is None:
        return None

    def spell(output: Output) -> str:
        parent = run.task(output.point, output.task)
        ended = f" (it ended as {parent.state})" if parent and parent.ended else ""
        return f"{run.flow.spell(output.point)}/{output.task}:{output.output}{ended}"

    words = in_words(left, spell)
    words = words if len(words) <= LONGEST_CONDITION else words[:LONGEST_CONDITION] + "..."
    drop = f" To do without it, call {_call(run, 'remove', task)}." if task.gate else ""
    advice = f"To run it without waiting, call {_call(run, 'trigger', task)}.{drop}"
    is_stuck = task.gate and not run.row.count(*MOVING)
    if is_stuck and (unmade := _unmade_ancestor(run, task)):
        start = _call(run, "trigger", unmade)
        advice = f"{unmade.id} has never run, and nothing will start it. Call {start}. {advice}"
    return Why(f"{task.id} waits for {words}.", advice)


def _triggers(run: RunView, task: TaskRow) -> Why:
    advice = f"To run it without waiting, call {_call(run, 'trigger', task)}."
    parts = []
    for wait in triggers.awaited(run, task):
        if wait.label == triggers.EXTERNAL:
            message = triggers.external_message(run, task)
            parts.append(f"the external trigger {message!r}")
            advice = f"Send it with {_call(run, 'ext_trigger', message=message, id='any')}."
        else:
            broke = f", whose last call failed ({wait.error})" if wait.error else ""
            parts.append(f"@{wait.label}, {triggers.spelled(wait.call)}{broke}")
            if wait.call["function"] == WORKFLOW_STATE:
                other = wait.call["kwargs"]["workflow_task_id"].partition("//")[0]
                if not queries.find_by_cylc_id(run.db, other):
                    parts[-1] += f", but the workflow {other!r} does not exist"
    return Why(f"{task.id} waits for {' and '.join(parts)}.", advice)


def _too_far_ahead(run: RunView, task: TaskRow) -> Why:
    row, spell = run.row, run.flow.spell
    now = f"To run it even so, call {_call(run, 'trigger', task)}."
    if task.point < (start := run.flow.definition.start):
        return Why(f"{task.id} lies before the run's start, {spell(start)}.", now)
    if row.stop_after is not None and task.point > row.stop_after:
        return Why(f"{task.id} lies beyond the stop point, {spell(row.stop_after)}.", now)
    if row.base is None or (limit := run.limit) is None or task.point <= limit:
        return Why(f"The run has not come to {task.id}.", now)
    oldest = f"the cycle {spell(row.base)} is not finished"
    return Why(f"{task.id} lies beyond the runahead limit, since {oldest}.", now)


def _call(run: RunView, verb: str, task: TaskRow | None = None, **more: Any) -> str:
    args = {"name": run.row.name, **({"ids": [task.id]} if task else {}), **more}
    return f"workflow.{verb} {json.dumps(args, ensure_ascii=False)}"


def _order(task: TaskRow) -> tuple[int, str]:
    return task.point, task.name
