"""What notices and clockwork.why say about runs."""

from tockwork_server.errors import Refusal
from tockwork_server.notices.inbox import Notice
from tockwork_tasks.clockwork.model import Run, Schedule
from tockwork_tasks.clockwork.queries import Record

HOW_TO_MEND = "Store it again with clockwork.put, with its rule and zone, or delete it."
HOW_TO_SWITCH_ON = (
    "Switch run_schedules (Run stored schedules) on, with node.settings or in tockwork.toml."
)

_OUTCOMES = {
    "waiting": "waits for the run before it",
    "running": "has not ended",
    "succeeded": "succeeded",
    "failed": "failed",
    "cancelled": "was cancelled",
    "lost": "was lost",
    "skipped": "was skipped",
    "dropped": "was dropped",
}
_OUTDATES = {
    "failed": ("schedule.recovered",),
    "lost": ("schedule.recovered",),
    "recovered": ("schedule.failed", "schedule.lost"),
}


def notice(schedule: Schedule, what: str, message: str, job: int | None = None) -> Notice:
    notify, outdates = schedule.options["notify"], _OUTDATES.get(what, ())
    return Notice(f"schedule.{what}", schedule.name, message, job, notify, outdates)


def of_run(schedule: Schedule, record: Record) -> str:
    run = record.run
    nominal, job = schedule.local(run.nominal), f" (job {run.job})" if run.job else ""
    if run.count > 1:
        text = f"{run.count:,} runs, from {nominal} to {schedule.local(run.through)}, were dropped."
    else:
        kind = "" if run.reason == "scheduled" or run.outcome == "dropped" else f"{run.reason} "
        text = f"The {kind}run of {nominal}{job} {_OUTCOMES[run.outcome]}."
    return f"{text} {run.note or record.error or ''}".strip()


def why_dropped(schedule: Schedule) -> str:
    cause = (
        "The stored schedule could not be read"
        if schedule.fault
        else "No node was firing then (the Hub was off or asleep, or run_schedules was off)"
    )
    policy = {
        "all": f"at_most lets only the newest {schedule.at_most} catch up",
        "once": "missed is 'once', so only the newest catches up",
        "none": "missed is 'none', so nothing catches up",
    }
    return f"{cause}, and {policy[schedule.missed]}."


def how_to_backfill(schedule: Schedule, run: Run) -> str:
    start, end = schedule.local(run.nominal), schedule.local(run.through or run.nominal)
    return f"To make up for that, call clockwork.backfill with start {start} and end {end}."


def fault(error: Exception) -> str:
    if isinstance(error, Refusal):
        return f"Its rule cannot be read: {error}"
    return "What is stored for it cannot be used; the Hub's log has the details."
