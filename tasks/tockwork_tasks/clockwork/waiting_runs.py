"""Starting the runs that wait.

The rest of a long backfill waits as one row, from which each run is split off when its turn comes.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.clockwork import history, queries, run_queries
from tockwork_tasks.clockwork.model import RunRow, Schedule, moment
from tockwork_tasks.clockwork.new_runs import job_of
from tockwork_tasks.clockwork.rules import Rule

LOOKED_UP_AT_ONCE = 1000


def start_waiting(hub: Parts, tx: Tx, schedule: Schedule) -> None:
    """Give the next run that waits its job, if nothing is in its way any more."""
    parallel = schedule.while_busy == "parallel"
    while (run := _next(tx, schedule)) and not run_queries.first_running(
        tx, schedule.id, in_line=parallel
    ):
        if single := _split_off(tx, schedule, run) if run.through else run:
            [job] = hub.jobs.enqueue(tx, [job_of(schedule, single, tx.now)])
            run_queries.give_job(tx, single, job)
            schedule.last = single.number
            return


def uncovered(
    db: Reader, schedule: int, rule: Rule, first: float, last: float, *, again: bool
) -> Iterator[float]:
    """A rule's times in a span, less those that are on their way or, unless `again`, succeeded."""
    allowed = (None, "succeeded") if again else (None,)
    times, size = rule.between(moment(first - 1), moment(last)), 1
    while some := [each.timestamp() for each in islice(times, size)]:
        covered = history.covered_times(db, schedule, some[0], some[-1])
        yield from (each for each in some if covered.get(each) in allowed)
        size = min(10 * size, LOOKED_UP_AT_ONCE)


def _next(db: Reader, schedule: Schedule) -> RunRow | None:
    """The oldest. But a firing goes before the rest of a long backfill, and one that replaces first."""
    run = run_queries.first_waiting(db, schedule.id)
    if run and (run.through or schedule.while_busy == "replace"):
        return run_queries.first_waiting(db, schedule.id, not_in_line=True) or run
    return run


def _split_off(tx: Tx, schedule: Schedule, rest: RunRow) -> RunRow | None:
    """The row's first time that is still wanted, as a run. For its last, the row itself is that."""
    assert rest.through
    rule, span = rest.readable_rule(), (rest.nominal, rest.through)
    time = rule and next(uncovered(tx, schedule.id, rule, *span, again=bool(rest.again)), None)
    if not (rule and time):
        run_queries.skip(tx, rest, "These times had been run by then.")
        return None
    run = replace(rest, nominal=time, count=1, through=None, timing=None, again=None)
    following = rule.next_after(moment(time))
    if following is None or following.timestamp() > rest.through:
        run_queries.change_run(tx, rest, nominal=time, count=1, through=None, timing=None)
        return run
    passed = rule.count(moment(rest.nominal - 1), moment(time))
    run_queries.change_run(tx, rest, nominal=following.timestamp(), count=rest.count - passed)
    schedule.runs += 1
    run.number, run.part_of = schedule.runs, rest.number
    run_queries.add_runs(tx, [run])
    queries.change(tx, schedule.id, runs=schedule.runs)
    return run
