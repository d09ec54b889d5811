"""A cron rule in words, made from its values: `*/45` is not "every 45 minutes"."""

from collections.abc import Sequence
from itertools import pairwise

from tockwork_tasks.clockwork.rules.days import Days, Pick
from tockwork_tasks.clockwork.rules.english import (
    MONTHS,
    clock,
    day_phrases,
    every_elapsed,
    listed,
    ranges,
)
from tockwork_tasks.clockwork.rules.units import DAY, HOUR, MINUTE

_MOST_LISTED = 6


def cron_words(
    days: Days, hours: Sequence[int], minutes: Sequence[int], seconds: Sequence[int]
) -> str:
    times = [h * HOUR + m * MINUTE + s for h in hours for m in minutes for s in seconds]
    on_days = " if it is ".join(
        _group(group, "and" if len(days.groups) == 1 else "or") for group in days.groups
    )
    where = f" on {on_days}" if on_days else ""
    if len(days.months) < 12:
        where += f"{',' if on_days else ''} in {listed(ranges(days.months, MONTHS.__getitem__))}"
    if len(times) <= _MOST_LISTED:
        return f"{'At' if on_days else 'Every day at'} {listed(map(clock, times))}{where}"
    return (_evenly(times) or _by_field(hours, minutes, seconds)) + where


def time_words(hours: Sequence[int], minutes: Sequence[int], seconds: Sequence[int]) -> str:
    """The times of a day, to stand within a sentence."""
    times = [h * HOUR + m * MINUTE + s for h in hours for m in minutes for s in seconds]
    if len(times) <= _MOST_LISTED:
        return f"at {listed(map(clock, times))}"
    return _by_field(hours, minutes, seconds).lower()


def _group(picks: frozenset[Pick], joint: str) -> str:
    weekly = {pick for pick in picks if pick.is_weekly}
    phrases = [listed(day_phrases(weekly), joint)] if weekly else []
    if monthly := picks - weekly:
        phrases.append(f"{listed(day_phrases(monthly), joint)} of the month")
    return (", and also on " if joint == "and" else " or ").join(phrases)


def _evenly(times: list[int]) -> str | None:
    step = times[1] - times[0]
    if any(later - earlier != step for earlier, later in pairwise(times)):
        return None
    all_day = step * len(times) == DAY
    if all_day and step == HOUR:
        return f"Every hour at {clock(times[0])[2:]}"
    if all_day and step < HOUR and times[0] == 0:
        return every_elapsed(step)
    return f"{every_elapsed(step)} from {clock(times[0])} to {clock(times[-1])}"


def _by_field(hours: Sequence[int], minutes: Sequence[int], seconds: Sequence[int]) -> str:
    phrases = [field_words(minutes, "minute", 60), field_words(hours, "hour", 24)]
    if list(seconds) != [0]:
        phrases.insert(0, field_words(seconds, "second", 60))
    return "At " + " of ".join(phrases)


def field_words(values: Sequence[int], unit: str, size: int) -> str:
    if len(values) == size:
        return f"every {unit}"
    return f"{unit}{'s' if len(values) > 1 else ''} {listed(ranges(values))}"
