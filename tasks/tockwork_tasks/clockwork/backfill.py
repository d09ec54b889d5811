"""Running a schedule for times that have passed."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from tockwork_server.advice import Action, warning
from tockwork_server.errors import Conflict, Invalid
from tockwork_server.handlers import Call, Result
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.clockwork import drops, history, run_queries, views, waiting_runs
from tockwork_tasks.clockwork.model import RunRecord, Schedule, Timing, moment
from tockwork_tasks.clockwork.new_runs import NewRuns
from tockwork_tasks.clockwork.rules import parse_time
from tockwork_tasks.clockwork.rules.times import end_of, with_date

FIRST_PART = 1000  # runs in line that have a row each; a backfill's rest shares one
LONGEST_LINE = 2000  # rows


class RuleRange(NamedTuple):
    """The times of one rule, from `first` to `last`."""

    timing: Timing
    first: float
    last: float

    @property
    def size(self) -> int:
        return self.timing.read().count(moment(self.first - 1), moment(self.last))


def backfill(tx: Tx, call: Call, schedule: Schedule) -> Result:
    first, last = _bounds(schedule, call.args["start"], call.args["end"], tx.now)
    spans, again = list(_spans(tx, schedule, first, last)), call.args["again"]
    backlog = run_queries.backlogs(tx, [schedule.id]).get(schedule.id)
    in_line = backlog.in_line if backlog else 0
    if in_line >= LONGEST_LINE:
        raise Conflict(
            f"{schedule.name!r} has {in_line:,} runs or backfills in line already. "
            "Backfill more when they have ended.",
            code="line_full",
        )
    times, rest = _first_part(tx, schedule, spans, max(FIRST_PART - in_line, 0), again=again)
    new_runs = NewRuns(call.hub, tx, call.caller.trail)
    new_runs.line_up(schedule, backlog, times, "backfill")
    for span in rest:
        new_runs.add_span(schedule, *span, "backfill").again = again
    new_runs.write()
    warnings: list[str] = []
    total, wanted = sum(span.size for span in spans), sum(run.count for run in new_runs.runs)
    if not total:
        message = (
            "The rule has no past time from that start to that end. "
            "An 'every' rule may have none before its anchor."
        )
        warnings.append(warning("no_times", message))
    elif total > wanted:
        message = (
            f"Times that have succeeded or are on their way were left out: {total - wanted:,}."
        )
        covered = {} if again else history.covered_times(tx, schedule.id, first, last)
        done = sorted(time for time, outcome in covered.items() if outcome == "succeeded")
        warnings.append(warning("left_out", message, *_again(schedule, done)))
    if rest:
        message = f"That is {wanted:,} runs. It goes on by itself, and a pause ends it."
        pause = Action("Pause", "clockwork.pause", {"name": schedule.name})
        warnings.append(warning("in_parts", message, pause))
    items = [views.of_run(schedule, RunRecord(run)) for run in new_runs.runs]
    return {"items": items, "next": None, "warnings": warnings}


def _spans(db: Reader, schedule: Schedule, first: float, last: float) -> Iterator[RuleRange]:
    """Where runs were dropped, the rule of that time holds. Elsewhere the present one does."""
    present = schedule.timing._replace(skips=None)
    for run in drops.within(db, schedule.id, first, last):
        if run.timing and run.readable_rule() and (then := Timing(*run.timing)) != present:
            through = min(run.through or run.nominal, last)
            yield RuleRange(present, first, run.nominal - 1)
            yield RuleRange(then, max(run.nominal, first), through)
            first = through + 1
    yield RuleRange(present, first, last)


def _first_part(
    db: Reader, schedule: Schedule, spans: list[RuleRange], room: int, *, again: bool
) -> tuple[list[float], list[RuleRange]]:
    """As many of the wanted times as there is room for, and the spans that are left."""
    times: list[float] = []
    rest = []
    for span in spans:
        rule = span.timing.read()
        wanted = waiting_runs.uncovered(db, schedule.id, rule, span.first, span.last, again=again)
        times += islice(wanted, room - len(times))
        if following := next(wanted, None):
            rest.append(span._replace(first=following))
    return times, rest


def _again(schedule: Schedule, done: list[float]) -> list[Action]:
    if not done:
        return []
    span = {"start": schedule.local(done[0]), "end": schedule.local(done[-1])}
    args = {"name": schedule.name, **span, "again": True}
    return [Action("Repeat those that succeeded", "clockwork.backfill", args)]


def _bounds(schedule: Schedule, start: str, end: str, now: float) -> tuple[float, float]:
    """From start to end, less the times that the schedule has yet to fire by itself."""
    zone = ZoneInfo(schedule.zone)
    start, end = (with_date(x, moment(now).astimezone(zone).date(), step=-1) for x in (start, end))
    first = parse_time(start, zone, field="start").timestamp()
    last = max(first, now) if end.strip().lower() == "now" else end_of(end, zone, field="end")
    if last < first:
        raise Invalid("The end is before the start.", field="end")
    if first > now:
        raise Invalid(f"The start is in the future: it is {schedule.local(now)}.", field="start")
    return math.ceil(first), min(last, schedule.fired_until(now))
