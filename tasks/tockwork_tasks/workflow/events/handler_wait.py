"""What follows an event waits briefly for its handlers, so that a handler's broadcast lands first.

Cylc promises no such order, but takes so long to submit a job that workflows have come to rely on it.
"""

from tockwork_tasks.workflow.definition.conditions import leaves
from tockwork_tasks.workflow.engine import queries, task_pool
from tockwork_tasks.workflow.engine.rows import Gate, TaskRow
from tockwork_tasks.workflow.engine.run import Run
from tockwork_tasks.workflow.events import outbox


def hold_back(run: Run, ready: list[TaskRow]) -> list[TaskRow]:
    """Gives those that can be submitted now. The others are put at Gate.HANDLERS.

    An instance follows its own events, those of its parents, and the workflow's startup.
    """
    if (run.row.handlers_until or 0) <= run.tx.now:
        return ready
    deadlines = {
        row.what["id"]: row.time + outbox.LONGEST_WAIT
        for row in outbox.first_tries(run.tx, run.row.id, run.tx.now - outbox.LONGEST_WAIT)
        if row.what["id"] or row.what["values"]["event"] == "startup"
    }
    for task in ready if deadlines else ():
        parents = leaves(task_pool.prerequisites(run, task))
        sources = {
            None,
            task.id,
            *(run.flow.id_of(each.point, each.task) for each in parents),
        }
        until = max((deadlines[id] for id in sources if id in deadlines), default=None)
        if until and not task.forced:
            task.gate, task.due = Gate.HANDLERS, min(until, task.due or until)
    return [task for task in ready if task.gate != Gate.HANDLERS]


def let_go(run: Run, event_time: float) -> None:
    """A handler has ended, so the run's timer looks again at what may have waited for it."""
    if run.row.count(Gate.HANDLERS) and queries.make_due(
        run.tx, run.row.id, Gate.HANDLERS, event_time + outbox.LONGEST_WAIT
    ):
        run.wake_at(run.tx.now)
        run.save()
