"""Evens out the many ways to spell a rule in words, and reads the lengths of time in it."""

import re
from fractions import Fraction
from typing import NamedTuple

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.clockwork.rules.units import DAY, HOUR, MINUTE

MAX_YEARS = 100


class Length(NamedTuple):
    """Months and days keep the wall time; seconds are elapsed time."""

    months: int = 0
    days: int = 0
    seconds: int = 0


_UNITS = {
    "s|secs?|seconds?": Length(seconds=1),
    "m|mins?|minutes?": Length(seconds=MINUTE),
    "h|hrs?|hours?": Length(seconds=HOUR),
    "d|days?": Length(days=1),
    "w|wks?|weeks?": Length(days=7),
    "fortnights?": Length(days=14),
    "months?": Length(months=1),
    "quarters?": Length(months=3),
    "years?": Length(months=12),
}
_PART = rf"\b(?:(\d+(?:\.\d+)?) )?({'|'.join(_UNITS)})\b"
LENGTH = rf"{_PART}(?: (?:and )?(?=\d){_PART})*"

_TOKEN = re.compile(
    r"\d*(?::\d+)+|\d+\.\d+|\d+(?:st|nd|rd|th)\b|\d+|[a-z]+|[^ ().\[\]'\"\u2018\u2019\u201c\u201d]",
    re.ASCII,
)
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_SYNONYMS = {
    **{word: str(number) for number, word in enumerate(_NUMBERS.split(), 1)},
    **{"fifteen": "15", "twenty": "20", "thirty": "30", "other": "2", "a": "1", "an": "1"},
    **{",": "and", "&": "and", "-": "to", "\u2013": "to", "through": "to", "thru": "to"},
    **{f"{unit}ly": f"every {unit}" for unit in ("hour", "night", "week", "fortnight", "month")},
    **{"quarterly": "every quarter", "yearly": "every year", "annually": "every year"},
    **{"daily": "every day", "everyday": "every day", "each": "every"},
}
_REWRITES = [
    (r" o clock\b", ""),
    (r"\band and\b", "and"),
    (r"\band (?=at\b|on\b|every\b)", ""),
    (r"^once (?:1|per|every)\b", "every"),
    (r"\b(?:1 )?half (?:1 |to )?hour\b", "30 minutes"),
    (r"\b(?:1 )?hour and 1 half\b", "90 minutes"),
    (r"\b(?:1 )?quarter (?:of 1 |to )?hour\b", "15 minutes"),
    (r"\b12 (noon|midnight)\b", r"\1"),
    (r"\bon the hour\b", "at :00"),
    (r"\b(?:business|working|work|week) ?day", "weekday"),
]


def plain(text: str) -> str:
    """Lower-case text as words and numbers, so that `every(2).days` is `every 2 days`."""
    if text.count("(") != text.count(")"):
        raise Invalid(f"The brackets of {quoted(text)} do not pair up.", field="rule")
    text = re.sub(r"(?<![a-z])([ap])\.m\b", r"\1m", text)
    text = re.sub(r"(?<![\w)])\.(?=\d)", "0.", text)
    words = " ".join(_SYNONYMS.get(token, token) for token in _TOKEN.findall(text))
    for pattern, replacement in _REWRITES:
        words = re.sub(pattern, replacement, words)
    return words


def read_length(words: str) -> Length:
    """The sum of words that match LENGTH, such as `1 hour 30 minutes`."""
    months = days = seconds = Fraction()
    for number, name in re.findall(_PART, words):
        unit = next(unit for names, unit in _UNITS.items() if re.fullmatch(names, name))
        amount = Fraction(number or 1)
        months += amount * unit.months
        days += amount * unit.days
        seconds += amount * unit.seconds
    if any(amount.denominator != 1 for amount in (months, days, seconds)):
        reason = "is no whole number of seconds, days or months. Use a smaller unit"
    elif not (months or days or seconds):
        reason = "is no time at all. The number must be 1 or more"
    elif months / 12 + (days + seconds / DAY) / 366 > MAX_YEARS:
        reason = f"is longer than the limit of {MAX_YEARS} years"
    else:
        return Length(int(months), int(days), int(seconds))
    raise Invalid(f"{quoted(words)} {reason}.", field="rule")


def unreadable(text: str, hint: str = "") -> Invalid:
    return Invalid(
        f"{quoted(text)} cannot be read as a rule.{hint} Write such as '0 2 * * *', "
        "'every 2 days at 06:30', 'every monday and friday at 9am', "
        "'every month on the 1st at noon', 'at(2027-06-15 09:00)' or 'in 20 minutes'.",
        field="rule",
    )
