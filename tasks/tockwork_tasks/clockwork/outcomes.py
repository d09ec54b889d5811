"""What a job's end means for its run and its schedule, and how old runs end."""

from tockwork_server import events
from tockwork_server.errors import Conflict
from tockwork_server.jobs.model import Job
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Tx
from tockwork_tasks.clockwork import queries, words
from tockwork_tasks.clockwork.batch import start_waiting
from tockwork_tasks.clockwork.model import Run, Schedule

PRUNED_AT_ONCE = 1000


def ended(hub: Parts, tx: Tx, job: Job) -> None:
    run = queries.set_outcome(tx, job.id, job.state, job.ended)
    if run and (schedule := queries.by_id(tx, run.schedule)):
        events.emit(tx, "run.changed", name=schedule.name)
        _tell_people(hub, tx, schedule, run, job)
        start_waiting(hub, tx, schedule)


def reopened(hub: Parts, tx: Tx, job: Job) -> None:
    schedule = queries.find(tx, job.owner or "")
    other = schedule and queries.first_running(tx, schedule.id)
    if schedule and other and schedule.while_busy != "parallel":
        raise Conflict(
            f"The runs of {schedule.name!r} do not overlap, and its job {other.job} has not ended. "
            "Retry after that, or call clockwork.fire."
        )
    queries.set_outcome(tx, job.id, "running", None)
    events.emit(tx, "run.changed", name=job.owner)


def prune(hub: Parts, tx: Tx, before: float) -> bool:
    """A schedule's own row says how far it has fired, so no time fires again once its run is gone."""
    return queries.prune(tx, before, PRUNED_AT_ONCE) == PRUNED_AT_ONCE


def _tell_people(hub: Parts, tx: Tx, schedule: Schedule, run: Run, job: Job) -> None:
    failed = job.state in ("failed", "lost")
    if failed or (schedule.failing and job.state == "succeeded"):
        what = words.of_run(schedule, queries.Record(run, error=job.error))
        message = f"{schedule.name!r}{'' if failed else ' works again'}: {what}"
        kind = job.state if failed else "recovered"
        hub.inbox.post(tx, words.notice(schedule, kind, message, job.id))
        queries.change(tx, schedule.id, failing=failed)
