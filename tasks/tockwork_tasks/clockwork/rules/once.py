"""Rules that fire once: `at(2027-06-15 09:00)`, `in 20 minutes`, `at 5pm`, `tomorrow at 9am`."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from zoneinfo import ZoneInfo

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.clockwork.rules.english import WEEKDAYS, index_of_name, long_time
from tockwork_tasks.clockwork.rules.phrases import LENGTH, Length, read_length
from tockwork_tasks.clockwork.rules.rule import ClockKind, Rule
from tockwork_tasks.clockwork.rules.series import Steps
from tockwork_tasks.clockwork.rules.times import (
    has_open_half,
    parse_time,
    read_time_of_day,
    read_yearless_date,
    refuse_open_halves,
    with_date,
)
from tockwork_tasks.clockwork.rules.units import (
    DAY,
    END,
    FIRST_YEAR,
    HOUR,
    LAST_YEAR,
    date_of,
    day_of,
    month_of,
    seconds_of,
    weekday_of,
)
from tockwork_tasks.clockwork.rules.zones import day_at, instant_of, offset_at

_DATED = re.compile(
    r"(?:once[ .]?)?(?:at|on)? ?\(? ?[\"']?"
    r"(?P<time>(?:\d+[-/.]\d+[-/.]\d+(?![-/.\d])|\d{8}"
    r"|\d\d?\w*\.? [a-z]+,? \d{4}|[a-z]+ \w+,? \d{4})"
    r"[^*()\"']*?)[\"']? ?\)?"
)
_IN = re.compile(rf"(?:once )?in (?P<length>{LENGTH})(?: at (?P<time>.+))?", re.ASCII)
_TIME = r"(?P<time>\d[\d:.]*(?: [ap]m)?|noon|midday|midnight)"
_DAY = (
    r"(?:on )?(?P<day>today|tonight|tomorrow|this|(?:this|next) [a-z]+)"
    r"(?: (?P<part>morning|afternoon|evening|night))?"
)
_NEAR_DAYS = [
    re.compile(rf"(?:once )?{_DAY} (?:at )?{_TIME}", re.ASCII),
    re.compile(rf"(?:once )?(?:at )?{_TIME} {_DAY}", re.ASCII),
]
_ON_DATE = re.compile(
    rf"(?:once )?(?:on |at )?(?P<date>(?:the )?\d\w* (?:of )?[a-z]+|[a-z]+ \d\w*)"
    rf"(?: (?:at |and )?{_TIME})?",
    re.ASCII,
)
_TIME_ALONE = re.compile(rf"(?:once )?(?:at |(?!.*\d$)|(?=.*:)){_TIME}", re.ASCII)
_HOURS = {"morning": (0, 12), "afternoon": (12, 19), "evening": (16, 24), "night": (16, 30)}


@dataclass(frozen=True)
class At:
    """A date that lacks its year is the first such from the anchor's day."""

    text: str

    def rule(self, zone: ZoneInfo, anchor: int) -> Rule:
        dated = with_date(self.text, date_of(day_at(zone, anchor)), step=1)
        return _once(zone, seconds_of(parse_time(dated, zone, field="rule")))


@dataclass(frozen=True)
class In:
    """So long after the anchor; with `time`, at that time of the day that this leads to."""

    length: Length
    time: int | None = None

    def rule(self, zone: ZoneInfo, anchor: int) -> Rule:
        return _once(zone, later(zone, anchor, self.length, self.time))


@dataclass(frozen=True)
class NextTimeOfDay:
    """The first such time of day after the anchor."""

    time: int

    def rule(self, zone: ZoneInfo, anchor: int) -> Rule:
        today = day_at(zone, anchor)
        instants = (instant_of(zone, (today + days) * DAY + self.time) for days in range(3))
        return _once(zone, next(instant for instant in instants if instant > anchor))


