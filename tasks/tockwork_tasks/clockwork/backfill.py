"""Running a schedule for times that have passed."""

import math
from zoneinfo import ZoneInfo

from tockwork_server.errors import Conflict, Invalid, TooLarge
from tockwork_server.handlers import Call, Result
from tockwork_server.store.transaction import Tx
from tockwork_tasks.clockwork import queries, views
from tockwork_tasks.clockwork.batch import Batch
from tockwork_tasks.clockwork.model import Schedule, moment
from tockwork_tasks.clockwork.rules import parse_time
from tockwork_tasks.clockwork.rules.times import end_of, with_date

MOST = 1000


def backfill(tx: Tx, call: Call, schedule: Schedule) -> Result:
    times = _times(schedule, call.args["start"], call.args["end"], tx.now)
    covered = queries.covered_times(tx, schedule.id, times[0], times[-1]) if times else {}
    allowed = (None, "succeeded") if call.args["again"] else (None,)
    wanted = [each for each in times if covered.get(each) in allowed]
    load = queries.loads(tx, [schedule.id]).get(schedule.id)
    if load and wanted and load.in_line + len(wanted) > MOST:
        raise Conflict(
            f"{load.in_line:,} runs of {schedule.name!r} are in line already, and the limit is "
            f"{MOST:,}. Backfill more when they have ended."
        )
    batch = Batch(call.hub, tx)
    batch.line_up(schedule, load, wanted, "backfill")
    batch.write()
    warnings = []
    if not times:
        warnings.append(
            "The rule has no past time from `start` to `end`. "
            "An `every` rule may have none before its anchor."
        )
    elif left_out := len(times) - len(wanted):
        warnings.append(
            f"Times that have succeeded or are on their way were left out: {left_out:,}. "
            "`again` repeats those that succeeded."
        )
    items = [views.of_run(schedule, queries.Record(run)) for run in batch.runs]
    return {"items": items, "next": None, "warnings": warnings}


def _times(schedule: Schedule, start: str, end: str, now: float) -> list[float]:
    """The rule's times from start to end, less those that it has yet to fire by itself."""
    zone = ZoneInfo(schedule.zone)
    start, end = (with_date(x, moment(now).astimezone(zone).date(), step=-1) for x in (start, end))
    first = parse_time(start, zone, field="start").timestamp()
    last = max(first, now) if end.strip().lower() == "now" else end_of(end, zone, field="end")
    if last < first:
        raise Invalid("`end` is before `start`.", field="end")
    if first > now:
        raise Invalid(f"`start` is in the future: it is {schedule.local(now)}.", field="start")
    span = moment(math.ceil(first) - 1), moment(min(last, now, (schedule.next or math.inf) - 1))
    rule = schedule.read_rule()
    if (count := rule.count(*span)) > MOST:
        message = f"That is {count:,} times, and a backfill takes {MOST:,}. Do it in parts."
        raise TooLarge(message, field="end")
    return [each.timestamp() for each in rule.between(*span)]
