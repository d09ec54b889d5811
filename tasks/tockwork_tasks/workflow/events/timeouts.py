"""A run's four timeouts, and the three of a task."""

from tockwork_tasks.workflow.engine import journal
from tockwork_tasks.workflow.engine.rows import Countdown, Gate, RunEvent, RunRow, TaskRow
from tockwork_tasks.workflow.engine.run import Run
from tockwork_tasks.workflow.events import enqueue, settings

WORKFLOW, STALL = "workflow timeout", "stall timeout"
INACTIVITY, RESTART = "inactivity timeout", "restart timeout"
SUBMISSION, EXECUTION, LATE = "submission timeout", "execution timeout", "late"

_WORDS = {
    WORKFLOW: "It has been running for {:g} s, which is its workflow timeout.",
    STALL: "It has been stalled for {:g} s, which is its stall timeout.",
    INACTIVITY: "No job was submitted or heard from for {:g} s, which is its inactivity timeout.",
    RESTART: "Nothing was triggered for {:g} s, which is its restart timeout.",
}


def configure(run: Run) -> None:
    """For a play or a reload. A timer that is already counting keeps its start."""
    run.row.task_events = settings.of_site_for_tasks(run)
    for event in {WORKFLOW, INACTIVITY, *(run.row.timers or ())}:
        since, _ = (run.row.timers or {}).get(event, (run.tx.now, None))
        _set(run.row, event, since, settings.of_workflow(run, "events", event))


def start(run: Run, event: str) -> None:
    _set(run.row, event, run.tx.now, settings.of_workflow(run, "events", event))


def reset(run: Run) -> None:
    for event in run.row.timers or ():
        start(run, event)


def cancel(row: RunRow, event: str) -> None:
    _set(row, event, None, None)


def ring(run: Run) -> list[RunEvent]:
    """Bring the timers in line with the run, and record those that have run out."""
    row = run.row
    if not row.is_live or not (row.timers or row.state == "stalled"):
        return []
    _follow(run)
    rung = []
    for event, (since, seconds) in (row.timers or {}).items():
        if since is None:
            continue
        if since + seconds > run.sure_now or row.behind:  # news that is yet to come may reset it
            run.wake_at(since + seconds)
            continue
        _set(row, event, None, seconds)
        journal.record(run, event, _WORDS[event].format(seconds))
        rung.append(run.happened[-1])
    return rung


def aborts(run: Run, event: str) -> bool:
    return event != RESTART and bool(settings.of_workflow(run, "events", f"abort on {event}"))


def time_job(run: Run, task: TaskRow) -> None:
    """For when an instance's job has just been submitted, or has just started."""
    seconds = settings.of_task(run, task, SUBMISSION if task.state == "submitted" else EXECUTION)
    task.due = None if seconds is None else (task.started or run.tx.now) + seconds


def ring_for_job(run: Run, task: TaskRow) -> None:
    task.due = None
    if task.state == "submitted":
        journal.record(run, SUBMISSION, "Its job has not started within the timeout.", task)
    else:
        journal.record(run, EXECUTION, "Its job has run past the timeout, and goes on.", task)


def watch_lateness(run: Run, task: TaskRow) -> None:
    """For a waiting instance, once it has found its gate."""
    cycling = run.flow.cycling
    if cycling.is_integer or task.late or task.submits:
        return
    if not (offset := settings.of_task(run, task, "late offset")):
        return
    if (moment := cycling.wall_clock(task.point) + offset) <= run.sure_now:
        task.late = True
        journal.record(run, LATE, f"It had not run {offset:g} s after its cycle point.", task)
    else:
        task.due = min(moment, task.due or moment)


def _follow(run: Run) -> None:
    row, timers = run.row, run.row.timers or {}
    if row.state != "stalled":
        cancel(row, STALL)
    elif STALL not in timers:
        start(run, STALL)
    if RESTART in timers and row.count(*set(Gate) - {Gate.RUNAHEAD}):
        cancel(row, RESTART)
    if INACTIVITY in timers and any(_is_activity(run, what) for what in run.happened):
        _set(row, INACTIVITY, run.tx.now, timers[INACTIVITY].seconds)


def _is_activity(run: Run, what: RunEvent) -> bool:
    if what.event in (SUBMISSION, EXECUTION, LATE, "expired"):
        return False
    return what.event == "message" or enqueue.is_task_event(run, what)


def _set(row: RunRow, event: str, since: float | None, seconds: float | None) -> None:
    others = {name: timer for name, timer in (row.timers or {}).items() if name != event}
    row.timers = (
        others if seconds is None else others | {event: Countdown(since, seconds)}
    ) or None
