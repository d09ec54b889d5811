"""Reads an `every` rule, written as calls or in words."""

import re

from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules.every import Elapsed, Periodic, Unit
from tockwork_tasks.clockwork.rules.every_days import (
    read_day_of_year,
    read_days_of_month,
    read_weekdays,
    weekdays_in,
)
from tockwork_tasks.clockwork.rules.phrases import LENGTH, Length, read_length, unreadable
from tockwork_tasks.clockwork.rules.times import read_time_of_day, refuse_open_halves
from tockwork_tasks.clockwork.rules.units import HOUR, MINUTE

_TIME = r"(?:[\d:.]+(?: [ap]m)?|noon|midday|midnight)(?![^ ])"
_SURELY_TIME = r"(?=\d*:|[\d.]+ [ap]m\b|noon|midday|midnight)"
_AT = re.compile(
    rf"(?<![^ ])(?:at |{_SURELY_TIME})(?P<times>{_TIME}(?: (?:and|at) {_TIME})*)", re.ASCII
)
_PERIOD_FIRST = re.compile(rf"every (?P<length>{LENGTH})(?: (?:on )?(?P<days>.+))?", re.ASCII)
_DAYS_FIRST = re.compile(
    rf"(?:every |on )?(?P<days>.+?) (?:of (?:every|the)|every) (?P<length>{LENGTH})", re.ASCII
)
_WEEKLY = re.compile(r"(?:(?P<every>every )(?P<number>\d+ )?|on )?(?P<days>.+)", re.ASCII)


def read_every(words: str, text: str) -> tuple[Elapsed | Periodic, str]:
    """The rule of `words`, which are the `plain` form of `text`, and days that it is kept to."""
    at = _AT.search(words)
    times = re.split(" (?:and|at) ", at["times"]) if at else []
    rest = " ".join(_AT.sub("", words, count=1).split())
    if re.search(r"\bat\b", rest):
        raise unreadable(text, " Times go in one list after 'at', as in 'at 09:00 and 17:00'.")
    if re.search(r"\b(?:twice|times)\b", rest):
        raise unreadable(text, " Name the times, as in 'every day at 09:00 and 17:00'.")
    if re.search(r"weekdays? in (?!the\b)", rest):
        raise unreadable(text, " A place goes in a clause, as in 'except holidays in DE'.")
    if re.search(r"\b(?:utc|gmt|[ecmp][sd]?t|ces?t|[bi]st|time)\b|[a-z] / [a-z]", rest):
        raise unreadable(text, " A zone belongs in 'zone', not in the rule.")
    if re.match(r"(?:today|tonight|tomorrow|this|next)\b", rest) and len(times) != 1:
        raise unreadable(text, " Give it one time of day, as in 'tomorrow at 9am'.")
    if part := re.search(r"\b(morning|afternoon|evening|night)s?\b", rest):
        _check_part_of_day(part[1], times, text)
        rest = re.sub(rf"(?<=day) {part[0]}", "", rest).replace(part[0], "day")
    length, days = _read_period(rest, text)
    if sum(map(bool, length)) > 1:
        raise unreadable(text, " Give the period in one unit, such as '36 hours' or '45 days'.")
    keeps_to_days = days and (length.seconds or length.days % 7)
    if keeps_to_days and not (weekdays_in(days) or re.search(r"\b(?:on|in) ", rest)):
        raise unreadable(text)
    if length.seconds:
        if days and rest == f"every second {days}":
            hint = " It could mean 'every other ...' or 'the second ... of every month'."
            raise unreadable(text, hint)
        return _elapsed(length.seconds, times), days
    if keeps_to_days and not (length.days == 1 and weekdays_in(days)):
        return Periodic(length.days, Unit.DAY, _read_times(times)), days
    return _periodic(length, days, _read_times(times), text), ""


def _read_period(words: str, text: str) -> tuple[Length, str]:
    if match := _DAYS_FIRST.fullmatch(words) or _PERIOD_FIRST.fullmatch(words):
        return read_length(match["length"]), match["days"] or ""
    match = _WEEKLY.fullmatch(words)
    # "monday at 9" could mean once; "every 2 weekdays" is not every second week.
    if (
        match
        and weekdays_in(match["days"].replace(" every ", " and "))
        and (match["every"] or re.search(r"(?:days|ends)\b| to ", words))
        and not (match["number"] and "weekday" in words)
    ):
        days = match["days"].replace(" every ", " and ")
        return read_length(f"{match['number'] or ''}weeks"), days
    if match and weekdays_in(match["days"].removeprefix("next ")) and not match["number"]:
        hint = " It could mean once or every week. Begin with 'every' to repeat it"
        raise unreadable(text, f"{hint}, or write such as 'next monday at 9am' for one time.")
    raise unreadable(text, "" if words or not text else " Add 'today', 'tomorrow' or 'every day'.")


def _periodic(length: Length, days: str, times: tuple[int, ...], text: str) -> Periodic:
    if length.months:
        if not days:
            return Periodic(length.months, Unit.MONTH, times)
        if length.months % 12 or "months" in text:
            return Periodic(length.months, Unit.MONTH, times, read_days_of_month(days))
        month, picks = read_day_of_year(days)
        return Periodic(length.months, Unit.MONTH, times, picks, month)
    weeks, odd_days = divmod(length.days, 7)
    if days:
        return Periodic(weeks or 1, Unit.WEEK, times, read_weekdays(days))
    if odd_days or re.search(r"(?<![a-z])d(?:ays?)?\b", text):
        return Periodic(length.days, Unit.DAY, times)
    return Periodic(weeks, Unit.WEEK, times)


def _elapsed(seconds: int, marks: list[str]) -> Elapsed:
    if not marks:
        return Elapsed(seconds)
    if seconds % MINUTE or not all(re.fullmatch(r":\d\d", mark) for mark in marks):
        raise Invalid(
            "A period under a day takes no time of day. Write 'every 3 hours at :15' for a minute "
            "of the hour, 'every minute at :30' for a second, or 'every day at 06:30'.",
            field="rule",
        )
    unit = MINUTE if seconds % HOUR else HOUR
    numbers = sorted({int(mark.lstrip(":")) for mark in marks})
    if numbers[-1] > 59:
        field = "minute" if unit == HOUR else "rule"
        raise Invalid(f"The mark :{numbers[-1]} is outside :00 to :59.", field=field)
    return Elapsed(seconds, unit, tuple(number * unit // 60 for number in numbers))


def _read_times(times: list[str]) -> tuple[int, ...]:
    seconds = tuple(sorted(set(map(read_time_of_day, times))))
    if any(time.endswith(("am", "pm")) for time in times):
        refuse_open_halves(times)
    return seconds


def _check_part_of_day(part: str, times: list[str], text: str) -> None:
    if not times:
        raise unreadable(text, f" Say at what time of the {part}.")
    if part != "morning":
        refuse_open_halves(times)
