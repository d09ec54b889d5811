"""What notices and clockwork.why say about runs."""

from collections.abc import Sequence

from tockwork_server.advice import Action
from tockwork_server.errors import Refusal, counted
from tockwork_server.notices.inbox import Notice
from tockwork_tasks.clockwork.model import RunRecord, RunRow, Schedule, has_time
from tockwork_tasks.job.why import set_node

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
    "failed": ("schedule.recovered", "schedule.overdue"),
    "lost": ("schedule.recovered", "schedule.overdue"),
    "overdue": ("schedule.recovered",),
    "recovered": ("schedule.failed", "schedule.lost", "schedule.overdue"),
}
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def notice(
    schedule: Schedule,
    what: str,
    message: str,
    job: int | None = None,
    actions: Sequence[Action] = (),
) -> Notice:
    notify, outdates = schedule.options["notify"], _OUTDATES.get(what, ())
    return Notice(f"schedule.{what}", schedule.name, message, job, notify, outdates, actions)


def how_it_stands(schedule: Schedule, run: RunRow) -> str:
    """A sentence without its full stop."""
    nominal, job = schedule.local(run.nominal), f" (job {run.job})" if run.job else ""
    if run.count > 1:
        what = "wait for their turn" if run.outcome == "waiting" else f"were {run.outcome}"
        return f"{run.count:,} runs, from {nominal} to {schedule.local(run.through)}, {what}"
    kind = "" if run.reason == "scheduled" or run.outcome == "dropped" else f"{run.reason} "
    return f"The {kind}run of {nominal}{job} {_OUTCOMES[run.outcome]}"


def of_run(schedule: Schedule, record: RunRecord, *, with_cause: bool = True) -> str:
    run = record.run
    text = f"{how_it_stands(schedule, run)}."
    if run.outstanding and run.outstanding < run.count:
        text += f" Backfills have made up {run.count - run.outstanding:,} of them."
    return f"{text} {run.note or record.error or ''}".strip() if with_cause else text


def duration(seconds: float) -> str:
    for unit, length in _UNITS:
        if seconds >= 2 * length:
            return f"{round(seconds / length, 1):,g} {unit}s"
    return f"{round(max(seconds, 0), 2 if seconds < 10 else 0):g} s"


def why_dropped(schedule: Schedule, *, as_one_message: bool) -> str:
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
    rule = "one late reminder stands for them all" if as_one_message else policy[schedule.missed]
    return f"{cause}, and {rule}."


def backfills(schedule: Schedule, run: RunRow) -> list[Action]:
    """What makes up for the times of a row that got no job."""
    if not run.outstanding or run.outstanding < 0:
        return []
    if run.outcome == "skipped":  # only a dropped row keeps its times through a change of rule
        rule = schedule.readable_rule()
        if not (rule and has_time(rule, run.nominal)):
            return []
    span = {"start": schedule.local(run.nominal), "end": schedule.local(run.through or run.nominal)}
    label = f"Backfill {counted(run.outstanding, 'run')}"
    return [Action(label, "clockwork.backfill", {"name": schedule.name, **span})]


def ask_why(name: str) -> Action:
    return Action("Ask how it stands", "clockwork.why", {"name": name})


def run_now(name: str) -> Action:
    return Action("Run now", "clockwork.fire", {"name": name})


def switch_on(node: str) -> Action:
    return set_node(f"Run schedules on {node}", node, run_schedules=True)


def fault(error: Exception) -> str:
    if isinstance(error, Refusal):
        return f"Its rule cannot be read: {error}"
    return "What is stored for it cannot be used; the Hub's log has the details."
