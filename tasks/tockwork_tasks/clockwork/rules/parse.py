"""Tells the kinds of rule apart, and remembers what a text means before zone and anchor."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Protocol
from zoneinfo import ZoneInfo

from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules.cron import read_cron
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


def parse_rule(text: str, zone: ZoneInfo, anchor: datetime) -> Rule:
    """The rule of a text. `every` takes its phase from the anchor, and `in` counts from it."""
    if len(text) > MAX_RULE_LENGTH:
        raise Invalid(f"A rule has at most {MAX_RULE_LENGTH} characters.", field="rule")
    meaning, instant = _read(text), seconds_of(anchor)
    if not 0 <= instant < END:
        raise Invalid(f"The anchor is outside {FIRST_YEAR} to {LAST_YEAR}.", field="anchor")
    return meaning.rule(zone, instant)


@lru_cache(maxsize=16384)
def _read(text: str) -> _Meaning:
    text = " ".join(text.lower().split())
    if quotes := re.fullmatch(r"([\"'`])([^\"'`]*)\1", text):
        text = quotes[2].strip()
    if _CRON.match(text):
        return read_cron(text)
    words = plain(text)
    return read_once(words, text) or read_every(words, text)
