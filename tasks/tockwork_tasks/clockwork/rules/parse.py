"""Tells the kinds of rule apart, and remembers what a text means before zone and anchor."""

import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from tockwork_server.advice import Action
from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.clockwork.rules.clause_reader import Clause, cut_clauses, with_clauses
from tockwork_tasks.clockwork.rules.clauses import Claused, Repeating
from tockwork_tasks.clockwork.rules.cron import read_cron
from tockwork_tasks.clockwork.rules.dialects import foreign, refuse_quartz_weekday
from tockwork_tasks.clockwork.rules.every_reader import read_every
from tockwork_tasks.clockwork.rules.once import Once, read_once
from tockwork_tasks.clockwork.rules.phrases import plain
from tockwork_tasks.clockwork.rules.rrule import Recurrence
from tockwork_tasks.clockwork.rules.rrule_parts import read_parts
from tockwork_tasks.clockwork.rules.rule import Rule
from tockwork_tasks.clockwork.rules.units import END, FIRST_YEAR, LAST_YEAR, seconds_of
from tockwork_tasks.clockwork.rules.zones import parse_zone

MAX_RULE_LENGTH = 1000

# A shorthand, a star, or fields of numbers that are no date and no time of day.
_CRON = re.compile(r"@|.*[*?]|[\d,/-]+ [\d,/-]+ [\dl]|\S+( [\d,/-]+){4}|[\d ,]+$")
_RRULE = re.compile(r"rrule[:;]|dtstart[:;=]|\S*\bfreq=|(?:by[a-z]+|interval|count)=")
_ZONE_PREFIX = re.compile(r"(?:cron_)?tz ?= ?[\"']?([^ \"']+)[\"']? (.+)")


class ParsedText(NamedTuple):
    meaning: Once | Repeating | Claused
    zone: ZoneInfo | None = None  # The one that the text names.


def parse_rule(text: str, zone: ZoneInfo, anchor: datetime, *, stored: bool = False) -> Rule:
    """The rule of a text. `every` takes its phase from the anchor, and `in` counts from it.

    A zone that the text names replaces `zone`. A `stored` rule keeps its meaning even if a new
    one would be refused as ambiguous.
    """
    reading, instant = read_text(text, stored), seconds_of(anchor)
    if not 0 <= instant < END:
        raise Invalid(f"The anchor is outside {FIRST_YEAR} to {LAST_YEAR}.", field="anchor")
    rule = reading.meaning.rule(reading.zone or zone, instant)
    if not stored and isinstance(reading.meaning, Claused | Recurrence):
        has_ended = not rule.start and instant >= rule.end
        if not (has_ended or rule.fires_from(rule.start or instant)):
            cause = (
                "it ends before it starts" if rule.start >= rule.end else "no time fits all of it"
            )
            raise Invalid(
                f"This rule never fires: {cause}. It reads {rule.words!r}.",
                field="rule",
                code="never_fires",
            )
    return rule


def zone_for(text: str, given: str | None, default: str | None = None) -> ZoneInfo:
    """The zone that a rule names, or else the given one, or else the default."""
    named = read_text(text, True).zone
    if not named:
        return parse_zone(default if given is None else given)
    if given is not None and parse_zone(given).key != named.key:
        message = f"The rule names the zone {named.key}, and the zone given is {quoted(given)}."
        raise Invalid(f"{message} Give only one, or the same in both.", field="zone")
    return named


def ambiguity_of(stored_text: str) -> str | None:
    """Why a stored rule, which goes on firing, would be refused if it were new."""
    try:
        read_text(stored_text, True)
    except Invalid:
        return None
    try:
        read_text(stored_text, False)
    except Invalid as refusal:
        return refusal.message
    return None


@lru_cache(maxsize=16384)
def read_text(text: str, stored: bool) -> ParsedText:
    if len(text) > MAX_RULE_LENGTH:
        raise Invalid(f"A rule has at most {MAX_RULE_LENGTH} characters.", field="rule")
    text = " ".join(text.lstrip("\ufeff").lower().split())
    if quotes := re.fullmatch(r"([\"'`])([^\"'`]*)\1", text):
        text = quotes[2].strip()
    try:
        return _read(text, stored)
    except Invalid:
        if not (dialect := foreign(text)):
            raise
    advice = "A rule here is five fields of cron, or words such as 'every weekday at 09:00'."
    actions = []
    if dialect.ours and _is_readable(dialect.ours):
        advice = f"Here it is written {dialect.ours!r}."
        actions.append(Action("Preview that rule", "clockwork.preview", {"rule": dialect.ours}))
    raise Invalid(f"{dialect.note} {advice}", field="rule", code="other_dialect", actions=actions)


def _is_readable(text: str) -> bool:
    try:
        _read(text.lower(), stored=False)
    except Invalid:
        return False
    return True


def _read(text: str, stored: bool) -> ParsedText:
    zone = None
    if prefix := _ZONE_PREFIX.fullmatch(text):
        zone, text = parse_zone(prefix[1]), prefix[2]
    text = re.sub(r"^@(?=every\b)", "", text)
    is_rrule = bool(_RRULE.match(text))
    head, clauses = cut_clauses(text, is_every=not (is_rrule or _CRON.match(text)))
    base: Repeating
    if is_rrule:
        base = Recurrence(read_parts(head))
        zone = (base.parts.start and base.parts.start.zone) or zone
    elif _CRON.match(head):
        base = read_cron(head)
        if not stored:
            refuse_quartz_weekday(head.split())
    elif once := read_once(plain(head), head, stored=stored):
        if clauses:
            message = f"{quoted(head)} is one time, and a clause needs a rule that repeats."
            raise Invalid(f"{message} Write such as 'every day at 5pm until friday'.", field="rule")
        return ParsedText(once, zone)
    else:
        base, days = read_every(plain(head), head)
        if days:  # As they were typed, since `plain` takes a date apart.
            typed = re.fullmatch(r".* on (?!.*\b(?:at|every)\b)(.+)|.* on (.+?) at .*", head)
            clauses.append(Clause("on", typed[1] or typed[2] if typed else days))
    return ParsedText(with_clauses(base, clauses, text), zone)
