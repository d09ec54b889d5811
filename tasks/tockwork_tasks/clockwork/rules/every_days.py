"""Reads the days of an `every` rule: `monday to friday`, `the 1st and 15th`, `march 5`."""

import re
from calendar import monthrange

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.clockwork.rules.days import (
    FIRST_WEEKDAY,
    LAST,
    LAST_DAY,
    LAST_WEEKDAY,
    Pick,
    PickKind,
)
from tockwork_tasks.clockwork.rules.english import MONTHS, NTHS, WEEKDAYS, index_of_name, ordinal

_GROUPS = {"weekday": range(5), "weekend": range(5, 7), "weekend day": range(5, 7)}
_NTH = {word: nth for nth, word in NTHS.items()} | {ordinal(nth): nth for nth in range(1, 6)}
LEAP_YEAR = 2000


def weekdays_in(words: str) -> frozenset[Pick] | None:
    """The days of such as `mon to wed and sat`; None if the words are something else."""
    numbers: set[int] = set()
    for item in words.removeprefix("the ").split(" and "):
        ends = [_weekday(word) for word in item.split(" to ", 1)]
        first, last = ends[0], ends[-1]
        if item.removesuffix("s") in _GROUPS:
            numbers.update(_GROUPS[item.removesuffix("s")])
        elif first is None or last is None:
            return None
        else:
            numbers.update((first + ahead) % 7 for ahead in range((last - first) % 7 + 1))
    return frozenset(Pick(PickKind.WEEKDAY, number) for number in numbers)


def read_weekdays(words: str) -> frozenset[Pick]:
    if picks := weekdays_in(words):
        return picks
    raise Invalid(
        f"{quoted(words)} names no days of the week.{did_you_mean(words, WEEKDAYS)} "
        "Write such as 'every 2 weeks on monday and friday at 09:00'.",
        field="day of week",
    )


def read_days_of_month(words: str) -> frozenset[Pick]:
    items = re.sub(r"\bthe ", "", words).split(" and ")
    picks = set()
    noun = ""
    for item in reversed(items):  # In "first and third monday", both are Mondays.
        if item in _NTH and _weekday(noun) is not None:
            item = f"{item} {noun}"
        noun = item.partition(" ")[2]
        picks.add(_day_of_month(item))
    return frozenset(picks)


def read_day_of_year(words: str) -> tuple[int, frozenset[Pick]]:
    """The month, and the days in it."""
    names = [word for word in words.split() if index_of_name(word, MONTHS) is not None]
    month = index_of_name(names[0], MONTHS) if len(names) == 1 else None
    if month is None:
        raise Invalid(
            f"{quoted(words)} must name one month, as in 'every year on march 5'.", field="month"
        )
    picks = read_days_of_month(re.sub(rf"(?: of| in)? ?\b{names[0]}\b", "", words).strip())
    length = monthrange(LEAP_YEAR, month + 1)[1]
    if "last" not in words and any(pick.number > length for pick in picks):
        raise Invalid(f"{MONTHS[month]} has at most {length} days.", field="day of month")
    return month, picks


def _weekday(word: str) -> int | None:
    return index_of_name(word.removesuffix("s"), WEEKDAYS)


def _day_of_month(item: str) -> Pick:
    which, _, noun = item.partition(" ")
    nth, weekday = _NTH.get(which), _weekday(noun)
    if nth and weekday is not None:
        return Pick(PickKind.WEEKDAY, weekday, nth)
    if nth in (1, LAST) and noun == "weekday":
        return LAST_WEEKDAY if nth == LAST else FIRST_WEEKDAY
    if nth and noun in ("", "day"):
        return LAST_DAY if nth == LAST else Pick(PickKind.DATE_OR_LAST, nth)
    match = re.fullmatch(r"(?:day )?([0-9]+)(?:st|nd|rd|th)?(?: day)?", item)
    if match and 1 <= int(match[1]) <= 31:
        return Pick(PickKind.DATE_OR_LAST, int(match[1]))
    raise Invalid(
        f"{quoted(item)} is no day of a month. Write 1 to 31, or such as 'the 1st', "
        "'the last day' or 'the second tuesday'.",
        field="day of month",
    )
