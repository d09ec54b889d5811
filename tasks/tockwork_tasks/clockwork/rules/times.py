"""Reads dates and times of day as people type them, and refuses those with two meanings."""

import re
from calendar import isleap
from datetime import date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.clockwork.rules.english import MONTHS, WEEKDAYS, index_of_name
from tockwork_tasks.clockwork.rules.units import DAY, FIRST_YEAR, HOUR, LAST_YEAR, MINUTE, day_of
from tockwork_tasks.clockwork.rules.zones import instant_of, offset_at

MAX_TIME_LENGTH = 100

_NAMED = {"noon": 12 * HOUR, "midday": 12 * HOUR, "midnight": 0}
_TIME_OF_DAY = re.compile(r"(\d\d?)(?:[:.](\d\d)(?::(\d\d))?)? ?(?:([ap])\.?m\.?)?", re.ASCII)
_DATES = [
    re.compile(pattern + r"(?:(?:t|,? at |,? |_)(?P<rest>.+))?", re.ASCII)
    for pattern in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[ -](?P<month>[a-z]+)\.?,?[ -](?P<year>\d{4})",
        r"(?P<month>[a-z]+)\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
    )
]
_YEARLESS_DATES = [
    re.compile(pattern + r"(?:,? (?!\d{4})(?P<rest>.+))?", re.ASCII)
    for pattern in (
        r"(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th|\.)? (?:of )?(?P<month>[a-z]+)\.?",
        r"(?P<month>[a-z]+)\.? (?P<day>\d\d?)(?:st|nd|rd|th)?",
    )
]
_AFTER_DATE = re.compile(
    r"(?:(?P<packed>\d{4}|\d{6})|(?P<clock>[\d:.]+? ?(?:[ap]\.?m\.?)?|noon|midday|midnight))"
    r"(?:(?:(?<=:\d\d:\d\d)|(?<=\d{6}))[.,](?P<fraction>\d+))? ?"
    r"(?P<offset>z|utc|gmt|(?P<sign>[+-])(?P<hours>[01]\d|2[0-3])(?::?(?P<minutes>[0-5]\d))?)?",
    re.ASCII,
)


def read_time_of_day(text: str) -> int:
    """The seconds since midnight of such as 06:30, 7, 6:30pm or noon; in lower case."""
    if text in _NAMED:
        return _NAMED[text]
    match = _TIME_OF_DAY.fullmatch(text)
    if not match:
        raise Invalid(f"{quoted(text)} is no time of day such as 06:30 or 6:30pm.", field="rule")
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    low, high = (1, 12) if match[4] else (0, 23)
    if not low <= hour <= high:
        raise Invalid(f"The hour of {quoted(text)} is outside {low} to {high}.", field="hour")
    if minute > 59:
        raise Invalid(f"The minute of {quoted(text)} is outside 0 to 59.", field="minute")
    if second > 59:
        raise Invalid(f"The second of {quoted(text)} is outside 0 to 59.", field="rule")
    if match[4]:
        hour = hour % 12 + (12 if match[4] == "p" else 0)
    return hour * HOUR + minute * MINUTE + second


def has_open_half(time: str) -> bool:
    """Whether it could be on the 12-hour clock, and lacks am or pm."""
    return bool(re.fullmatch(r"(?:[1-9]|1[0-2])(?:[:.]\d\d)*", time))


def refuse_open_halves(times: list[str]) -> None:
    """Alone, or beside "4pm" or "evening", a bare "2" is not plainly on the 24-hour clock."""
    for time in filter(has_open_half, times):
        raise Invalid(f"{quoted(time)} is ambiguous here. Add am or pm.", field="hour")


