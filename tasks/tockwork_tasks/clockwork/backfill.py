"""Running a schedule for times that have passed."""

import math
from zoneinfo import ZoneInfo

from tockwork_server.advice import Action, warning
from tockwork_server.errors import Conflict, Invalid, TooLarge
from tockwork_server.handlers import Call, Result
from tockwork_server.store.transaction import Tx
from tockwork_tasks.clockwork import queries, views
from tockwork_tasks.clockwork.batch import Batch
from tockwork_tasks.clockwork.model import Schedule, moment
from tockwork_tasks.clockwork.rules import parse_time
from tockwork_tasks.clockwork.rules.times import end_of, with_date
from tockwork_tasks.clockwork.words import LARGEST_BACKFILL as MOST


def backfill(tx: Tx, call: Call, schedule: Schedule) -> Result:
    times = _times(schedule, call.args["start"], call.args["end"], tx.now)
    covered = queries.covered_times(tx, schedule.id, times[0], times[-1]) if times else {}
    allowed = (None, "succeeded") if call.args["again"] else (None,)
    wanted = [each for each in times if covered.get(each) in allowed]
    load = queries.loads(tx, [schedule.id]).get(schedule.id)
    if load and wanted and load.in_line + len(wanted) > MOST:
        raise Conflict(
            f"{load.in_line:,} runs of {schedule.name!r} are in line already, and the limit is "
            f"{MOST:,}. Backfill more when they have ended.",
            code="line_full",
        )
    batch = Batch(call.hub, tx, call.caller.trail)
    batch.line_up(schedule, load, wanted, "backfill")
    batch.write()
    warnings: list[str] = []
    if not times:
        message = (
            "The rule has no past time from that start to that end. "
            "An 'every' rule may have none before its anchor."
        )
        warnings.append(warning("no_times", message))
    elif left_out := len(times) - len(wanted):
        message = f"Times that have succeeded or are on their way were left out: {left_out:,}."
        done = [] if call.args["again"] else [t for t in times if covered.get(t) == "succeeded"]
        warnings.append(warning("left_out", message, *_again(schedule, done)))
    items = [views.of_run(schedule, queries.Record(run)) for run in batch.runs]
    return {"items": items, "next": None, "warnings": warnings}


def _again(schedule: Schedule, done: list[float]) -> list[Action]:
    if not done:
        return []
    span = {"start": schedule.local(done[0]), "end": schedule.local(done[-1])}
    args = {"name": schedule.name, **span, "again": True}
    return [Action("Repeat those that succeeded", "clockwork.backfill", args)]


def _times(schedule: Schedule, start: str, end: str, now: float) -> list[float]:
    """The rule's times from start to end, less those that it has yet to fire by itself."""
    zone = ZoneInfo(schedule.zone)
    start, end = (with_date(x, moment(now).astimezone(zone).date(), step=-1) for x in (start, end))
    first = parse_time(start, zone, field="start").timestamp()
    last = max(first, now) if end.strip().lower() == "now" else end_of(end, zone, field="end")
    if last < first:
        raise Invalid("The end is before the start.", field="end")
    if first > now:
        raise Invalid(f"The start is in the future: it is {schedule.local(now)}.", field="start")
    span = moment(math.ceil(first) - 1), moment(min(last, now, (schedule.next or math.inf) - 1))
    rule = schedule.read_rule()
    if (count := rule.count(*span)) > MOST:
        message = f"That is {count:,} times, and a backfill takes {MOST:,}. Do it in parts."
        raise TooLarge(message, field="end")
    return [each.timestamp() for each in rule.between(*span)]
