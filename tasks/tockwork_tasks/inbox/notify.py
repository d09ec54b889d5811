"""The `notify` job type."""

from functools import partial
from typing import Any

from tockwork_schemas import load_type
from tockwork_server.jobs.model import Cause, Job, Outcome
from tockwork_server.parts import Parts
from tockwork_server.roles import Caller
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.job_type import JobType
from tockwork_server.store.transaction import Tx
from tockwork_tasks.inbox import queries, sending

# The job waits only for the first try. If it lasted through the retries, one broken notifier would
# keep a schedule's later reminders from the inbox and from every other notifier.
FIRST_TRY = 30
LATE = 60  # seconds after which a reminder says when it was due
MISSED = "TOCKWORK_MISSED"  # in a late reminder's `env`: how many earlier times it stands for


def _chosen(args: dict[str, Any]) -> list[str] | None:
    to = args.get("to")
    return [to] if isinstance(to, str) else to


def _vet(hub: Parts, author: Caller, args: dict[str, Any]) -> None:
    hub.shared.require_notifiers(_chosen(args) or (), "to")


async def _run(hub: Parts, attempt: Attempt) -> Outcome:
    if attempt.early_end:
        return attempt.early_end
    posted = await attempt.write_once(partial(_post, hub, attempt))
    if posted is None:
        return Outcome(Cause.LOST)  # the attempt is no longer this node's, so nothing is recorded
    notice, ids = posted
    look = partial(queries.deliveries_by_id, ids=ids)
    first_tries = hub.store.wait(sending.topic_of(notice), look, _all_tried, FIRST_TRY)
    if (tried := await attempt.unless_stopped(first_tries)) is None:
        return attempt.stop.result()
    return Outcome(Cause.SUCCEEDED, {"notice": notice, "deliveries": tried})


def _post(hub: Parts, attempt: Attempt, tx: Tx) -> tuple[int, list[int]]:
    message = attempt.args["message"] + _lateness(attempt.job, tx.now)
    return hub.inbox.remind(tx, message, attempt.job.id, _chosen(attempt.args))


def _lateness(job: Job, now: float) -> str:
    env = job.env or {}
    due = env.get("TOCKWORK_NOMINAL_TIME")
    if not due or (MISSED not in env and now - job.created <= LATE):
        return ""
    missed = int(env.get(MISSED, 0))
    more = (
        f" {missed:,} earlier {'one was' if missed == 1 else 'ones were'} missed." if missed else ""
    )
    return f"\n\n(Late: it was due on {due[:10]} at {due[11:19].removesuffix(':00')}.{more})"


def _all_tried(states: list[dict[str, Any]]) -> bool:
    return all(each["state"] == "sent" or each["error"] for each in states)


def job_types(hub: Parts) -> list[JobType]:
    about = (
        "Tell people something, as for a reminder. "
        "The message goes to the inbox and to the notifiers."
    )
    schema, vet = load_type("notify_args"), partial(_vet, hub)
    return [JobType("notify", about, partial(_run, hub), schema, vet=vet, holds_slot=False)]
