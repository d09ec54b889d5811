"""The notices that a run's end gives."""

from tockwork_server.advice import read_log
from tockwork_server.jobs.model import Job
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Tx
from tockwork_tasks.clockwork import history, output, queries, words
from tockwork_tasks.clockwork.model import NEXT_FIRING, RunRecord, RunRow, Schedule
from tockwork_tasks.job import why as job_why


def tell(hub: Parts, tx: Tx, schedule: Schedule, run: RunRow, job: Job) -> None:
    """It changes `schedule` as it does the row, for that schedule's next job in the same list."""
    before = _health(schedule)
    what = words.of_run(schedule, RunRecord(run, error=job.error))
    if schedule.overdue_job == job.id:
        schedule.overdue_job = None
    if job.state in ("failed", "lost"):
        _failed(hub, tx, schedule, job, what)
    elif job.state == "succeeded":
        _succeeded(hub, tx, schedule, job, what)
    elif job.cancelled_by == NEXT_FIRING and _is_never_done(tx, schedule, run):
        _replaced(hub, tx, schedule, job, what)
    if (after := _health(schedule)) != before:
        queries.change(tx, schedule.id, **after)


def _health(schedule: Schedule) -> dict[str, object]:
    names = ("failing", "overdue_job", "success_due", "output_digest")
    return {name: getattr(schedule, name) for name in names}


def _failed(hub: Parts, tx: Tx, schedule: Schedule, job: Job, what: str) -> None:
    amount = output.LAST_LINES if schedule.notify_on == "failure" else output.WHOLE
    message = f"{schedule.name!r}: {what}{_where(job)}{output.section(hub, tx, job, amount)}"
    actions = job_why.ended(hub, tx, job).actions
    hub.inbox.post(tx, words.notice(schedule, job.state, message, job.id, actions))
    schedule.failing = True
    if schedule.notify_on == "change":
        schedule.output_digest = output.digest(hub, tx, job)


def _succeeded(hub: Parts, tx: Tx, schedule: Schedule, job: Job, what: str) -> None:
    if schedule.success_within and schedule.success_due is None:
        schedule.success_due = (job.ended or tx.now) + schedule.success_within
    if schedule.failing and schedule.overdue_job is None:
        message = f"{schedule.name!r} works again: {what}"
        hub.inbox.post(tx, words.notice(schedule, "recovered", message, job.id))
        schedule.failing = False
    if schedule.notify_on == "failure":
        return
    if schedule.notify_on == "change":
        last, schedule.output_digest = schedule.output_digest, output.digest(hub, tx, job)
        if last == schedule.output_digest:
            return
    printed = output.section(hub, tx, job, output.WHOLE)
    if printed or schedule.notify_on != "output":
        message = f"{schedule.name!r}: {what}{_where(job)}{printed or ' It printed nothing.'}"
        actions = [read_log(job.id)] if printed else []
        hub.inbox.post(tx, words.notice(schedule, "output", message, job.id, actions))


def _is_never_done(tx: Tx, schedule: Schedule, replaced: RunRow) -> bool:
    """Else `replace` would end each hung job before it is overdue, and nobody would hear."""
    if schedule.failing or schedule.warn_after:
        return False
    earlier = history.outcome_before(tx, replaced)
    return earlier is None or earlier == "cancelled"


def _replaced(hub: Parts, tx: Tx, schedule: Schedule, job: Job, what: str) -> None:
    message = f"{schedule.name!r} is overdue: its runs do not end before the next firing. {what}"
    message += _where(job) + output.section(hub, tx, job, output.LAST_LINES)
    actions = [read_log(job.id)] if job.has_begun else []
    actions.append(words.ask_why(schedule.name))
    hub.inbox.post(tx, words.notice(schedule, "overdue", message, job.id, actions))
    schedule.failing = True


def _where(job: Job) -> str:
    if not (job.has_begun and job.started and job.ended):
        return ""
    return f"\nIt ran for {words.duration(job.ended - job.started)} on the node {job.node!r}."
