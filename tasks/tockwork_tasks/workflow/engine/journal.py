"""The one way in which an event of a workflow or of a task is recorded."""

from tockwork_server.notices import inbox
from tockwork_server.store.columns import storable
from tockwork_tasks.workflow.engine.rows import TaskRow
from tockwork_tasks.workflow.engine.run import Run
from tockwork_tasks.workflow.tables import events

LONGEST_MESSAGE = 4000

_NOTICES = {"stall": "stalled", "abort": "aborted"}


def record(run: Run, event: str, message: str, task: TaskRow | None = None) -> None:
    """Events have Cylc's names, where it has the event."""
    message = storable(message[:LONGEST_MESSAGE])
    about = {"task": task and task.id, "job": task and task.job}
    row = {"run": run.row.id, "time": run.tx.now, "event": event, "message": message, **about}
    run.tx.append(events, row)
    run.changed = True
    if task is None and (what := _NOTICES.get(event)):
        words = f"The workflow {run.row.name!r} has {what}. {message}"
        inbox.post(run.hub, run.tx, inbox.Notice(f"workflow.{what}", run.row.name, words))
