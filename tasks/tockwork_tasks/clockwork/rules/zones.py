"""Zones by name, and time cut into spans within which a zone's clock runs evenly."""

import re
import time
from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from tzlocal import get_localzone_name

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.clockwork.rules.units import DAY

_BLOCK = 366 * DAY


def parse_zone(name: str | None) -> ZoneInfo:
    """The zone of an IANA name in any letter case; of this computer for None."""
    if name is None:
        name = _local_name()
    folded = name.strip().casefold().replace(" ", "_")
    names = _names()
    if folded in names:
        return ZoneInfo(names[folded])
    raise Invalid(
        f"There is no zone {quoted(name)}.{_hint(folded)} "
        "A zone is an IANA name, such as 'Asia/Tokyo'.",
        field="zone",
    )


def caution(zone: str) -> list[str]:
    """For a zone that is seldom what its name suggests."""
    if zone in ("EST", "MST"):
        place = "America/New_York" if zone == "EST" else "America/Denver"
        return [f"The zone {zone} has no summer time. For clocks that change, give {place!r}."]
    if zone.startswith("Etc/GMT") and (hours := int(zone.removeprefix("Etc/GMT") or 0)):
        return [f"The zone {zone} is UTC{-hours:+}: such names have the sign reversed."]
    return []


def _hint(folded: str) -> str:
    names, city = _names(), folded.rpartition("/")[2]
    if of_city := [known for key, known in names.items() if key.endswith(f"/{city}")]:
        return f" Did you mean {of_city[0]!r}?"
    # The nearest spelling to PST or UTC+2 is another zone altogether.
    if re.fullmatch(r"[a-z]{1,4}|(?:utc|gmt)?[+-][\d:]+", folded):
        return " A short name or an offset does not say when clocks change."
    return did_you_mean(folded, names.values(), cutoff=0.75)


@cache
def _names() -> dict[str, str]:
    # Some systems list "localtime", which would mean another zone on another node.
    return {name.casefold(): name for name in sorted(available_timezones() - {"localtime"})}


def _local_name() -> str:
    try:
        name = get_localzone_name()
    except (LookupError, ValueError):
        name = None
    if name:
        return name
    if time.timezone == 0 and not time.daylight:
        return "UTC"
    raise Invalid(
        "The zone of the Hub's computer has no name. Give a zone, such as 'Asia/Tokyo'.",
        field="zone",
    )


class ZoneSpan(NamedTuple):
    """The instants from `start` up to `end`, at which the wall shows the instant + `offset`."""

    start: int
    end: int
    offset: int
    skipped: int = 0  # The wall jumped over this many seconds at `start`.
    repeated: bool = False  # The wall has shown these times before.


def offset_at(zone: ZoneInfo, instant: int) -> int:
    return int((datetime.fromtimestamp(instant, zone).utcoffset() or timedelta()).total_seconds())


def spans(zone: ZoneInfo, start: int, end: int) -> Iterator[ZoneSpan]:
    """The spans that cover the instants from `start` up to `end`, cut to fit."""
    for block in range(start // _BLOCK, (end - 1) // _BLOCK + 1):
        for span in _spans_of_block(zone, block):
            if span.end > start and span.start < end:
                yield _cut(span, start, end)


def wall_reached(zone: ZoneInfo, instant: int) -> int:
    """The latest wall time that the clock has shown by an instant."""
    span = next(spans(zone, instant, instant + 2 * DAY))
    return (span.end - 1 if span.repeated else instant) + span.offset


def instant_of(zone: ZoneInfo, wall: int) -> int:
    """When the clock first shows a wall time; the gap's end, if it jumps over it."""
    around = spans(zone, wall - DAY, wall + DAY)
    span = next(span for span in around if wall < span.end + span.offset)
    return max(span.start, wall - span.offset)


def day_at(zone: ZoneInfo, instant: int) -> int:
    return (instant + offset_at(zone, instant)) // DAY


def instants_of_day(zone: ZoneInfo, day: int) -> range:
    return range(instant_of(zone, day * DAY), instant_of(zone, (day + 1) * DAY))


def _cut(span: ZoneSpan, start: int, end: int) -> ZoneSpan:
    skipped = span.skipped if span.start >= start else 0
    return ZoneSpan(max(span.start, start), min(span.end, end), span.offset, skipped, span.repeated)


@lru_cache(maxsize=8192)
def _spans_of_block(zone: ZoneInfo, block: int) -> list[ZoneSpan]:
    start, end = block * _BLOCK, (block + 1) * _BLOCK
    lead = start - 2 * DAY  # An hour that repeats may reach in from the block before.
    found = [ZoneSpan(lead, end, offset_at(zone, lead))]
    for change in _changes(zone, lead, end):
        before = found.pop()
        offset = offset_at(zone, change)
        jump = offset - before.offset
        found.append(before._replace(end=change))
        if jump > 0:
            found.append(ZoneSpan(change, end, offset, skipped=jump))
        else:
            found.append(ZoneSpan(change, change - jump, offset, repeated=True))
            found.append(ZoneSpan(change - jump, end, offset))
    return [_cut(span, start, end) for span in found if span.end > start and span.start < end]


def _changes(zone: ZoneInfo, start: int, end: int) -> Iterator[int]:
    """zoneinfo does not list the changes of a clock, but no zone has two within a day."""
    offset = offset_at(zone, start)

    def has_changed(instant: int) -> bool:
        return offset_at(zone, instant) != offset

    for day in range(start, end, DAY):
        if has_changed(day + DAY):
            yield day + bisect_left(range(day, day + DAY), True, key=has_changed)
            offset = offset_at(zone, day + DAY)
