"""Which anchor a schedule gets when a put gives none, and which it may be given."""

import math
from dataclasses import replace
from zoneinfo import ZoneInfo

from tockwork_server.advice import Action
from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.clockwork.rules.bounds import Bound
from tockwork_tasks.clockwork.rules.clauses import Claused, Repeating
from tockwork_tasks.clockwork.rules.english import long_time
from tockwork_tasks.clockwork.rules.every import Periodic
from tockwork_tasks.clockwork.rules.once import Once
from tockwork_tasks.clockwork.rules.parse import read_text
from tockwork_tasks.clockwork.rules.rrule import Recurrence
from tockwork_tasks.clockwork.rules.rule import Rule
from tockwork_tasks.clockwork.rules.units import END, date_of, seconds_of
from tockwork_tasks.clockwork.rules.zones import day_at, instants_of_day

CLOCK_SKEW = 60  # seconds by which a caller's "now" may be ahead


def first_anchor(text: str, zone: ZoneInfo, now: float) -> int:
    """Now. But an RRULE begins with its anchor, which is over by then, and COUNT would be one short."""
    meaning, anchor = read_text(text, True).meaning, math.floor(now)
    base = _base(meaning)
    if isinstance(base, Recurrence) and not base.parts.start:
        counted = base.parts.count or (isinstance(meaning, Claused) and meaning.count)
        endless = Recurrence(replace(base.parts, count=None)).rule(zone, anchor)
        if counted and endless.count_in(range(anchor, anchor + 1)):
            following = endless.first_in(range(anchor + 1, END))
            return seconds_of(following) if following else anchor
    return anchor


def anchor_after_change(old: str, new: str, zone: ZoneInfo, anchor: float, now: float) -> float:
    """The stored anchor stays, but a one-time rule such as `in 20 minutes` counts from now."""
    after = read_text(new, False).meaning
    if not old:
        return first_anchor(new, zone, now)
    try:
        before = read_text(old, True).meaning
    except Invalid:  # It was damaged.
        return first_anchor(new, zone, now)
    if isinstance(before, Once) or isinstance(after, Once):
        return first_anchor(new, zone, now)
    if (
        anchor > now
        and _counts_from_anchor(before)
        and _frequency(before) not in (None, _frequency(after))
    ):
        return first_anchor(new, zone, now)  # The old one may be a whole period ahead.
    for bound in _relative_bounds(after) - _relative_bounds(before):
        meant = bound.first_instant(zone, math.floor(now))
        if meant != bound.first_instant(zone, int(anchor)):
            raise Invalid(
                f"{quoted(bound.text)} would be counted from the stored anchor, and not from today. "
                f"Write the date, {date_of(day_at(zone, meant))}, or give the anchor 'now'.",
                field="rule",
                code="old_anchor",
                actions=[preview_from_now(new, zone)],
            )
    if _counts_from_anchor(after) and not _counts_from_anchor(before):
        _refuse_times_gone(new, after.rule(zone, int(anchor)), int(anchor), math.floor(now))
    old_base, new_base = _base(before), _base(after)
    if isinstance(old_base, Periodic) and isinstance(new_base, Periodic):
        return _on_the_same_days(old_base, new_base, zone, int(anchor))
    return anchor


def preview_from_now(text: str, zone: ZoneInfo) -> Action:
    args = {"rule": text, "zone": zone.key, "anchor": "now"}
    return Action("Preview it, counted from now", "clockwork.preview", args)


def refuse_an_idle_anchor(text: str, rule: Rule, anchor: float, now: float) -> None:
    """Whoever gives a future anchor to a rule that ignores it expects no firing before it."""
    if anchor > now + CLOCK_SKEW and not (rule.start or rule.once):
        day = date_of(day_at(rule.zone, int(anchor)))
        args = {"rule": f"{text} starting {day}", "zone": rule.zone.key}
        raise Invalid(
            "This rule ignores the anchor, and would fire before it. To begin later, leave the "
            f"anchor out and end the rule with 'starting {day}'.",
            field="anchor",
            code="idle_anchor",
            actions=[Action("Preview that rule", "clockwork.preview", args)],
        )


def _counts_from_anchor(meaning: Repeating | Claused) -> bool:
    base = _base(meaning)
    if isinstance(base, Recurrence) and (base.parts.start or base.parts.count):
        return not base.parts.start
    if not isinstance(meaning, Claused):
        return False
    return not meaning.starting and bool(meaning.count or meaning.lasting)


def _refuse_times_gone(text: str, rule: Rule, anchor: int, now: int) -> None:
    """`5 times`, added to an old schedule, could mean five in all or five more."""
    if gone := rule.count_in(range(anchor + 1, now + 1)):
        raise Invalid(
            f"This rule is counted from the stored anchor, {long_time(rule.zone, anchor)}, so "
            f"{gone:,} of its times would be over. Give the anchor 'now', or add 'starting' and a date.",
            field="rule",
            code="old_anchor",
            actions=[preview_from_now(text, rule.zone)],
        )


def _frequency(meaning: Repeating | Claused) -> tuple[int, int] | None:
    base = _base(meaning)
    return (base.parts.frequency, base.parts.interval) if isinstance(base, Recurrence) else None


def _base(meaning: Once | Repeating | Claused) -> Once | Repeating:
    return meaning.base if isinstance(meaning, Claused) else meaning


def _relative_bounds(meaning: Repeating | Claused) -> set[Bound]:
    """The one that is counted from the anchor. With a start, the end is counted from that."""
    bound = (meaning.starting or meaning.until) if isinstance(meaning, Claused) else None
    return {bound} if bound and bound.is_relative else set()


def _on_the_same_days(old: Periodic, new: Periodic, zone: ZoneInfo, anchor: int) -> int:
    """A new time of day on the other side of the anchor's would begin the count on another day."""
    if not new.times or replace(old, times=new.times) != new:
        return anchor
    day, first = instants_of_day(zone, day_at(zone, anchor)), old.first_day(zone, anchor)
    near = anchor, day.start, day.stop - 1, day.start - 1
    return next((each for each in near if new.first_day(zone, each) == first), anchor)
