"""Why a workflow or one of its instances is not running, and the calls that would mend it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from tockwork_server import tenure
from tockwork_server.advice import Action, Why
from tockwork_server.jobs import queries as job_table
from tockwork_server.times import iso
from tockwork_tasks.workflow.definition import platforms
from tockwork_tasks.workflow.definition.bounds import AS_IN_DEFINITION
from tockwork_tasks.workflow.definition.conditions import in_words, leaves, unmet
from tockwork_tasks.workflow.definition.instances import Output
from tockwork_tasks.workflow.definition.xtriggers import WORKFLOW_STATE
from tockwork_tasks.workflow.engine import effective, pruned, queries, task_pool, triggers
from tockwork_tasks.workflow.engine.rows import MOVING, Gate, TaskRow
from tockwork_tasks.workflow.engine.run import RunView
from tockwork_tasks.workflow.events import timeouts
from tockwork_tasks.workflow.versions import DefinitionCache, key_of

MOST_NAMED = 5
MOST_ANCESTORS = 1000
LONGEST_CONDITION = 300


@dataclass(frozen=True)
class _Untroubled(Why):
    advice: str = "Nothing needs doing."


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
    return replace(whys[0], reason=" ".join(each.reason for each in whys) + more)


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
                parent = run.task(point, name) or run.stand_in(point, name)
                if parent.state == "waiting" and parent.gate in (None, Gate.PREREQUISITES):
                    line.append(parent)
    return None


def of_workflow(run: RunView) -> Why:
    troubled = queries.with_troubled_jobs(run.db, run.row.id, MOST_NAMED)
    return _with_job_troubles(run, _of_workflow(run), [TaskRow(*row) for row in troubled])


def of_task(run: RunView, point: int, name: str) -> Why:
    task = run.task(point, name)
    return _with_job_troubles(run, _of_task(run, point, name), [task] if task else [])


def _with_job_troubles(run: RunView, why: Why, tasks: Sequence[TaskRow]) -> Why:
    """Add the kills that are pending, and the hosts that are out of reach."""
    kills, errors, asks = [], [], []
    for task in tasks:
        job = job_table.find(run.db, task.job) if task.job else None
        if job is None or job.is_final:
            continue
        if job.cancelled_by:
            when = ", and takes effect once its host is back" if job.error else ""
            kills.append(f"The kill of {task.id} by {job.cancelled_by} is pending{when}.")
        if job.error:
            errors.append(job.error)
            asks.append(Action(f"Ask how job {job.id} stands", "job.why", {"id": job.id}))
    reason = " ".join([why.reason, *kills, *dict.fromkeys(errors)])
    if not asks:
        return replace(why, reason=reason)
    advice = "Mend the connection. The Hub keeps trying."
    advice += "" if isinstance(why, _Untroubled) else f" {why.advice}"
    others = [each for each in why.actions if each.task != "job.why"]
    return Why(why.code, reason, advice, [asks[0], *others])


def _of_workflow(run: RunView) -> Why:
    row, play = run.row, _call(run, "Play", "play")
    if row.state == "new":
        reason = "It has not been played."
        definition = run.flow.definition
        lacking = platforms.blockers(run.site.tree, definition)
        if blockers := " ".join([*definition.blockers, *lacking]):
            return Why("blocked", reason, f"Mend this, and put it again: {blockers}")
        return Why("new", reason, "Play it.", [play])
    if row.state == "completed":
        reason = f"It has completed. {row.reason or ''}".strip()
        return Why("completed", reason, *ways_to_run_more(run))
    if whole := _stranded(run):
        return whole
    if row.state == "paused":
        return Why("paused", "It is paused.", "Play it to go on.", [play])
    if row.state == "aborted" and timeouts.STALL in (row.timers or ()) and (found := stall(run)):
        advice = f"First play it paused. {found.advice} Then play it."
        actions = [_call(run, "Play paused", "play", paused=True), *found.actions, play]
        return Why("aborted", f"It has aborted. {row.reason}", advice, actions)
    if not row.is_live:
        return Why(row.state, f"It has {row.state}. {row.reason}", "Play it to go on.", [play])
    if row.stopping:
        kill = _call(run, "Kill its jobs", "stop", mode="kill")
        return Why("stopping", str(row.reason), "Wait for them, or kill them.", [kill])
    if row.state == "stalled" and (found := stall(run)):
        return replace(found, code="stalled", reason=f"It has stalled. {found.reason}")
    if row.is_in_grace:
        reason = f"It waits out its restart timeout. {row.reason or ''}".strip()
        return Why("idle", reason, *ways_to_run_more(run))
    return _of_running(run)


def ways_to_run_more(run: RunView) -> tuple[str, list[Action]]:
    """Advice for a run with nothing left. Going on comes first, since it repeats nothing."""
    row, advice, actions = run.row, [], []
    if row.latest != row.version:
        verb = "reload" if row.is_live else "play"
        advice.append(f"A newer definition waits. To go on into any cycles it adds, {verb} it.")
        actions.append(_call(run, "Go on with the newer definition", verb))
    if row.bounds and row.bounds.final:
        advice.append(
            f"It keeps the final point that it was played with, {row.bounds.final}. To go on, "
            "play it with a later one, or with the definition's."
        )
        label = "Go on to the definition's final point"
        actions.append(_call(run, label, "play", final=AS_IN_DEFINITION))
    afresh = _call(run, "Play again from the start", "play", fresh=True)
    return " ".join([*advice, "To run it all again, play it from the start."]), [*actions, afresh]


def _of_task(run: RunView, point: int, name: str) -> Why:
    task = pruned.recall(run, point, name)
    if task and task.gate:
        if task.gate == Gate.QUEUE and (run.row.state != "running" or run.row.stopping):
            whole = _of_workflow(run)
            ready = f"{task.id} is ready, but its workflow is not running."
            return replace(whole, reason=f"{ready} {whole.reason}")
        if stranded := _stranded(run):
            reason = f"{_in_pool(run, task).reason} As for its workflow: {stranded.reason}"
            return replace(stranded, reason=reason)
        return _in_pool(run, task)
    if task and task.state != "waiting":
        how = "was removed" if task.state == "removed" else f"has ended as {task.state}"
        advice, actions = "To run it, trigger it.", [_trigger(run, task)]
        if task is not run.task(point, name):
            how += ", and retention has since deleted its jobs and logs"
        elif task_pool.has_job(run, task):
            how += f", but its job {task.job} still runs"
            advice = f"To end that, kill it. {advice}"
            actions.insert(0, _call(run, f"Kill {task.id}", "kill", task))
        return Why("ended", f"{task.id} {how}. {task.error or ''}".strip(), advice, actions)
    if run.row.state == "new":
        return _of_workflow(run)
    task = task or run.stand_in(point, name)
    is_on_record = not run.is_pruned(point)  # as are its parents
    if is_on_record and (found := _prerequisites(run, task)):
        return found
    return _too_far_ahead(run, task)


def _stranded(run: RunView) -> Why | None:
    """No node moves the run on."""
    row = run.row
    if row.is_live and run.hub.node.leaves_alone(row.node, row.node_id):
        return Why("stranded", f"It does not go on. {tenure.LEFT_ALONE}", tenure.HOW_TO_START)
    if not (row.is_live and row.stranded):
        return None
    return Why(
        "stranded",
        f"It waits to move. {row.stranded}",
        "Start or restore a node that sees its run folder, or mend [run hosts] in global.cylc.",
        [Action("List the nodes", "node.list")],
    )


def _of_running(run: RunView) -> Why:
    if jobs := run.row.count(Gate.JOB):
        return _Untroubled("running", f"It is running, with {jobs} task(s) submitted or running.")
    gates: tuple[Gate, ...] = (Gate.RELEASE, Gate.RETRY, Gate.TRIGGERS, Gate.CLOCK, Gate.LAST_JOB)
    gates += (Gate.HANDLERS, Gate.QUEUE)
    waiting = (task for gate in gates for task in sorted(run.at_gate(gate), key=_order))
    whys = [_in_pool(run, task) for task in islice(waiting, MOST_NAMED)]
    reasons = " ".join(each.reason for each in whys)
    reason = f"It is running, but has no job. {reasons}"
    return replace(whys[0], reason=reason) if whys else _Untroubled("running", reason)


def _in_pool(run: RunView, task: TaskRow) -> Why:
    now = "To run it now, trigger it.", [_trigger(run, task)]
    match task.gate:
        case Gate.INCOMPLETE:
            return _incomplete(run, task)
        case Gate.JOB:
            ask = Action(f"Ask why job {task.job} waits", "job.why", {"id": task.job})
            actions = [ask] if task.state == "submitted" else _log(task)
            reason = f"{task.id} is {task.state}, as job {task.job}."
            return Why(task.state, reason, "Its job says more.", actions)
        case Gate.RUNAHEAD:
            return _too_far_ahead(run, task)
        case Gate.PREREQUISITES if found := _prerequisites(run, task):
            return found
        case Gate.TRIGGERS:
            return _triggers(run, task)
        case Gate.RELEASE:
            release = _call(run, f"Release {task.id}", "release", task)
            return Why("held", f"{task.id} is held.", "Release it.", [release])
        case Gate.RETRY:
            reason = f"{task.id} is tried again at {iso(task.retry_at)}. {task.error}"
            return Why("retry_wait", reason, *now)
        case Gate.LAST_JOB:
            reason = f"{task.id} waits for its previous job, {task.job}, to end."
            return _Untroubled("previous_job", reason, actions=_log(task))
        case Gate.HANDLERS:
            reason = f"{task.id} waits for event handlers, until {iso(task.due)} at most."
            return Why("handlers", reason, *now)
        case Gate.CLOCK:
            return Why("clock", f"{task.id} waits for the clock to reach {iso(task.due)}.", *now)
    limit = run.flow.definition.queues.get(task.queue)
    reason = f"{task.id} waits for room in the queue {task.queue}, whose limit is {limit}."
    return Why("queue_full", reason, *now)


def _incomplete(run: RunView, task: TaskRow) -> Why:
    missing = effective.outputs_of(run, task).missing(task.outputs or ())
    if not missing:
        go_on = _call(run, f"Go on from {task.id}", "set", task, outputs=[task.state])
        return Why(
            "incomplete",
            f"{task.id} {task.state}, which only a later definition allows.",
            "Go on from there, or trigger it to run it again.",
            [go_on, _trigger(run, task)],
        )
    lacks = f"{in_words(missing)}. {task.error or ''}"
    log = "Read its log, mend" if task.job else "Mend"
    return Why(
        "incomplete",
        f"{task.id} {task.state}, and lacks the required output: {lacks}".strip(),
        f"{log} the cause, and trigger it again. To go on as if it had worked, set it succeeded.",
        [*_log(task), _trigger(run, task), _call(run, f"Set {task.id} succeeded", "set", task)],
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
        return f"{run.flow.id_of(output.point, output.task)}:{output.output}{ended}"

    words = in_words(left, spell)
    words = words if len(words) <= LONGEST_CONDITION else words[:LONGEST_CONDITION] + "..."
    advice, actions = "To run it without waiting, trigger it.", [_trigger(run, task)]
    if task.gate:
        advice += " To do without it, remove it."
        actions.append(_call(run, f"Remove {task.id}", "remove", task))
    is_stuck = task.gate and not run.row.count(*MOVING)
    if is_stuck and (unmade := _unmade_ancestor(run, task)):
        advice = f"{unmade.id} has never run, and nothing will start it, so trigger that."
        actions.insert(0, _trigger(run, unmade))
    return Why("prerequisites", f"{task.id} waits for {words}.", advice, actions)


def _triggers(run: RunView, task: TaskRow) -> Why:
    advice, actions = "To run it without waiting, trigger it.", [_trigger(run, task)]
    parts = []
    for wait in triggers.awaited(run, task):
        if wait.call is None:
            message = triggers.external_message(run, task)
            parts.append(f"the external trigger {message!r}")
            advice = f"Send that. {advice}"
            actions.insert(
                0, _call(run, "Send the trigger", "ext_trigger", message=message, id="any")
            )
        else:
            broke = f", whose last call failed ({wait.error})" if wait.error else ""
            parts.append(f"@{wait.label}, {triggers.spelled(wait.call)}{broke}")
            if wait.call["function"] == WORKFLOW_STATE:
                parts[-1] += _what_is_lacking(run, wait.call["kwargs"]["workflow_task_id"])
    return Why("triggers", f"{task.id} waits for {' and '.join(parts)}.", advice, actions)


def _what_is_lacking(run: RunView, id: str) -> str:
    """Of the WORKFLOW//POINT/TASK that an xtrigger names."""
    other, _, rest = id.partition("//")
    if (row := queries.find_by_cylc_id(run.db, other)) is None:
        return f", but the workflow {other!r} does not exist"
    name = rest.partition("/")[2].partition(":")[0]
    flow = run.hub.service(DefinitionCache).peek(key_of(row))
    return f", but {other!r} has no task {name!r}" if flow and name not in flow.tasks else ""


