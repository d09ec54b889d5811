"""Why a job is not running, and what would mend that."""

from collections.abc import Sequence
from dataclasses import replace

from tockwork_server import nodes, tenure
from tockwork_server.advice import Action, Why, cancel, read_log, retry
from tockwork_server.errors import Forbidden, Refusal, did_you_mean, first_few
from tockwork_server.handlers import Progress
from tockwork_server.jobs import queries, transfer
from tockwork_server.jobs.lanes import Lane
from tockwork_server.jobs.model import Job
from tockwork_server.jobs.rates import FASTEST, Pace
from tockwork_server.nodes import NodeRow
from tockwork_server.parts import Parts
from tockwork_server.registry import Registry
from tockwork_server.store.transaction import Reader, Row
from tockwork_server.times import iso
from tockwork_tasks.inbox import audience
from tockwork_tasks.job.specs import LIST_TYPES, how_to_declare, type_hint


def explain(hub: Parts, db: Reader, job: Job) -> Why:
    """Of a job that waits for another, as a plan's does, it also says how that one stands."""
    progress = progress_of(hub, db, job) if job.state == "running" else None
    why = _explain_alone(hub, db, job)
    if progress is None:
        return why
    reason = why.reason
    if progress.job and (awaited := queries.find(db, progress.job)):
        reason += f" It waits for job {awaited.id}: {_explain_alone(hub, db, awaited).reason}"
    return replace(why, reason=reason, actions=[*progress.actions, *why.actions])


def _explain_alone(hub: Parts, db: Reader, job: Job) -> Why:
    known = nodes.read_all(db)
    if why := _left_alone(hub, job, known):
        return why
    if job.state == "running":
        return _running(hub, job, known)
    if job.is_final:
        refused = job.state == "failed" and _refused(hub, job)
        return refused or audience.why_untold(db, job) or ended(hub, db, job)
    running, (limit, pace) = queries.running(db), queries.bounds_of(db, job.queue) or (0, None)
    return (
        _with_transfer(without_worker(job.present_lane, job.id, known), job, known)
        or _refused(hub, job)
        or _waiting_for_its_time(job, db.now)
        or _queue_full(job, limit, running)
        or _with_transfer(_no_slot(hub, db, job, known, running), job, known)
        or _held_by_rate(db, job, pace)
        or Why("starting", "Nothing holds it back: it is about to start.", "Wait a moment.")
    )


def _left_alone(hub: Parts, job: Job, known: Sequence[NodeRow]) -> Why | None:
    if not hub.tenure.leaves_alone(job.id) or job.cancelled_by:
        return None
    if job.state == "running" and job.node == hub.node.name:
        how = "It may be running, or have ended."
    elif job.state == "queued" and not any(node.takes_duties for node in known):
        how = "It is queued."
    else:
        return None
    return Why("node_down", f"{how} {tenure.LEFT_ALONE}", tenure.HOW_TO_START, [cancel(job.id)])


def without_worker(lane: Lane, id: int, known: Sequence[NodeRow]) -> Why | None:
    """Why no node can take a job of a lane, however long it waits."""
    if lane.only_on is not None:
        named = [node for node in known if node.name == lane.only_on]
        if not named:
            hint = did_you_mean(lane.only_on, [node.name for node in known])
            reason = f"It must run on the node {lane.only_on!r}, which has never joined.{hint}"
            return Why("node_down", reason, _start_it(lane.only_on), [cancel(id)])
        known = named
    offering = [node for node in known if lane.command in node.job_types]
    if not offering:
        hint = type_hint(lane.command, {name for node in known for name in node.job_types})
        who = f"The node {lane.only_on!r} does not offer" if lane.only_on else "No node offers"
        return Why(
            "no_worker",
            f"{who} the job type {lane.command!r}.{hint}",
            "If the name is wrong, cancel the job. Otherwise it starts by itself once its type is "
            f"declared. {how_to_declare(lane.command)}",
            [LIST_TYPES, cancel(id)],
        )
    if all(node.state != "up" for node in offering):
        node = offering[0]
        reason = f"It needs the node {node.name!r}, which is {node.state}."
        return Why("node_down", reason, _start_it(node.name), [cancel(id)])
    return None