@dataclass(frozen=True)
class OnWeekday:
    """On the first such weekday that is at least `least` days after the anchor's day."""

    weekday: int
    least: int
    time: int

    def rule(self, zone: ZoneInfo, anchor: int) -> Rule:
        first = day_at(zone, anchor) + self.least
        day = first + (self.weekday - weekday_of(first)) % 7
        return _once(zone, instant_of(zone, day * DAY + self.time))


Once = At | In | NextTimeOfDay | OnWeekday


def read_once(words: str, text: str, *, stored: bool) -> Once | None:
    """The rule of `text`, whose `plain` form is `words`; None if it is of another kind.

    In a `stored` rule, a day's time that lacks am or pm is on the 24-hour clock.
    """
    if match := _DATED.fullmatch(text):
        if not stored:
            refuse_open_halves(re.findall(r"\d{4}\S* at (\d\d?)$", match["time"]))
        return At(match["time"])
    if (match := _ON_DATE.fullmatch(words)) and read_yearless_date(match["date"]):
        refuse_open_halves([match["time"] or ""])
        return At(f"{match['date']} {match['time'] or ''}".strip())
    if match := _IN.fullmatch(words):
        length = read_length(match["length"])
        if match["time"] and length.seconds:
            return None
        if match["time"] and not stored:
            refuse_open_halves([match["time"]])
        return In(length, read_time_of_day(match["time"]) if match["time"] else None)
    for pattern in _NEAR_DAYS:
        if match := pattern.fullmatch(words):
            if not (stored or match["part"] or match["day"] == "tonight"):
                refuse_open_halves([match["time"]])
            return _on_near_day(match["day"], match["part"], match["time"])
    if match := _TIME_ALONE.fullmatch(words):
        refuse_open_halves([match["time"]])
        return NextTimeOfDay(read_time_of_day(match["time"]))
    return None


def _on_near_day(day: str, part: str | None, text: str) -> In | NextTimeOfDay | OnWeekday | None:
    part = "night" if day == "tonight" else part
    time = _time_in(part, text) if part else read_time_of_day(text)
    which, _, name = day.partition(" ")
    if name:
        weekday = index_of_name(name, WEEKDAYS)
        return None if weekday is None else OnWeekday(weekday, int(which == "next"), time)
    if day == "tomorrow":
        return In(Length(days=1), time)
    return NextTimeOfDay(time - DAY) if time >= DAY else In(Length(), time)


def _time_in(part: str, text: str) -> int:
    """The seconds since the day began. A night goes on into the next day."""
    time, (first, last) = read_time_of_day(text), _HOURS[part]
    step = DAY // 2 if has_open_half(text) else DAY
    for each in range(time % step, 2 * DAY, step):
        if first * HOUR <= each < last * HOUR:
            return each
    raise Invalid(f"{quoted(text)} is not in the {part}. Give only the day and time.", field="rule")


def later(zone: ZoneInfo, instant: int, length: Length, time: int | None = None) -> int:
    if length.months or length.days or time is not None:
        today, now = divmod(instant + offset_at(zone, instant), DAY)
        day = _months_later(today, length.months) + length.days
        instant = instant_of(zone, day * DAY + (now if time is None else time))
    return instant + length.seconds


def _months_later(day: int, months: int) -> int:
    years, month = divmod(month_of(day) + months, 12)
    length = monthrange(FIRST_YEAR + years, month + 1)[1]
    return day_of(date(FIRST_YEAR + years, month + 1, min(date_of(day).day, length)))


def _once(zone: ZoneInfo, instant: int) -> Rule:
    if not 0 <= instant < END:
        raise Invalid(f"The time is outside the years {FIRST_YEAR} to {LAST_YEAR}.", field="rule")
    words = partial(_words, zone, instant)
    return Rule(zone, Steps(instant, 1), ClockKind.ELAPSED, words, instant, instant + 1, once=True)


def _words(zone: ZoneInfo, instant: int) -> str:
    wall = datetime.fromtimestamp(instant, zone)
    words = f"Once, on {WEEKDAYS[wall.weekday()]} {long_time(zone, instant)}"
    return f"{words} (after the clocks go back)" if wall.fold else words
