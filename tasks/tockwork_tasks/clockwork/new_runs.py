"""New runs, of one schedule or of hundreds, written with their jobs in a few statements."""

from collections.abc import Collection, Sequence

from tockwork_server import events
from tockwork_server.jobs import queries as job_table
from tockwork_server.jobs.model import NewJob
from tockwork_server.parts import Parts
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Tx
from tockwork_server.trail import Trail
from tockwork_tasks.clockwork import queries, run_queries
from tockwork_tasks.clockwork.model import (
    IN_LINE,
    NEXT_FIRING,
    ORIGIN,
    REMINDER,
    Backlog,
    RunRow,
    Schedule,
    Timing,
)
from tockwork_tasks.inbox.notify import LATE, MISSED

NAMED_IN_EVENTS = 20
ON_THE_DOT = 3  # seconds within which a reminder that is caught up is not late


class NewRuns:
    """Each schedule gets one firing, or one line of runs, for the `backlog` that it had before."""

    def __init__(self, hub: Parts, tx: Tx, trail: Trail = ()) -> None:
        self._hub = hub
        self._trail = list(trail) or None
        self._tx = tx
        self.runs: list[RunRow] = []
        self._starting: list[RunRow] = []
        self._replacing: list[RunRow] = []
        self._jobs: list[NewJob] = []
        self._schedules: dict[int, Schedule] = {}

    def fire(
        self, schedule: Schedule, backlog: Backlog | None, nominal: float, reason: str
    ) -> RunRow:
        """One firing, which follows While busy.

        A run that fired after this nominal time, held up by jitter or a busy Hub, was not busy at
        that time. It makes this one wait, but never has it skipped.
        """
        run = self._add(schedule, nominal, reason)
        if backlog is None or schedule.while_busy == "parallel":
            self._start(schedule, run)
        elif schedule.while_busy == "replace":
            self._replacing.append(run)
        elif schedule.while_busy == "skip" and backlog.since <= nominal:
            self._close(run, "skipped", "The run before it was still busy.")
        elif backlog.waiter_since is not None and backlog.waiter_since <= nominal:
            self._close(run, "skipped", "The run before it was still busy, and another waited.")
        return run

    def line_up(
        self,
        schedule: Schedule,
        backlog: Backlog | None,
        times: Sequence[float],
        reason: str,
        missed: int | None = None,
    ) -> None:
        """Runs that go one after another."""
        line = [self._add(schedule, nominal, reason) for nominal in times]
        if line:
            line[0].missed = missed
            if backlog is None or (schedule.while_busy == "parallel" and not backlog.in_line):
                self._start(schedule, line[0])

    def add_span(
        self, schedule: Schedule, timing: Timing, first: float, until: float, reason: str
    ) -> RunRow:
        """One row for a time, and for all that follow it up to a moment."""
        rule, run = timing.read(), self._add(schedule, first, reason)
        run.cover(rule, until)
        run.timing = list(timing)
        return run

    def drop(self, schedule: Schedule, timing: Timing, until: float, note: str) -> RunRow:
        """All of the schedule's times from its next one up to a moment."""
        assert schedule.next is not None
        run = self.add_span(schedule, timing, schedule.next, until, "catch-up")
        schedule.reached, schedule.last = run.through or run.nominal, run.number
        self._close(run, "dropped", note)
        return run

    def leave_out(self, schedule: Schedule, nominal: float) -> None:
        """The row of a time that is still to come."""
        reached = schedule.reached
        run = self._add(schedule, nominal, "scheduled")
        self._close(run, "skipped", "It was left out on request.")
        run.by_rule, run.outstanding, schedule.reached = None, None, reached

    def write(self) -> None:
        tx, changed = self._tx, list(self._schedules.values())
        ids = self._hub.jobs.enqueue(tx, self._jobs)
        for run, id in zip(self._starting, ids, strict=True):
            run.job = id
        run_queries.add_runs(tx, self.runs)
        queries.save_progress(tx, changed)
        announce(tx, [schedule.name for schedule in changed])
        if self._replacing:
            self._end_what_is_replaced()

    def _end_what_is_replaced(self) -> None:
        """The end of the job starts the run that waits for it."""
        tx, by = self._tx, {run.schedule: run for run in self._replacing}
        tx.exclude_others()  # a job's end locks the job and then the schedule
        run_queries.skip_replaced(tx, self._replacing, "A later run took its place.")
        for schedule, job in run_queries.running_jobs(tx, list(by)):
            who = NEXT_FIRING if by[schedule].by_rule else "a manual run"
            self._hub.jobs.cancel(tx, job_table.get(tx, job), who)

    def _add(self, schedule: Schedule, nominal: float, reason: str) -> RunRow:
        schedule.runs += 1
        run = RunRow(schedule.id, schedule.runs, nominal, reason, "waiting", self._tx.now)
        run.trail = self._trail
        if reason in ("scheduled", "catch-up"):
            run.by_rule, schedule.reached = True, nominal
        self.runs.append(run)
        self._schedules[schedule.id] = schedule
        return run

    def _start(self, schedule: Schedule, run: RunRow) -> None:
        run.outcome, schedule.last = "running", run.number
        self._starting.append(run)
        self._jobs.append(job_of(schedule, run, run.fired))

    def _close(self, run: RunRow, outcome: str, note: str) -> None:
        run.outcome, run.note, run.ended, run.outstanding = outcome, note, self._tx.now, run.count


def job_of(schedule: Schedule, run: RunRow, now: float) -> NewJob:
    env = {"TOCKWORK_NOMINAL_TIME": str(schedule.local(run.nominal))}
    if schedule.command == REMINDER and _is_late(schedule, run, now):
        env[MISSED] = str(run.missed or 0)
    author = Caller(schedule.author, schedule.role, trail=tuple(run.trail or ()))
    return NewJob(schedule.spec, author, ORIGIN, schedule.name, env)


def _is_late(schedule: Schedule, run: RunRow, now: float) -> bool:
    allowed = ON_THE_DOT if run.reason in IN_LINE else schedule.jitter + LATE
    return bool(run.missed) or now - run.nominal > allowed


def announce(tx: Tx, names: Collection[str]) -> None:
    if len(names) > NAMED_IN_EVENTS:
        events.emit(tx, "run.changed", count=len(names))
    else:
        events.emit_each(tx, "run.changed", ({"name": name} for name in names))
