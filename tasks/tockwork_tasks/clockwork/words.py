"""What notices and clockwork.why say about runs."""

from collections.abc import Sequence

from tockwork_server.advice import Action
from tockwork_server.errors import Refusal
from tockwork_server.notices.inbox import Notice
from tockwork_tasks.clockwork.model import Run, Schedule, moment
from tockwork_tasks.clockwork.queries import Record
from tockwork_tasks.job.why import set_node

LARGEST_BACKFILL = 1000

HOW_TO_MEND = "Store it again with its rule and zone, or delete it."
HOW_TO_SWITCH_ON = "Switch run_schedules (Run stored schedules) on in a node's settings."
HOW_TO_START = "Start one with the command 'tockwork serve'."
HOW_TO_BACKFILL = "A backfill makes up for that."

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


def notice(
    schedule: Schedule,
    what: str,
    message: str,
    job: int | None = None,
    actions: Sequence[Action] = (),
) -> Notice:
    notify, outdates = schedule.options["notify"], _OUTDATES.get(what, ())
    return Notice(f"schedule.{what}", schedule.name, message, job, notify, outdates, actions)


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
        "all": f"only the newest {schedule.at_most} may catch up",
        "once": "the schedule lets only the newest missed run catch up",
        "none": "the schedule lets no missed run catch up",
    }
    return f"{cause}, and {policy[schedule.missed]}."


def backfills(schedule: Schedule, run: Run) -> list[Action]:
    """What makes up for a run that had no job, or for as many of its newest times as one call may."""
    if run.outcome not in ("dropped", "skipped") or not (rule := schedule.readable_rule()):
        return []
    first, last = run.nominal, run.through or run.nominal
    label = f"Backfill {run.count:,} run{'s' * (run.count > 1)}"
    if run.count > LARGEST_BACKFILL:
        newest = rule.latest(moment(first), moment(last), LARGEST_BACKFILL)
        first = newest[0].timestamp() if newest else first
        label = f"Backfill the newest {LARGEST_BACKFILL:,} runs"
    span = {"start": schedule.local(first), "end": schedule.local(last)}
    return [Action(label, "clockwork.backfill", {"name": schedule.name, **span})]


def run_now(name: str) -> Action:
    return Action("Run now", "clockwork.fire", {"name": name})


def switch_on(node: str) -> Action:
    return set_node(f"Run schedules on {node}", node, run_schedules=True)


def fault(error: Exception) -> str:
    if isinstance(error, Refusal):
        return f"Its rule cannot be read: {error}"
    return "What is stored for it cannot be used; the Hub's log has the details."
