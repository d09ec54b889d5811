"""Rules that fire once: `at(2027-06-15 09:00)`, `in 20 minutes`, `tomorrow at 9am`."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from zoneinfo import ZoneInfo

from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules.english import MONTHS, WEEKDAYS, clock
from tockwork_tasks.clockwork.rules.phrases import LENGTH, Length, read_length
from tockwork_tasks.clockwork.rules.rule import Clock, Rule
from tockwork_tasks.clockwork.rules.series import Steps
from tockwork_tasks.clockwork.rules.times import parse_time, read_time_of_day
from tockwork_tasks.clockwork.rules.units import (
    DAY,
    END,
    FIRST_YEAR,
    LAST_YEAR,
    date_of,
    day_of,
    month_of,
    seconds_of,
)
from tockwork_tasks.clockwork.rules.zones import instant_of, offset_at

_DATED = re.compile(
    r"(?:once[ .]?)?(?:at|on)? ?\(? ?[\"']?"
    r"(?P<time>(?:\d+[-/.]\d+[-/.]\d+(?![-/.\d])|\d{8}"
    r"|\d\d?\w*\.? [a-z]+,? \d{4}|[a-z]+ \w+,? \d{4})"
    r"[^*()\"']*?)[\"']? ?\)?"
)
_IN = re.compile(rf"(?:once )?in (?P<length>{LENGTH})(?: at (?P<time>.+))?", re.ASCII)
_NEAR_DAYS = [
    re.compile(r"(?:once )?(?P<day>today|tomorrow) (?:at )?(?P<time>.+)"),
    re.compile(r"(?:once )?(?:at )?(?P<time>.+) (?P<day>today|tomorrow)"),
]


@dataclass(frozen=True)
class At:
    text: str

    def rule(self, zone: ZoneInfo, anchor: int) -> Rule:
        return _once(zone, seconds_of(parse_time(self.text, zone, field="rule")))


@dataclass(frozen=True)
class In:
    """So long after the anchor; with `time`, at that time of the day that this leads to."""

    length: Length
    time: int | None = None

    def rule(self, zone: ZoneInfo, anchor: int) -> Rule:
        instant = anchor
        if self.length.months or self.length.days or self.time is not None:
            today, now = divmod(anchor + offset_at(zone, anchor), DAY)
            day = _months_later(today, self.length.months) + self.length.days
            instant = instant_of(zone, day * DAY + (now if self.time is None else self.time))
        return _once(zone, instant + self.length.seconds)


def read_once(words: str, text: str) -> At | In | None:
    """The rule of `text`, whose `plain` form is `words`; None if it is of another kind."""
    if match := _DATED.fullmatch(text):
        return At(match["time"])
    if match := _IN.fullmatch(words):
        length = read_length(match["length"])
        if match["time"] and length.seconds:
            return None
        return In(length, read_time_of_day(match["time"]) if match["time"] else None)
    for pattern in _NEAR_DAYS:
        if match := pattern.fullmatch(words):
            return In(Length(days=int(match["day"] == "tomorrow")), read_time_of_day(match["time"]))
    return None


def _months_later(day: int, months: int) -> int:
    years, month = divmod(month_of(day) + months, 12)
    length = monthrange(FIRST_YEAR + years, month + 1)[1]
    return day_of(date(FIRST_YEAR + years, month + 1, min(date_of(day).day, length)))


def _once(zone: ZoneInfo, instant: int) -> Rule:
    if not 0 <= instant < END:
        raise Invalid(f"The time is outside the years {FIRST_YEAR} to {LAST_YEAR}.", field="rule")
    words = partial(_words, zone, instant)
    return Rule(zone, Steps(instant, 1), Clock.ELAPSED, words, instant, instant + 1, once=True)


def _words(zone: ZoneInfo, instant: int) -> str:
    wall = datetime.fromtimestamp(instant, zone)
    day = f"{WEEKDAYS[wall.weekday()]} {wall.day} {MONTHS[wall.month - 1]} {wall.year}"
    words = f"Once, on {day} at {clock((instant + offset_at(zone, instant)) % DAY)}"
    return f"{words} (after the clocks go back)" if wall.fold else words
