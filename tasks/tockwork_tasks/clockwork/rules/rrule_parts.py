"""Reads the text of an RFC 5545 RRULE, with its DTSTART and EXDATE, and names the part that is wrong."""

import re
from dataclasses import dataclass
from typing import NamedTuple
from zoneinfo import ZoneInfo

from tzlocal.windows_tz import win_tz

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.clockwork.rules.rrule_days import ByDay, DayParts, Frequency
from tockwork_tasks.clockwork.rules.times import parse_time
from tockwork_tasks.clockwork.rules.units import DAY, seconds_of
from tockwork_tasks.clockwork.rules.zones import instant_of, parse_zone

_UTC = ZoneInfo("UTC")
_WINDOWS_ZONES = {name.upper(): zone for name, zone in win_tz.items()}
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_LIMITS = {
    "INTERVAL": (1, 1_000_000),
    "COUNT": (1, 999_999_999),
    "BYSECOND": (0, 59),
    "BYMINUTE": (0, 59),
    "BYHOUR": (0, 23),
    "BYMONTH": (1, 12),
    "BYMONTHDAY": (-31, 31),
    "BYYEARDAY": (-366, 366),
    "BYWEEKNO": (-53, 53),
    "BYSETPOS": (-366, 366),
}
_NAMES = ("FREQ", "UNTIL", "BYDAY", "WKST", *_LIMITS)
_NOT_WITH = {
    "BYWEEKNO": set(Frequency) - {Frequency.YEARLY},
    "BYYEARDAY": {Frequency.DAILY, Frequency.WEEKLY, Frequency.MONTHLY},
    "BYMONTHDAY": {Frequency.WEEKLY},
}
_STAMPS = re.compile(
    r"(?P<name>DTSTART|EXDATE)(?:;(?:VALUE=DATE(?:-TIME)?|TZID=(?P<zone>[^;:]+)))*[:=](?P<times>.+)"
)


class RruleTime(NamedTuple):
    wall: int
    zone: ZoneInfo | None  # None for that of the schedule.
    is_date: bool

    def instant(self, zone: ZoneInfo) -> int:
        return instant_of(self.zone or zone, self.wall)

    def last_instant(self, zone: ZoneInfo) -> int:
        return instant_of(zone, self.wall + DAY) - 1 if self.is_date else self.instant(zone)


@dataclass(frozen=True)
class RuleParts:
    frequency: Frequency
    interval: int
    days: DayParts
    hours: tuple[int, ...]
    minutes: tuple[int, ...]
    seconds: tuple[int, ...]
    positions: tuple[int, ...]
    count: int | None
    until: RruleTime | None
    start: RruleTime | None
    excluded: tuple[RruleTime, ...]


def read_parts(text: str) -> RuleParts:
    """Its lines may be joined by blanks or semicolons."""
    stamps: dict[str, list[RruleTime]] = {"DTSTART": [], "EXDATE": []}
    rules = []
    lines = re.sub(r"(?:;|\\N)(?=RRULE:|DTSTART|EXDATE)", " ", text.upper())
    lines = re.sub(r"(?<=TZID=)\"?([^;:\"]+)\"?", lambda tzid: _zone_name(tzid[1]), lines)
    for line in re.sub(r"(?<=[;,:]) (?!RRULE:|DTSTART|EXDATE)", "", lines).split():
        if match := _STAMPS.fullmatch(line):
            zone = parse_zone(match["zone"]) if match["zone"] else None
            stamps[match["name"]] += [_stamp(each, zone) for each in match["times"].split(",")]
        else:
            rules.append(line.removeprefix("RRULE:"))
    if len(rules) != 1 or len(stamps["DTSTART"]) > 1:
        raise _refusal("there must be one RRULE, with at most one DTSTART, and no line but EXDATE")
    values = _values(rules[0])
    frequency = Frequency[_choice("FREQ", values.get("FREQ", ""), tuple(Frequency.__members__))]
    numbers = {name: _numbers(name, values[name]) if name in values else () for name in _LIMITS}
    days = DayParts(
        months=numbers["BYMONTH"],
        weeks=numbers["BYWEEKNO"],
        year_days=numbers["BYYEARDAY"],
        month_days=numbers["BYMONTHDAY"],
        weekdays=tuple(map(_by_day, values["BYDAY"].split(","))) if "BYDAY" in values else (),
        week_start=_WEEKDAYS.index(_choice("WKST", values.get("WKST", "MO"), _WEEKDAYS)),
    )
    _check_together(frequency, values, days)
    return RuleParts(
        frequency=frequency,
        interval=max(numbers["INTERVAL"], default=1),
        days=days,
        hours=numbers["BYHOUR"],
        minutes=numbers["BYMINUTE"],
        seconds=numbers["BYSECOND"],
        positions=numbers["BYSETPOS"],
        count=max(numbers["COUNT"], default=None),
        until=_stamp(values["UNTIL"], None) if "UNTIL" in values else None,
        start=next(iter(stamps["DTSTART"]), None),
        excluded=tuple(stamps["EXDATE"]),
    )


