"""Other schedulers' spellings. They are refused by name, with ours where that is certain."""

import re
from typing import NamedTuple

from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules.cron_fields import DAY_OF_WEEK
from tockwork_tasks.clockwork.rules.english import every

# Not the number of a step, or of the nth weekday.
_WEEKDAY_NUMBER = re.compile(r"(?<![#/0-9])[0-9]+")
_YEARS = re.compile(r"\*(?:/[0-9]+)?|[0-9]{4}[0-9,/-]*")
_ON_CALENDAR = re.compile(
    r"(?:oncalendar ?= ?|(?=.*(?:\*-|-\*|\*:|:\*|[a-z]\.\.[a-z])))(?P<event>.*)"
)
_VALUES = r"[0-9*,./]+"
_SYSTEMD_EVENT = re.compile(
    r"(?:(?P<weekday>[a-z,.-]+) )?"
    rf"(?:(?:\*-)?(?P<month>{_VALUES})-(?P<date>{_VALUES}) )?"
    rf"(?:(?P<hour>{_VALUES}):(?P<minute>{_VALUES})(?::(?P<second>{_VALUES}))? )?"
)
_SYSTEMD_WORDS = {"minutely": "* * * * *", "weekly": "0 0 * * MON", "quarterly": "0 0 1 */3 *"}


class ForeignSpelling(NamedTuple):
    note: str
    ours: str | None = None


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


def foreign(text: str) -> ForeignSpelling | None:
    """The dialect of a text that is no rule of ours, if it has the look of one."""
    fields = text.split()
    is_cron = not re.search(r"[a-z]{5}|\b(?:on|for|from|at|in)\b", text)
    if match := re.fullmatch(r"rate ?\( ?([0-9]+) ?(minute|hour|day)s? ?\)", text):
        number, unit = (
            (int(match[1]) * 24, "hour") if match[2] == "day" else (int(match[1]), match[2])
        )
        return ForeignSpelling("This is AWS's rate().", every(number, unit).lower())
    if match := re.fullmatch(r"cron ?\((.*)\)", text):
        note = "This is AWS's cron(), which is in UTC unless it is given a zone."
        return ForeignSpelling(note, _of_quartz(["0", *match[1].split()]))
    if (
        is_cron
        and len(fields) == 6
        and "?" in (fields[2], fields[4])
        and _YEARS.fullmatch(fields[5])
    ):
        return ForeignSpelling(
            "Six fields that end in a year are AWS's cron.", _of_quartz(["0", *fields])
        )
    if is_cron and len(fields) == 7 and _YEARS.fullmatch(fields[6]):
        return ForeignSpelling(
            "Seven fields, with a year at the end, are Quartz's.", _of_quartz(fields)
        )
    if is_cron and len(fields) == 5 and re.search(r"(?:^|[ ,])h(?:$|[ ,/(])", text):
        return ForeignSpelling(
            "H is Jenkins's: a number that it makes from the job's name. Choose a number, and "
            "give the schedule a 'jitter' to spread the load."
        )
    if len(fields) < 5 and (match := _ON_CALENDAR.fullmatch(text)):
        return ForeignSpelling("This is systemd's OnCalendar.", _of_systemd(match["event"]))
    return None


def _of_quartz(fields: list[str]) -> str | None:
    """Of second, minute, hour, day of month, month, day of week and year."""
    if len(fields) != 7 or ("?" not in fields and fields[5] != "*"):
        return None
    *times, weekday, year = fields
    named = _with_names(weekday, sunday=1)
    years = re.fullmatch(r"([0-9]{4})(?:-([0-9]{4}))?", year)
    if not named or not (years or year == "*"):
        return None
    cron = " ".join([*times, named]).replace("?", "*").upper().removeprefix("0 ")
    return f"{cron} starting {years[1]}-01-01 until {years[2] or years[1]}-12-31" if years else cron


def _of_systemd(event: str) -> str | None:
    if event in ("hourly", "daily", "monthly", "yearly", "annually"):
        return f"@{event}"
    if event in _SYSTEMD_WORDS:
        return _SYSTEMD_WORDS[event]
    match = _SYSTEMD_EVENT.fullmatch(event + " ")
    # Given both, systemd wants a day to fit the date and the weekday, and cron either.
    if not match or (match["weekday"] and (match["date"] or "*") != "*"):
        return None
    fields = [match[name] or "0" for name in ("second", "minute", "hour")]
    fields += [match[name] or "*" for name in ("date", "month", "weekday")]
    cron = re.sub(r"\b0(?=[0-9])", "", " ".join(fields).replace("..", "-"))
    return cron.upper().removeprefix("0 ")
