"""Tells the kinds of rule apart, and remembers what a text means before zone and anchor."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Protocol
from zoneinfo import ZoneInfo

from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules.cron import read_cron
from tockwork_tasks.clockwork.rules.dialects import refuse_quartz_weekday
from tockwork_tasks.clockwork.rules.every_reader import read_every
from tockwork_tasks.clockwork.rules.once import read_once
from tockwork_tasks.clockwork.rules.phrases import plain
from tockwork_tasks.clockwork.rules.rule import Rule
from tockwork_tasks.clockwork.rules.units import END, FIRST_YEAR, LAST_YEAR, seconds_of

MAX_RULE_LENGTH = 1000

# A shorthand, a star, or fields of numbers that are no date and no time of day.
_CRON = re.compile(r"@|.*[*?]|[\d,/-]+ [\d,/-]+ [\dl]|\S+( [\d,/-]+){4}|[\d ,]+$")


class _Meaning(Protocol):
    def rule(self, zone: ZoneInfo, anchor: int) -> Rule: ...


def parse_rule(text: str, zone: ZoneInfo, anchor: datetime, *, stored: bool = False) -> Rule:
    """The rule of a text. `every` takes its phase from the anchor, and `in` counts from it.

    A `stored` rule keeps its meaning even if a new one would be refused as ambiguous.
    """
    meaning, instant = read_meaning(text, stored), seconds_of(anchor)
    if not 0 <= instant < END:
        raise Invalid(f"The anchor is outside {FIRST_YEAR} to {LAST_YEAR}.", field="anchor")
    return meaning.rule(zone, instant)


def ambiguity_of(stored_text: str) -> str | None:
    """Why a stored rule, which goes on firing, would be refused if it were new."""
    try:
        read_meaning(stored_text, True)
    except Invalid:
        return None
    try:
        read_meaning(stored_text, False)
    except Invalid as refusal:
        return refusal.message
    return None


@lru_cache(maxsize=16384)
def read_meaning(text: str, stored: bool) -> _Meaning:
    if len(text) > MAX_RULE_LENGTH:
        raise Invalid(f"A rule has at most {MAX_RULE_LENGTH} characters.", field="rule")
    text = " ".join(text.lower().split())
    if quotes := re.fullmatch(r"([\"'`])([^\"'`]*)\1", text):
        text = quotes[2].strip()
    if _CRON.match(text):
        cron = read_cron(text)
        if not stored:
            refuse_quartz_weekday(text.split())
        return cron
    words = plain(text)
    return read_once(words, text, stored=stored) or read_every(words, text)