def _with_transfer(why: Why | None, job: Job, known: Sequence[NodeRow]) -> Why | None:
    """Add why the master has not moved a job that waits for one node."""
    node = next((each for each in known if each.name == job.present_lane.only_on), None)
    if why is None or node is None or len(known) == 1 or why.code == "no_worker":
        return why
    reason = why.reason
    if job.only_on != node.name:
        reason += " Its last attempt was lost there, and may still be running."
    actions = list(why.actions)
    if not transfer.is_allowed(job, node):
        more = "Transfer is off for it, so it is not moved."
        mend = " To have such jobs moved, switch transfer on for them or for that node."
    elif nodes.holder(known, "master") is None:
        more = "Transfer is on for it, but no node is the master, so nothing is moved."
        mend = " To have it moved, make a node that is up the master."
        up = [each.name for each in known if each.state == "up"]
        actions[:0] = [set_node(f"Make {name} the master", name, master=True) for name in up[:1]]
    else:
        more, mend = "The master moves it once another node that offers its type has room.", ""
    return replace(why, reason=f"{reason} {more}", advice=why.advice + mend, actions=actions)


def set_node(label: str, name: str, **settings: object) -> Action:
    return Action(label, "node.settings", {"name": name, "settings": settings})


def progress_of(hub: Parts, db: Reader, job: Job) -> Progress | None:
    """How the work stands that a task has started as this job."""
    work = (
        job.command in hub.service(Registry)
        and hub.service(Registry).find(job.command).handler.work
    )
    return work.progress(db, job.handle) if work and work.progress and job.handle else None


def ended(hub: Parts, db: Reader, job: Job) -> Why:
    why, progress = _ended(job), progress_of(hub, db, job)
    if progress is None:
        return why
    if progress.advice is None or job.state == "succeeded":
        return replace(why, actions=[*progress.actions, *why.actions])
    advice, label = progress.advice, "Start over"
    if progress.finished:
        advice += f" Starting over would repeat {progress.finished}."
        label += f", repeating {progress.finished}"
    return replace(
        why, advice=advice, actions=[*progress.actions, replace(retry(job.id), label=label)]
    )


def _start_it(node: str) -> str:
    return f"Start that node (tockwork serve --node {node}), or cancel the job and submit it anew."


def _running(hub: Parts, job: Job, known: Sequence[NodeRow]) -> Why:
    node = next((each for each in known if each.name == job.node), None)
    if node and node.state == "down":
        reason = f"It started on the node {job.node!r}, which is down. It may still be running."
        if node.is_silent and job.runner is None:
            reason += f" It becomes lost unless that node is back by {iso(node.expires)}."
        advice = "Start that node again, and it posts the result. If it is gone, forget it."
        forget = Action(f"Forget the node {node.name}", "node.forget", {"name": node.name})
        return Why("node_down", reason, advice, [forget])
    if job.error:
        how = "It may be running." if job.has_begun else "It has not been seen to start."
        if job.cancelled_by:
            how += f" {job.cancelled_by} cancelled it, which holds once the host is back."
        advice = "Mend the connection. The Hub keeps trying, and then learns how the job stands."
        actions = [read_log(job.id), *([] if job.cancelled_by else [cancel(job.id)])]
        return Why("host_unreachable", f"{how} {job.error}", advice, actions)
    if job.cancelled_by:
        return Why(
            "running", f"{job.cancelled_by} cancelled it, and it is ending.", "Wait a moment."
        )
    if job.pending:
        return Why("pending", job.pending, "Wait for it to start, or cancel it.", [cancel(job.id)])
    where = hub.runners[job.runner].whereabouts(job)
    reason = f"It is running {where}, since {iso(job.started)}."
    return Why(
        "running", reason, "Wait for its end, or cancel it.", [read_log(job.id), cancel(job.id)]
    )


def _ended(job: Job) -> Why:
    when = iso(job.ended)
    if job.state == "succeeded":
        return Why(job.state, f"It ran, and succeeded at {when}.", "Nothing needs mending.")
    what, advice = {
        "failed": ("failed", "Read its log, mend the cause, then retry it."),
        "cancelled": ("was cancelled", "A retry queues it again."),
        "lost": ("was lost", "Check in its log how far it got, then retry it."),
    }[job.state]
    again = retry(job.id)
    if job.origin == "workflow":  # whose tries are its own to make
        advice = "Its workflow decides whether the task runs again."
        again = Action("Ask how its workflow stands", "workflow.why", {"name": job.owner})
    actions = [read_log(job.id), again] if job.has_begun else [again]
    return Why(job.state, f"It {what} at {when}. {job.error or ''}".strip(), advice, actions)


