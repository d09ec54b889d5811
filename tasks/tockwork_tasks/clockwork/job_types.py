"""clockwork.fire and clockwork.backfill as jobs, which last as long as the runs that they make."""

from collections.abc import Iterator
from functools import partial

from tockwork_server import events, trail
from tockwork_server.errors import Conflict
from tockwork_server.handlers import BY_ITS_STARTER, Call, Result, Work
from tockwork_server.jobs import queries as job_table
from tockwork_server.jobs.model import Cause, Job, Outcome, Spec, job_topic
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.clockwork import history, queries, run_queries, words
from tockwork_tasks.clockwork.model import ORIGIN, Schedule


def refuse_a_loop(db: Reader, call: Call, schedule: Schedule) -> None:
    """A schedule must not fire itself, nor a job wait for a run that waits for that job."""
    if call.job:
        _refuse_a_deadlock(db, call.job, schedule)
    trail.refuse_a_loop(call.caller.trail, ORIGIN, schedule.name)


def _refuse_a_deadlock(db: Reader, job: Job, schedule: Schedule) -> None:
    """It looks ahead, since two schedules that each fire by their rule are in no common trail."""
    own = {(ORIGIN, schedule.name), (job.origin, job.owner)}
    seen: set[tuple[str, str]] = set()
    ahead = [schedule]
    while ahead:
        for space, name in set(_awaited(ahead.pop().spec)) - seen:
            if (space, name) in own:
                raise Conflict(
                    f"A run of {schedule.name!r} would start {name!r} again, and so wait for "
                    "itself. To repeat work, give its schedule a rule such as 'every 10 seconds'.",
                    field="name",
                )
            seen.add((space, name))
            if space == ORIGIN and (other := queries.find(db, name)):
                ahead.append(other)


def _awaited(spec: Spec) -> Iterator[tuple[str, str]]:
    """The schedules and workflows that a job starts and waits for, each with its namespace."""
    args = spec.get("args", {})
    match spec["command"], args:
        case "clockwork.fire" | "clockwork.backfill" | "workflow.play", {"name": name}:
            yield spec["command"].partition(".")[0], name
        case "job.submit", {"command": _}:
            yield from _awaited(args)
        case "job.submit_many", {"jobs": specs}:
            for each in specs:
                yield from _awaited(each)


def _span(started: Result) -> tuple[int, int]:
    numbers = [run["number"] for run in started.get("items", [started])]
    return min(numbers, default=0), max(numbers, default=0)


def _next_to_end(started: Result, db: Reader) -> int | None:
    """The job of the first of these runs that is not over, or else the job that it waits behind."""
    schedule = queries.find(db, started["name"])
    run = schedule and run_queries.first_open(db, schedule.id, *_span(started))
    if run and not run.job:
        run = run_queries.first_running(db, run.schedule)
    return run.job if run else None


def _outcome(started: Result, db: Reader) -> Outcome:
    name = started["name"]
    if (schedule := queries.find(db, name)) is None:
        return Outcome(Cause.CANCELLED, started, f"The schedule {name!r} was deleted.")
    for record in history.unsuccessful(db, schedule.id, *_span(started)):
        if record.run.outcome != "skipped":
            return Outcome(Cause.FAILED, started, f"{name!r}: {words.of_run(schedule, record)}")
    return Outcome(Cause.SUCCEEDED, started)


async def _follow(hub: Parts, started: Result) -> Outcome:
    look = partial(_next_to_end, started)
    while job := await hub.store.read(look):
        await hub.store.wait(job_topic(job), look, lambda now: now != job)
    return await hub.store.read(partial(_outcome, started))


def _cancel(hub: Parts, tx: Tx, started: Result) -> None:
    if (schedule := queries.find(tx, started["name"])) is None:
        return
    # Those that wait go first, since the end of a job would start one of them.
    open_runs = [each.run for each in history.unsuccessful(tx, schedule.id, *_span(started))]
    for run in sorted(open_runs, key=lambda run: run.job is not None):
        if run.job:
            hub.jobs.cancel(tx, job_table.get(tx, run.job), BY_ITS_STARTER)
        elif run.outcome == "waiting":
            run_queries.skip(tx, run, "The job that asked for this run was ended.")
    events.emit(tx, "run.changed", name=schedule.name)


WORK = Work(_follow, _cancel)
