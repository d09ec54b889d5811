"""A schedule's rule, zone and anchor, as a put changes them. A preview asks the same."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

from tockwork_server.advice import Action
from tockwork_server.errors import Invalid
from tockwork_server.times import iso
from tockwork_tasks.clockwork.model import Schedule, moment
from tockwork_tasks.clockwork.rules import Rule, parse_rule, parse_time, parse_zone, zone_for
from tockwork_tasks.clockwork.rules.anchors import (
    anchor_after_change,
    first_anchor,
    preview_from_now,
    refuse_an_idle_anchor,
)


def vet(given: Mapping[str, Any], now: float) -> None:
    """Refuse what is wrong whatever is stored. The rule may be the stored one."""
    zone = parse_zone(given.get("zone", "UTC"))
    anchor = _read_anchor(given.get("anchor", "now"), zone, now)
    if "rule" in given:
        parse_rule(given["rule"], zone, moment(anchor), stored=True)


def _read_anchor(text: str, zone: ZoneInfo, now: float) -> float:
    if text.strip().lower() == "now":
        return math.floor(now)
    return math.floor(parse_time(text, zone, field="anchor").timestamp())


def of(schedule: Schedule) -> tuple[object, ...]:
    """What its times depend on."""
    return schedule.rule.lower().split(), schedule.zone, schedule.anchor


def change(schedule: Schedule, given: Mapping[str, Any], now: float) -> None:
    """Set those of `rule`, `zone` and `anchor` that are given, and what follows from them."""
    old, schedule.rule = replace(schedule), given.get("rule", schedule.rule).strip()
    if not given.keys() & {"rule", "zone", "anchor"}:
        return
    zone = zone_for(schedule.rule, given.get("zone"), old.zone or None)
    schedule.zone = zone.key
    is_new = schedule.rule.lower().split() != old.rule.lower().split() or not old.rule
    if given.get("anchor", "").strip().lower() == "now":
        schedule.anchor = first_anchor(schedule.rule, zone, now)
    elif "anchor" in given:
        schedule.anchor = _read_anchor(given["anchor"], zone, now)
    elif is_new:
        schedule.anchor = anchor_after_change(old.rule, schedule.rule, zone, old.anchor, now)
    if is_new or schedule.anchor != old.anchor:
        rule = parse_rule(schedule.rule, zone, moment(schedule.anchor), stored=not is_new)
        if "anchor" in given:
            refuse_an_idle_anchor(schedule.rule, rule, schedule.anchor, now)


def require_a_future(old: Schedule, new: Schedule, given: Mapping[str, Any], now: float) -> None:
    """A repeating rule that has run out may stay as it is, while other fields change.

    So may a one-time rule, if the put gives its stored anchor.
    """
    parse_zone(new.zone)
    if of(old) == of(new) and (old.unsent_reminder() or "anchor" in given):
        return
    rule = new.read_whole_rule()
    if rule.next_after(moment(now)) or (not rule.once and of(old) == of(new)):
        return
    afresh = replace(new, anchor=math.floor(now))
    if "rule" in given and "anchor" not in given and afresh.read_rule().next_after(moment(now)):
        if not rule.once:
            raise in_the_past(rule, now, preview_from_now(new.rule, rule.zone))
        new.anchor = afresh.anchor  # "in 20 minutes" once more, for something else
        return
    raise in_the_past(rule, now)


def in_the_past(rule: Rule, now: float, from_now: Action | None = None) -> Invalid:
    advice = (
        "To count from now, give the anchor 'now'."
        if from_now
        else "Give a rule with a later time."
    )
    what = "The rule's time is" if rule.once else "All the rule's times are"
    return Invalid(
        f"{what} in the past. It reads {rule.words!r}, and in {rule.zone.key} it is "
        f"now {iso(math.floor(now), rule.zone)}. {advice}",
        field="rule",
        code="old_anchor" if from_now else "passed",
        actions=[from_now] if from_now else [],
    )
