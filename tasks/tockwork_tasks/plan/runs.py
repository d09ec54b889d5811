"""Every change of a run's state: its start, end, cancelling, resuming and taking over."""

from dataclasses import dataclass
from typing import Any

from tockwork_server import events, trail
from tockwork_server.errors import Conflict
from tockwork_server.jobs import queries as job_table
from tockwork_server.jobs.model import Job
from tockwork_server.notices.inbox import Notice
from tockwork_server.parts import Parts
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.plan import queries, why
from tockwork_tasks.plan.inspection import Inspection
from tockwork_tasks.plan.model import Plan, refuse
from tockwork_tasks.plan.rows import RunRow, StoredPlan
from tockwork_tasks.plan.targets import Digests
from tockwork_tasks.stored_work import guarding_role

TOPIC = "plans"  # there may be a run to drive, or to let go of
LEASE = 20.0  # seconds


@dataclass
class Launch:
    """A run that is about to start."""

    name: str | None
    document: dict[str, Any]
    rights: Caller
    awaited: bool = False  # by the step that starts it
    expected: Digests | None = None  # what an approval was given for


def topic_of(id: int) -> str:
    """Signalled when the run ends."""
    return f"plan:{id}"


async def ended(hub: Parts, id: int, timeout: float | None) -> RunRow:
    """The run once it has ended, or as it stands when the time is up."""
    return await hub.store.wait(
        topic_of(id), lambda db: queries.run(db, id), lambda run: bool(run.ended), timeout
    )


def rights_for(stored: StoredPlan, caller: Caller, vars: dict[str, Any]) -> Caller:
    """A stored plan has its author's rights. Whoever gives it variables has a hand in it too."""
    author = Caller(stored.author, stored.role)
    return caller if vars and not caller.may(author.role) else author


def caller_of(run: RunRow) -> Caller:
    """Who makes the calls of its steps."""
    led_here = filter(None, run.ancestors)  # 0.1.0 noted a plan without a name as null
    return Caller(run.author, run.role, trail=(*led_here, trail.link("plan", run.name, run.id)))


def start(hub: Parts, tx: Tx, launch: Launch, by: Caller, job: Job | None) -> int:
    trail.refuse_a_loop(by.trail, "plan", launch.name)
    plan = Plan.of(launch.document)
    row = RunRow(
        id=0,
        name=launch.name,
        state="running",
        error=None,
        atomic=plan.atomic,
        total=len(plan.steps),
        done=0,
        calls=0,
        characters=0,
        author=launch.rights.name,
        role=launch.rights.role,
        started_by=by.name,
        job=job.id if job else None,
        ancestors=list(by.trail),
        quiet=launch.awaited or (job is not None and _tells_or_retries(job)),
        **_driven_here(hub, tx),
        epoch=0,
        turn=0,
        created=tx.now,
        ended=None,
    )
    id = queries.add_run(tx, row, launch.document, plan.steps)
    if launch.expected is not None:
        queries.expect(tx, id, launch.expected)
    _announce(tx, id, "running")
    return id


def end(hub: Parts, tx: Tx, run: RunRow, state: str, error: str | None = None) -> None:
    queries.change_run(tx, run.id, state=state, error=error, ended=tx.now)
    _announce(tx, run.id, state)
    if state == "failed" and not run.quiet:
        which = f"the plan {run.name!r}" if run.name else "a plan"
        run = queries.run(tx, run.id)
        message = f"Run {run.id} of {which} failed. {error} {why.how_to_go_on(tx, run)}"
        subject, actions = run.name or f"run {run.id}", why.actions(tx, run)
        hub.inbox.post(tx, Notice("plan.failed", subject, message, run.job, actions=actions))


def cancel(hub: Parts, tx: Tx, id: int, by: str) -> None:
    """End a run, and the plan that it waits for. The jobs that it submitted go on."""
    run = queries.run(tx, id)
    if run.state == "running":
        queries.change_step(tx, id, run.done + 1, state="cancelled")
        end(hub, tx, run, "cancelled", f"Cancelled by {by}.")
        if child := queries.awaited_plan(tx, run):
            cancel(hub, tx, child.id, by)


def require_to_resume(hub: Parts, db: Reader, run: RunRow, by: Caller) -> None:
    if not by.may(run.role):
        document = queries.document(db, run.id)
        faults = Inspection(hub, by, document, None).faults
        refuse([each for each in faults if each.step and each.step.number > run.done])
        left = {"plan": document["steps"][run.done :]}
        by.require(guarding_role(hub, run.role, "plan.run", left), f"The rest of run {run.id}")


def resume(hub: Parts, tx: Tx, run: RunRow, by: Caller, *, awaited: bool = False) -> None:
    """Go on from the step that stopped a run, with no more rights than the caller has."""
    if run.state not in why.STOPPED:
        advice = "Wait for its end." if run.state == "running" else "Run the plan anew."
        raise Conflict(f"Run {run.id} has not failed, so there is nothing to resume. {advice}")
    why.refuse_in_vain(tx, run)
    rights = {} if by.may(run.role) else {"author": by.name, "role": by.role}
    if job := _job_left_behind(tx, run):
        hub.jobs.follow_again(tx, job, {"id": run.id})
    quiet = awaited or (job is not None and _tells(job))
    queries.reopen_steps(tx, run.id, run.done)
    again = {"state": "running", "error": None, "ended": None, "quiet": quiet}
    queries.change_run(tx, run.id, **again, **rights)
    take_over(hub, tx, run)
    child = queries.awaited_plan(tx, run)
    if child and child.state in why.STOPPED:
        require_to_resume(hub, tx, child, by)
        resume(hub, tx, child, by, awaited=True)


def take_over(hub: Parts, tx: Tx, run: RunRow) -> None:
    """From here on, the commits of the run's earlier driver are refused."""
    queries.change_run(tx, run.id, epoch=run.epoch + 1, **_driven_here(hub, tx))
    _announce(tx, run.id, "running")


def _job_left_behind(tx: Tx, run: RunRow) -> Job | None:
    """The job whose latest attempt ended with this run."""
    job = run.job and job_table.find(tx, run.job)
    if not job or not (job.is_final or job.not_before is not None):
        return None
    return job if (job.handle or job.result or {}).get("id") == run.id else None


def _tells(job: Job) -> bool:
    return job.origin == "clockwork" or (job.origin is None and bool(job.notify))


def _tells_or_retries(job: Job) -> bool:
    return _tells(job) or job.retried < job.retries


def _driven_here(hub: Parts, tx: Tx) -> dict[str, Any]:
    return {"driver": hub.node.id, "lease": tx.now + LEASE}


def _announce(tx: Tx, id: int, state: str) -> None:
    events.emit(tx, "plan.changed", id=id, state=state)
    tx.signal(TOPIC)
    tx.signal(topic_of(id))
