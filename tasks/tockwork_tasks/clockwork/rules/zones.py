"""Zones by name, and time cut into spans within which a zone's clock runs evenly."""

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
    city = folded.rpartition("/")[2]
    of_city = [known for key, known in names.items() if key.endswith(f"/{city}")]
    hint = f" Did you mean {of_city[0]!r}?" if of_city else did_you_mean(folded, names.values())
    raise Invalid(
        f"There is no zone {quoted(name)}.{hint} A zone is an IANA name, such as 'Asia/Tokyo'.",
        field="zone",
    )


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


class Span(NamedTuple):
    """The instants from `start` up to `end`, at which the wall shows the instant + `offset`."""

    start: int
    end: int
    offset: int
    skipped: int = 0  # The wall jumped over this many seconds at `start`.
    repeated: bool = False  # The wall has shown these times before.


def offset_at(zone: ZoneInfo, instant: int) -> int:
    return int((datetime.fromtimestamp(instant, zone).utcoffset() or timedelta()).total_seconds())


def spans(zone: ZoneInfo, start: int, end: int) -> Iterator[Span]:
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


def _cut(span: Span, start: int, end: int) -> Span:
    skipped = span.skipped if span.start >= start else 0
    return Span(max(span.start, start), min(span.end, end), span.offset, skipped, span.repeated)


@lru_cache(maxsize=8192)
def _spans_of_block(zone: ZoneInfo, block: int) -> list[Span]:
    start, end = block * _BLOCK, (block + 1) * _BLOCK
    lead = start - 2 * DAY  # An hour that repeats may reach in from the block before.
    found = [Span(lead, end, offset_at(zone, lead))]
    for change in _changes(zone, lead, end):
        before = found.pop()
        offset = offset_at(zone, change)
        jump = offset - before.offset
        found.append(before._replace(end=change))
        if jump > 0:
            found.append(Span(change, end, offset, skipped=jump))
        else:
            found.append(Span(change, change - jump, offset, repeated=True))
            found.append(Span(change - jump, end, offset))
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
