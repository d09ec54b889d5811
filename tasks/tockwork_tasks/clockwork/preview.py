"""A rule in words, with its next times and a month's days, as a put would store it."""

from tockwork_server.handlers import Call, Result
from tockwork_server.store.transaction import Reader
from tockwork_tasks.clockwork import queries, timing, views
from tockwork_tasks.clockwork.model import Schedule, moment
from tockwork_tasks.clockwork.rules import parse_time, zone_for
from tockwork_tasks.clockwork.rules.month import CalendarDay, days_of_month


def preview(db: Reader, call: Call) -> Result:
    args, now = call.args, db.now
    schedule = queries.get(db, args["schedule"]) if "schedule" in args else Schedule()
    zone = zone_for(args["rule"], args.get("zone"), schedule.zone or None)
    after = parse_time(args["after"], zone, field="after") if "after" in args else moment(now)
    counts_from_after = not args.keys() & {"schedule", "anchor"}
    timing.change(schedule, args, after.timestamp() if counts_from_after else now)
    rule = schedule.read_rule()
    shown = views.of_rule(rule, now, after, args["count"])
    if "month" in args:
        return shown | {"days": list(map(_of_day, days_of_month(rule, args["month"])))}
    if not shown["times"] and "after" not in args:
        raise timing.in_the_past(rule, now)
    return shown


def _of_day(day: CalendarDay) -> Result:
    return {
        "date": day.day.isoformat(),
        "count": day.times,
        "first": day.first and day.first.isoformat(),
        "left_out": day.left_out and day.left_out.cause.value,
        "holiday": day.left_out and day.left_out.holiday,
    }
