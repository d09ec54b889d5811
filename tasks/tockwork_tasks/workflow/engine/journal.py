"""The one way in which an event of a workflow or of a task is recorded."""

from collections.abc import Sequence

from tockwork_server.advice import Action
from tockwork_server.notices.inbox import Notice
from tockwork_server.store.columns import storable
from tockwork_server.store.transaction import Tx
from tockwork_tasks.workflow.definition.names import FAILED
from tockwork_tasks.workflow.engine.rows import RunEvent, TaskRow
from tockwork_tasks.workflow.engine.run import Run
from tockwork_tasks.workflow.tables import events

LONGEST_MESSAGE = 4000

_NOTICES = {("stall", "stalled"), ("abort", "aborted"), ("shutdown", "aborted")}


def record(
    run: Run, event: str, message: str, task: TaskRow | None = None, actions: Sequence[Action] = ()
) -> None:
    """Events have Cylc's names, where it has the event. `advance.close` sees to their handlers."""
    row, message = run.row, storable(message[:LONGEST_MESSAGE])
    run.changed = True
    if task:
        note(run.tx, row.id, event, message, task.id, task.job, task.submits or None)
        run.happened.append(RunEvent(event, message, task, task.job, task.submits, task.tries))
        if event == FAILED and run.first_failed is None:
            run.first_failed = task
        return
    note(run.tx, row.id, event, message)
    run.happened.append(RunEvent(event, message))
    if (event, row.state) in _NOTICES:
        words = f"The workflow {row.name!r} has {row.state}. {message}"
        notice = Notice(f"workflow.{row.state}", row.name, words, actions=actions or [ask_why(run)])
        run.hub.inbox.post(run.tx, notice)


def ask_why(run: Run) -> Action:
    return Action("Ask what would mend it", "workflow.why", {"name": run.row.name})


def note(
    tx: Tx,
    run: int,
    event: str,
    message: str,
    task: str | None = None,
    job: int | None = None,
    submit: int | None = None,
) -> None:
    """Only the line in the record, which no handler hears of."""
    row = {
        "run": run,
        "time": tx.now,
        "event": event,
        "message": message,
        "task": task,
        "job": job,
        "submit": submit,
    }
    tx.append(events, row)
