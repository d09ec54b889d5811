"""Schedules, their runs and their rules, in words and in columns."""

from tockwork_cli.output import Columns, Item, shown_arguments


def wall_time(time: str | None) -> str | None:
    """A time on the clock of the schedule's zone, which is the one that its rule speaks of."""
    return time and time[:19].replace("T", " ")


def _next(schedule: Item) -> str | None:
    if schedule["paused_until"]:
        return f"paused until {wall_time(schedule['paused_until'])}"
    return "paused" if schedule["paused"] else wall_time(schedule["next"])


def _seconds(seconds: float | None) -> str | None:
    return f"{seconds:,.10g} s" if seconds else None


def _last(schedule: Item) -> str | None:
    last = schedule["last"]
    return f"{last['outcome']} {wall_time(last['nominal'])}" if last else None


def _last_or_overdue(schedule: Item) -> str | None:
    return f"overdue; {_last(schedule) or 'no run'}" if schedule["overdue"] else _last(schedule)


def _outcome(run: Item) -> str:
    more = f" ({run['count']:,}, to {wall_time(run['through'])})" if run["count"] > 1 else ""
    return f"{run['outcome']}{more}"


LISTED: Columns = {
    "name": "name",
    "when": "words",
    "zone": "zone",
    "next": _next,
    "last": _last_or_overdue,
}
SHOWN: Columns = {
    "Schedule": "name",
    "Rule": "rule",
    "When": "words",
    "Zone": "zone",
    "Now": lambda each: wall_time(each["now"]),
    "Next": _next,
    "Then": lambda each: ", ".join(map(str, map(wall_time, each["times"][1:]))),
    "Skips": lambda each: ", ".join(map(str, map(wall_time, each["skips"]))),
    "Last run": _last,
    "Overdue": lambda each: each["overdue"] or None,
    "Command": "command",
    "Arguments": shown_arguments,
    "Rights": lambda each: f"{each['role']}, from {each['author']}",
    "While busy": "while_busy",
    "Missed runs": "missed",
    "At most": "at_most",
    "Jitter": lambda each: f"up to {each['jitter']:g} s" if each["jitter"] else None,
    "Timeout": lambda each: _seconds(each["timeout"]),
    "Warn after": lambda each: _seconds(each["warn_after"]),
    "Success within": lambda each: _seconds(each["success_within"]),
    "Notify on": "notify_on",
    "Priority": lambda each: each["priority"] or None,
    **{key.capitalize(): key for key in ("queue", "retries", "node", "notify")},
}
RUNS: Columns = {
    "nominal": lambda run: wall_time(run["nominal"]),
    "started": lambda run: wall_time(run["started"]),
    "reason": "reason",
    "outcome": _outcome,
    "job": "job",
    "note": lambda run: (run["note"] or "").partition("\n")[0],
}
STATUS: Columns = {
    "Node": "node",
    "Firing node": lambda status: status["firing_node"] or "none",
    "Run stored schedules": "run_schedules",
    "Read-only": "read_only",
    "Zone": "zone",
    "Now": lambda status: wall_time(status["now"]),
}


def summary(what: str, schedule: Item) -> str:
    return (
        f"{what} {schedule['name']!r}: {schedule['words']} ({schedule['zone']}). "
        f"Next: {_next(schedule) or 'never'}."
    )


def preview_lines(preview: Item) -> list[str]:
    if "days" not in preview:
        return list(preview["times"])
    return [_day_line(day) for day in preview["days"] if day["count"] or day["left_out"]]


def _day_line(day: Item) -> str:
    if not day["count"]:
        return f"{day['date']}  left out: {day['holiday'] or day['left_out'].replace('_', ' ')}"
    more = f" and {day['count'] - 1:,} more" if day["count"] > 1 else ""
    return f"{day['date']}  {day['first'][11:19]}{more}"