def _refused(hub: Parts, job: Job) -> Why | None:
    if job_type := hub.job_types.get(job.command):
        try:
            job_type.admit(job.caller, job.args)
        except Forbidden as refusal:
            advice = "Have an admin submit or store it again, or lower the job type's role."
            return Why("role", f"Its author's role is not enough. {refusal}", advice)
        except Refusal as refusal:
            advice = "Submit it again with the arguments that its job type takes."
            reason = f"Its arguments do not fit its job type. {refusal}"
            return Why("arguments", reason, advice, [LIST_TYPES])
    return None


def _waiting_for_its_time(job: Job, now: float) -> Why | None:
    if job.not_before is None:
        return None
    if not job.attempt:
        return Why(
            "delayed",
            f"It was submitted to start at {iso(job.not_before)}.",
            "Wait, start it now, or cancel it.",
            [replace(retry(job.id), label=f"Start job {job.id} now"), cancel(job.id)],
        )
    return Why(
        "retry_wait",
        f"It is waiting to retry, in {max(job.not_before - now, 0):.0f} s, at {iso(job.not_before)} "
        f"(retry {job.retried} of {job.retries}). Attempt {job.attempt}: {job.error}",
        "Wait, or retry it now.",
        [read_log(job.id), retry(job.id)],
    )


def _queue_full(job: Job, limit: int, running: Sequence[Row]) -> Why | None:
    occupants = [each for each in running if each.queue == job.queue]
    if not limit or len(occupants) < limit:
        return None
    more = len(occupants) + 1
    return Why(
        "queue_full",
        f"The queue {job.queue!r} is full: its limit is {limit}, and it runs {_listed(occupants)}.",
        "Wait for one to end, cancel one, or raise the limit.",
        [Action(f"Raise the limit to {more}", "queue.put", {"name": job.queue, "limit": more})],
    )


def _held_by_rate(db: Reader, job: Job, pace: Pace | None) -> Why | None:
    if pace is None:
        return None
    rate, waiting = pace.rate, queries.in_queue(db, job.queue)["queued"]
    how_often = f"{rate:g} jobs a second" if rate > 1 else f"one job every {1 / rate:.4g} s"
    doubled = {"name": job.queue, "rate": min(2 * rate, FASTEST)}
    return Why(
        "rate_limited",
        f"The queue {job.queue!r} starts at most {how_often}, and has {waiting:,} waiting. "
        f"The next may start at {iso(pace.opens(db.now))}.",
        "Wait for its turn, or raise the rate.",
        [Action(f"Raise the rate to {doubled['rate']:g} a second", "queue.put", doubled)],
    )


def _no_slot(
    hub: Parts, db: Reader, job: Job, known: Sequence[NodeRow], running: Sequence[Row]
) -> Why | None:
    if (job_type := hub.job_types.get(job.command)) and not job_type.holds_slot:
        return None
    able = [
        node
        for node in known
        if node.state == "up"
        and job.command in node.job_types
        and job.present_lane.only_on in (None, node.name)
    ]
    used, uses, actions = queries.slots_used(db), [], []
    for node in able:
        occupants = [each for each in running if each.node == node.name and each.holds_slot]
        if node.free_slots(used[node.name]):
            return None
        full = f"{node.name!r} has {node.settings['slots']}, and runs {_listed(occupants)}"
        uses.append(f"{node.name!r} starts nothing while {node.strain}" if node.strain else full)
        if not node.strain:
            slots = used[node.name] + 1
            label = f"Raise the slots of {node.name} to {slots}"
            actions.append(set_node(label, node.name, slots=slots))
    limit = "that limit" if any(node.strain for node in able) else "the number of slots"
    return Why(
        "no_slot",
        f"There is no free slot: {'; '.join(uses)}.",
        f"Wait for a job to end, cancel one, or raise {limit} in the node's settings.",
        actions[:1],
    )


def _listed(jobs: Sequence[Row]) -> str:
    if not jobs:
        return "no job"
    return f"job{'s' * (len(jobs) > 1)} {first_few([str(job.id) for job in jobs], 20)}"
