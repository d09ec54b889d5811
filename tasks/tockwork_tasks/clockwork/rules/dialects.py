"""Other schedulers' spellings. They are refused by name, with ours where that is certain."""

import re

from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules.cron_fields import DAY_OF_WEEK

# Not the number of a step, or of the nth weekday.
_WEEKDAY_NUMBER = re.compile(r"(?<![#/0-9])[0-9]+")


def refuse_quartz_weekday(fields: list[str]) -> None:
    """Six fields with `?` look like Quartz, where Sunday is 1. In cron, Monday is."""
    if len(fields) != 6 or "?" not in fields or not _WEEKDAY_NUMBER.search(fields[5]):
        return
    ours, theirs = (_with_names(fields[5], sunday) for sunday in (0, 1))
    quartz = f", and in Quartz {theirs!r}" if theirs else ""
    raise Invalid(
        f"With six fields and a '?', the weekday {fields[5]!r} is ambiguous: in cron it is "
        f"{ours!r}{quartz}. Write the weekday's name in its place.",
        field="day of week",
    )


def _with_names(weekdays: str, sunday: int) -> str | None:
    """A weekday field with names for its numbers; None if one of them is no weekday."""
    if not all(sunday <= int(number) <= 7 for number in _WEEKDAY_NUMBER.findall(weekdays)):
        return None
    last_at_end = re.sub(r"\bl([0-9])", r"\1l", weekdays)
    named = _WEEKDAY_NUMBER.sub(
        lambda number: DAY_OF_WEEK.names[(int(number[0]) - sunday) % 7][:3], last_at_end
    )
    return named.upper()
