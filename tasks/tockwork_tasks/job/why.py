"""Why a job is not running, and what would mend that."""

from collections.abc import Sequence
from typing import NamedTuple

from tockwork_server import nodes
from tockwork_server.errors import Forbidden, Refusal, did_you_mean, first_few
from tockwork_server.jobs import queries, transfer
from tockwork_server.jobs.model import Job, Lane
from tockwork_server.nodes import NodeRow
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader, Row
from tockwork_server.times import iso
from tockwork_tasks.job.specs import type_hint


class Why(NamedTuple):
    cause: str
    reason: str
    advice: str


def explain(hub: Parts, db: Reader, job: Job) -> Why:
    known = nodes.read_all(db)
    if job.state == "running":
        return _running(job, known)
    if job.is_final:
        return (job.state == "failed" and _refused(hub, job)) or _ended(job)
    running = queries.running(db)
    return (
        _with_transfer(without_worker(job.present_lane, known), job, known)
        or _refused(hub, job)
        or _waiting_to_retry(job, db.now)
        or _queue_full(job, queries.queue_limits(db).get(job.queue), running)
        or _with_transfer(_no_slot(hub, job, known, running), job, known)
        or Why("starting", "Nothing holds it back: it is about to start.", "Wait a moment.")
    )


def without_worker(lane: Lane, known: Sequence[NodeRow]) -> Why | None:
    """Why no node can take the jobs of a lane, however long they wait."""
    if lane.only_on is not None:
        named = [node for node in known if node.name == lane.only_on]
        if not named:
            hint = did_you_mean(lane.only_on, [node.name for node in known])
            reason = f"It must run on the node {lane.only_on!r}, which has never joined.{hint}"
            return Why("node_down", reason, _start_it(lane.only_on))
        known = named
    offering = [node for node in known if lane.command in node.job_types]
    if not offering:
        hint = type_hint(lane.command, {name for node in known for name in node.job_types})
        who = f"The node {lane.only_on!r} does not offer" if lane.only_on else "No node offers"
        return Why(
            "no_worker",
            f"{who} the job type {lane.command!r}.{hint}",
            f'Declare it as [job_types."{lane.command}"] in tockwork.toml, and the job starts by '
            "itself. If the name is wrong, cancel the job; job.types lists the right ones.",
        )
    if all(node.state != "up" for node in offering):
        node = offering[0]
        reason = f"It needs the node {node.name!r}, which is {node.state}."
        return Why("node_down", reason, _start_it(node.name))
    return None


def _with_transfer(why: Why | None, job: Job, known: Sequence[NodeRow]) -> Why | None:
    """Add why the master has not moved a job that waits for one node."""
    node = next((each for each in known if each.name == job.present_lane.only_on), None)
    if why is None or node is None or len(known) == 1 or why.cause == "no_worker":
        return why
    reason = why.reason
    if job.only_on != node.name:
        reason += " Its last attempt was lost there, and may still be running."
    if not transfer.is_allowed(job, node):
        more = "It has no `transfer`, so it is not moved."
        mend = " To have such jobs moved, set `transfer` on them or on that node."
    elif nodes.holder(known, "master") is None:
        more = "It has `transfer`, but no node is the master, so nothing is moved."
        mend = " To have it moved, set master = true on a node that is up."
    else:
        more, mend = "The master moves it once another node that offers its type has room.", ""
    return Why(why.cause, f"{reason} {more}", why.advice + mend)


def _start_it(node: str) -> str:
    return f"Start that node (tockwork serve --node {node}), or cancel the job and submit it anew."


def _running(job: Job, known: Sequence[NodeRow]) -> Why:
    node = next((each for each in known if each.name == job.node), None)
    if node and node.state == "down":
        reason = f"It started on the node {job.node!r}, which is down. It may still be running."
        if node.is_silent and not job.is_for_slurm:
            reason += f" It becomes lost unless that node is back by {iso(node.expires)}."
        advice = "Start that node again, and it posts the result. If it is gone, call node.forget."
        return Why("node_down", reason, advice)
    if job.cancelled_by:
        return Why(
            "running", f"{job.cancelled_by} cancelled it, and it is ending.", "Wait a moment."
        )
    if job.pending:
        return Why("pending", job.pending, "Wait for it to start, or end it with job.cancel.")
    where = f"in Slurm, as job {job.slurm_id}" if job.slurm_id else f"on {job.node!r}"
    reason = f"It is running {where}, since {iso(job.started)}."
    return Why("running", reason, "job.log shows its output, and job.cancel ends it.")


def _ended(job: Job) -> Why:
    when = iso(job.ended)
    if job.state == "succeeded":
        return Why(job.state, f"It ran, and succeeded at {when}.", "Nothing needs mending.")
    what, advice = {
        "failed": ("failed", "Read job.log, mend the cause, then call job.retry."),
        "cancelled": ("was cancelled", "job.retry queues it again."),
        "lost": ("was lost", "Check in job.log how far it got. job.retry runs it again."),
    }[job.state]
    return Why(job.state, f"It {what} at {when}. {job.error or ''}".strip(), advice)


def _refused(hub: Parts, job: Job) -> Why | None:
    if job_type := hub.job_types.get(job.command):
        try:
            job_type.admit(hub, job.caller, job.args)
        except Forbidden as refusal:
            advice = "Have an admin submit or store it again, or lower the job type's role."
            return Why("role", f"Its author's role is not enough. {refusal}", advice)
        except Refusal as refusal:
            advice = "Submit it again with the arguments that job.types describes."
            return Why("arguments", f"Its arguments do not fit its job type. {refusal}", advice)
    return None


def _waiting_to_retry(job: Job, now: float) -> Why | None:
    if job.not_before is None:
        return None
    return Why(
        "retry_wait",
        f"It is waiting to retry, in {max(job.not_before - now, 0):.0f} s, at {iso(job.not_before)} "
        f"(retry {job.retried} of {job.retries}). Attempt {job.attempt}: {job.error}",
        "Wait, or call job.retry to try now.",
    )


def _queue_full(job: Job, limit: int | None, running: Sequence[Row]) -> Why | None:
    occupants = [each for each in running if each.queue == job.queue]
    if limit is None or len(occupants) < limit:
        return None
    return Why(
        "queue_full",
        f"The queue {job.queue!r} is full: its limit is {limit}, and it runs {_listed(occupants)}.",
        "Wait for one to end, cancel one, or raise the limit with queue.put.",
    )


def _no_slot(hub: Parts, job: Job, known: Sequence[NodeRow], running: Sequence[Row]) -> Why | None:
    if (job_type := hub.job_types.get(job.command)) and not job_type.holds_slot:
        return None
    able = [
        node
        for node in known
        if node.state == "up"
        and job.command in node.job_types
        and job.present_lane.only_on in (None, node.name)
    ]
    uses = []
    for node in able:
        occupants = [each for each in running if each.node == node.name and each.holds_slot]
        if node.free_slots(len(occupants)):
            return None
        full = f"{node.name!r} has {node.settings['slots']}, and runs {_listed(occupants)}"
        uses.append(f"{node.name!r} starts nothing while {node.strain}" if node.strain else full)
    limit = "that limit" if any(node.strain for node in able) else "`slots`"
    return Why(
        "no_slot",
        f"There is no free slot: {'; '.join(uses)}.",
        f"Wait for a job to end, cancel one, or raise {limit} in tockwork.toml or by node.settings.",
    )


def _listed(jobs: Sequence[Row]) -> str:
    if not jobs:
        return "no job"
    return f"job{'s' * (len(jobs) > 1)} {first_few([str(job.id) for job in jobs], 20)}"
