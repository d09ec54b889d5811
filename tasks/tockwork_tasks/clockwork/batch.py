"""New runs, of one schedule or of hundreds, written with their jobs in a few statements."""

from collections.abc import Sequence
from typing import Any

from tockwork_server import events
from tockwork_server.jobs import submit
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Tx
from tockwork_tasks.clockwork import queries
from tockwork_tasks.clockwork.model import ORIGIN, Run, Schedule, moment
from tockwork_tasks.clockwork.queries import Load
from tockwork_tasks.clockwork.rules import Rule

NAMED_IN_EVENTS = 20


class Batch:
    """Each schedule gets one firing, or one line of runs, for the `load` that it had before."""

    def __init__(self, hub: Parts, tx: Tx) -> None:
        self._hub = hub
        self._tx = tx
        self.runs: list[Run] = []
        self._starting: list[Run] = []
        self._jobs: list[dict[str, Any]] = []
        self._model: tuple[object, dict[str, Any]] = None, {}  # the last job, and what made it
        self._schedules: dict[int, Schedule] = {}

    def fire(self, schedule: Schedule, load: Load | None, nominal: float, reason: str) -> Run:
        """One firing, which follows While busy.

        A run that fired after this nominal time, held up by jitter or a busy Hub, was not busy at
        that time. It makes this one wait, but never has it skipped.
        """
        run = self._add(schedule, nominal, reason)
        if load is None or schedule.while_busy == "parallel":
            self._start(schedule, run)
        elif schedule.while_busy == "skip" and load.since <= nominal:
            self._close(run, "skipped", "The run before it was still busy.")
        elif load.waiter_since is not None and load.waiter_since <= nominal:
            self._close(run, "skipped", "The run before it was still busy, and another waited.")
        return run

    def line_up(
        self, schedule: Schedule, load: Load | None, times: Sequence[float], reason: str
    ) -> None:
        """Runs that go one after another."""
        line = [self._add(schedule, nominal, reason) for nominal in times]
        if line and (load is None or (schedule.while_busy == "parallel" and not load.in_line)):
            self._start(schedule, line[0])

    def drop(self, schedule: Schedule, rule: Rule, until: float, note: str) -> Run:
        """One row for all of the schedule's times from its next one up to a moment."""
        assert schedule.next is not None
        span = moment(schedule.next), moment(until)
        run = self._add(schedule, schedule.next, "catch-up")
        run.count += rule.count(*span)
        run.through = max((each.timestamp() for each in rule.latest(*span, 1)), default=run.nominal)
        schedule.reached, schedule.last = run.through, run.number
        self._close(run, "dropped", note)
        return run

    def write(self) -> None:
        tx, changed = self._tx, list(self._schedules.values())
        ids = submit.enqueue_rows(self._hub, tx, self._jobs)
        for run, id in zip(self._starting, ids, strict=True):
            run.job = id
        queries.add_runs(tx, self.runs)
        queries.save_progress(tx, changed)
        if len(changed) > NAMED_IN_EVENTS:
            events.emit(tx, "run.changed", count=len(changed))
        else:
            for schedule in changed:
                events.emit(tx, "run.changed", name=schedule.name)

    def _add(self, schedule: Schedule, nominal: float, reason: str) -> Run:
        schedule.runs += 1
        run = Run(schedule.id, schedule.runs, nominal, reason, "waiting", self._tx.now)
        if reason in ("scheduled", "catch-up"):
            run.by_rule, schedule.reached = True, nominal
        self.runs.append(run)
        self._schedules[schedule.id] = schedule
        return run

    def _start(self, schedule: Schedule, run: Run) -> None:
        run.outcome, schedule.last = "running", run.number
        self._starting.append(run)
        what = schedule.command, id(schedule.options)  # == would take 1 for true
        kind = what, schedule.author, schedule.role, schedule.zone, run.nominal
        if self._model[0] != kind:
            self._model = kind, _job_row(self._tx, schedule, run)
        self._jobs.append(self._model[1] | {"owner": schedule.name})

    def _close(self, run: Run, outcome: str, note: str) -> None:
        run.outcome, run.note, run.ended = outcome, note, self._tx.now


def start_waiting(hub: Parts, tx: Tx, schedule: Schedule) -> None:
    """Give the oldest run that waits its job, if nothing is in its way any more."""
    run = queries.first_waiting(tx, schedule.id)
    parallel = schedule.while_busy == "parallel"
    if run and not queries.first_running(tx, schedule.id, in_line=parallel):
        [job] = submit.enqueue_rows(hub, tx, [_job_row(tx, schedule, run)])
        queries.give_job(tx, run, job)
        schedule.last = run.number


def _job_row(tx: Tx, schedule: Schedule, run: Run) -> dict[str, Any]:
    env = {"TOCKWORK_NOMINAL_TIME": str(schedule.local(run.nominal))}
    return submit.new_row(
        tx, schedule.caller, schedule.spec, origin=ORIGIN, owner=schedule.name, env=env
    )