def _zone_name(tzid: str) -> str:
    """As one word. Outlook exports the names of Windows, such as `W. Europe Standard Time`."""
    return _WINDOWS_ZONES.get(tzid, tzid).replace(" ", "_")


def _values(rule: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for part in filter(None, rule.split(";")):
        name, _, value = part.partition("=")
        if name not in _NAMES:
            raise _refusal(f"{quoted(name)} is no part", did_you_mean(name, _NAMES))
        if name in values:
            raise _refusal(f"{name} is given twice")
        values[name] = value
    return values


def _choice(name: str, value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise _refusal(f"{name} must be one of {', '.join(choices)}")
    return value


def _numbers(name: str, text: str) -> tuple[int, ...]:
    low, high = _LIMITS[name]
    items = text.split(",") if name.startswith("BY") else [text]
    for item in items:
        is_number = re.fullmatch(r"[+-]?[0-9]+", item)
        if not is_number or not low <= int(item) <= high or (low < 0 and int(item) == 0):
            but = ", but not 0" if low < 0 else ""
            raise _refusal(f"{name} takes {low:,} to {high:,}{but}, and has {quoted(item)}")
    return tuple(sorted(set(map(int, items)), key=lambda number: (number < 0, number)))


def _by_day(item: str) -> ByDay:
    match = re.fullmatch(rf"([+-]?0?[1-9][0-9]?)?({'|'.join(_WEEKDAYS)})", item)
    if not match:
        raise _refusal(f"BYDAY takes such as MO, 2TU or -1FR, and has {quoted(item)}")
    return ByDay(_WEEKDAYS.index(match[2]), int(match[1] or 0))


def _stamp(text: str, zone: ZoneInfo | None) -> RruleTime:
    if not re.fullmatch(r"[0-9]{8}(?:T[0-9]{6}Z?)?", text):
        raise _refusal(f"{quoted(text)} is no time such as 20270615 or 20270615T070000Z")
    wall = seconds_of(parse_time(text, _UTC, field="rule"))
    return RruleTime(wall, _UTC if text.endswith("Z") else zone, is_date="T" not in text)


def _check_together(frequency: Frequency, values: dict[str, str], days: DayParts) -> None:
    for name, frequencies in _NOT_WITH.items():
        if name in values and frequency in frequencies:
            raise _refusal(f"{name} cannot go with FREQ={frequency.name}")
    if "COUNT" in values and "UNTIL" in values:
        raise _refusal("COUNT cannot go with UNTIL")
    if [name for name in values if name.startswith("BY")] == ["BYSETPOS"]:
        raise _refusal("BYSETPOS needs another BY part to choose from")
    nth = max((abs(day.nth) for day in days.weekdays), default=0)
    if nth and (frequency < Frequency.MONTHLY or days.weeks):
        raise _refusal("a number in BYDAY needs FREQ=MONTHLY, or FREQ=YEARLY without BYWEEKNO")
    of_month = frequency is Frequency.MONTHLY or days.months
    if nth > (5 if of_month else 53):
        raise _refusal(f"BYDAY names a week {nth}, which no {'month' if of_month else 'year'} has")


def _refusal(reason: str, hint: str = "") -> Invalid:
    return Invalid(f"In the RRULE, {reason}.{hint}", field="rule")