def parse_time(text: str, zone: ZoneInfo, *, field: str) -> datetime:
    """A date with or without a time; in the zone, unless it has an offset.

    The result carries the zone's offset, not the zone, so that it compares by real time.
    """
    try:
        instant, fraction = _read(text, zone)
    except Invalid as error:
        raise Invalid(
            f"{quoted(text)} cannot be read as a time. {error.message} "
            "Write such as '2027-06-15 09:00' or '2027-06-15T09:00:00+02:00'.",
            field=field,
        ) from None
    offset = timezone(timedelta(seconds=offset_at(zone, instant)))
    return datetime.fromtimestamp(instant, offset).replace(microsecond=fraction)


def read_yearless_date(text: str) -> tuple[int, int, str] | None:
    """The month and day of a text that begins with such as `december 24`, and the rest of it."""
    for match in filter(None, (pattern.fullmatch(text) for pattern in _YEARLESS_DATES)):
        if (index := index_of_name(match["month"], MONTHS)) is not None:
            return index + 1, int(match["day"]), match["rest"] or ""
    return None


def with_date(text: str, today: date, *, step: int) -> str:
    """The text, with a leading day's name, or a date that lacks its year, as a whole date.

    That is the coming one if `step` is 1 and the last one if it is -1. A weekday is never today.
    """
    if yearless := read_yearless_date(" ".join(text.lower().split())):
        month, day, rest = yearless
        is_in_reach = step * ((month - today.month) or (day - today.day)) >= 0
        year = today.year if is_in_reach else today.year + step
        while (month, day) == (2, 29) and not isleap(year):
            year += step
        return f"{year}-{month:02}-{day:02} {rest}".strip()
    word, _, rest = text.strip().lower().partition(" ")
    near = {WEEKDAYS[(today.weekday() + n) % 7].lower(): n for n in range(step, 8 * step, step)}
    days = (near | {"yesterday": -1, "today": 0, "tomorrow": 1}).get(word)
    return text if days is None else f"{today + timedelta(days)} {rest}".strip()


def end_of(text: str, zone: ZoneInfo, *, field: str) -> float:
    """As `parse_time`, but a date alone stands for its last second."""
    given = parse_time(text, zone, field=field)
    day, rest = read_date(" ".join(text.lower().split()))
    return given.timestamp() if rest else instant_of(zone, (day + 1) * DAY) - 1


def _read(text: str, zone: ZoneInfo) -> tuple[int, int]:
    if len(text) > MAX_TIME_LENGTH:
        raise Invalid(f"It is longer than {MAX_TIME_LENGTH} characters.")
    day, rest = read_date(" ".join(text.lower().split()))
    match = _AFTER_DATE.fullmatch(rest or "00:00")
    if not match:
        raise Invalid(
            f"{quoted(rest)} is no time of day with Z or an offset such as +02:00. "
            "A zone's name belongs in 'zone'; short ones such as CST have several meanings."
        )
    clock = ":".join(re.findall("..", match["packed"])) if match["packed"] else match["clock"]
    wall = day * DAY + read_time_of_day(clock.strip())
    microseconds = int((match["fraction"] or "")[:6].ljust(6, "0"))
    if not match["offset"]:
        return instant_of(zone, wall), microseconds
    offset = int(match["hours"] or 0) * HOUR + int(match["minutes"] or 0) * MINUTE
    return wall + (offset if match["sign"] == "-" else -offset), microseconds


def read_date(text: str) -> tuple[int, str]:
    """The day that the text begins with, and the rest of the text."""
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None)
    if not match:
        if re.match(r"\d\d?[-/.]\d\d?[-/.]\d", text):
            raise Invalid("The order of day and month is ambiguous: put the year first.")
        raise Invalid("It needs a year, a month and a day.")
    named = index_of_name(match["month"], MONTHS)
    try:
        month = int(match["month"]) if named is None else named + 1
        day = date(int(match["year"]), month, int(match["day"]))
    except ValueError:
        raise Invalid("The calendar has no such date.") from None
    if not FIRST_YEAR <= day.year <= LAST_YEAR:
        raise Invalid(f"The year is outside {FIRST_YEAR} to {LAST_YEAR}.")
    return day_of(day), match["rest"] or ""
