"""Which anchor a schedule gets when a put gives none."""

import math
from dataclasses import replace
from zoneinfo import ZoneInfo

from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules.every import Periodic
from tockwork_tasks.clockwork.rules.once import Once
from tockwork_tasks.clockwork.rules.parse import read_meaning
from tockwork_tasks.clockwork.rules.units import DAY
from tockwork_tasks.clockwork.rules.zones import instant_of, offset_at


def anchor_after_change(old: str, new: str, zone: ZoneInfo, anchor: float, now: float) -> float:
    """The stored anchor stays, but a one-time rule such as `in 20 minutes` counts from now."""
    after = read_meaning(new, False)
    try:
        before = read_meaning(old, True)
    except Invalid:  # There was no rule, or a damaged one.
        return math.floor(now)
    if isinstance(before, Once) or isinstance(after, Once):
        return math.floor(now)
    if isinstance(before, Periodic) and isinstance(after, Periodic):
        return _on_the_same_days(before, after, zone, int(anchor))
    return anchor


def _on_the_same_days(old: Periodic, new: Periodic, zone: ZoneInfo, anchor: int) -> int:
    """A new time of day on the other side of the anchor's would begin the count on another day."""
    if not new.times or replace(old, times=new.times) != new:
        return anchor
    day, first = (anchor + offset_at(zone, anchor)) // DAY, old.first_day(zone, anchor)
    midnight, next_midnight = instant_of(zone, day * DAY), instant_of(zone, (day + 1) * DAY)
    near = anchor, midnight, next_midnight - 1, midnight - 1
    return next((each for each in near if new.first_day(zone, each) == first), anchor)