def _too_far_ahead(run: RunView, task: TaskRow) -> Why:
    row, spell = run.row, run.flow.spell
    now = "To run it even so, trigger it.", [_trigger(run, task)]
    if task.point < (start := run.flow.definition.start):
        return Why("before_start", f"{task.id} lies before the run's start, {spell(start)}.", *now)
    if row.stop_after is not None and task.point > row.stop_after:
        reason = f"{task.id} lies beyond the stop point, {spell(row.stop_after)}."
        return Why("stop_point", reason, *now)
    if row.base is not None and (task.point < row.base or row.state == "completed"):
        return Why(
            "passed", f"The run has finished the cycle {task.cycle} without {task.id}.", *now
        )
    if row.base is None or (limit := run.limit) is None or task.point <= limit:
        return Why("not_reached", f"The run has not come to {task.id}.", *now)
    oldest = f"the cycle {spell(row.base)} is not finished"
    return Why("runahead", f"{task.id} lies beyond the runahead limit, since {oldest}.", *now)


def _log(task: TaskRow) -> list[Action]:
    return [Action(f"Read the log of {task.id}", "job.log", {"id": task.job})] if task.job else []


def _trigger(run: RunView, task: TaskRow) -> Action:
    return _call(run, f"Trigger {task.id}", "trigger", task)


def _call(run: RunView, label: str, verb: str, task: TaskRow | None = None, **more: Any) -> Action:
    args = {"name": run.row.name, **({"ids": [task.id]} if task else {}), **more}
    return Action(label, f"workflow.{verb}", args)


def _order(task: TaskRow) -> tuple[int, str]:
    return task.point, task.name
