"""Clauses, as one layer over any repeating rule: they sift its times, and give it a start and an end."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from zoneinfo import ZoneInfo

from tockwork_server.errors import Invalid, counted
from tockwork_tasks.clockwork.rules import english
from tockwork_tasks.clockwork.rules.bounds import Bound
from tockwork_tasks.clockwork.rules.cron import Cron
from tockwork_tasks.clockwork.rules.day_sets import BUSINESS_PICKS, NamedDays, Picked
from tockwork_tasks.clockwork.rules.every import Elapsed, Periodic
from tockwork_tasks.clockwork.rules.once import later
from tockwork_tasks.clockwork.rules.phrases import Length
from tockwork_tasks.clockwork.rules.public_holidays import Holidays
from tockwork_tasks.clockwork.rules.rrule import Recurrence
from tockwork_tasks.clockwork.rules.rule import LeftOut, LeftOutCause, Rule
from tockwork_tasks.clockwork.rules.sieve import Sieve, Window
from tockwork_tasks.clockwork.rules.units import DAY, date_of
from tockwork_tasks.clockwork.rules.zones import instants_of_day, offset_at

Repeating = Cron | Elapsed | Periodic | Recurrence


@dataclass(frozen=True)
class Claused:
    base: Repeating
    window: Window | None = None
    on: tuple[NamedDays, ...] = ()
    excepted: tuple[NamedDays, ...] = ()
    starting: Bound | None = None
    until: Bound | None = None
    lasting: Length | None = None
    count: int | None = None
    business: bool = False  # Whether its weekdays were written as "business days".

    def rule(self, zone: ZoneInfo, anchor: int) -> Rule:
        return _cached_rule(self, zone, anchor)

    def build(self, zone: ZoneInfo, anchor: int) -> Rule:
        base = self.base
        if isinstance(base, Periodic) and self.business and self._places:
            base = replace(base, business=True)
        bare = self._started(base, zone, anchor)
        rule = self._sifted(bare, anchor)
        has_start = bool(self.starting) or isinstance(self.base, Recurrence)
        since = rule.start if has_start else anchor
        if self.count or self.lasting or (self.until and self.until.is_relative):
            rule.start = rule.start or anchor + 1
        if self.until:
            rule.end = min(rule.end, self.until.last_instant(zone, since) + 1)
        if self.lasting:
            rule.end = min(rule.end, later(zone, since, self.lasting) + (not has_start))
        if self.count:
            rule.end = rule.end_after(self.count)
        rule.describe = partial(self._words, bare, rule)
        rule.left_out = partial(self._left_out, bare, rule)
        return rule

    @property
    def _places(self) -> tuple[Holidays, ...]:
        return tuple(each for each in self.excepted if isinstance(each, Holidays))

    @property
    def _days_on(self) -> tuple[NamedDays, ...]:
        places = self._places if self.business else ()
        return tuple(
            replace(each, places=places) if isinstance(each, Picked) else each for each in self.on
        )

    def _started(self, base: Repeating, zone: ZoneInfo, anchor: int) -> Rule:
        """`starting` takes the anchor's place, but a date alone leaves it the time of day."""
        if not self.starting:
            return base.rule(zone, anchor)
        start = self.starting.first_instant(zone, anchor)
        if start < 0:
            raise Invalid("The start is before 1970.", field="rule")
        if isinstance(base, Periodic) and not (base.times or self.starting.has_time(zone, anchor)):
            base = replace(base, times=((anchor + offset_at(zone, anchor)) % DAY,))
        return base.starting(zone, start)

    def _sifted(self, bare: Rule, anchor: int) -> Rule:
        base, rule, sieve = self.base, bare, bare.sieve or Sieve()
        keep = (*sieve.keep, self._days_on) if self.on else sieve.keep
        if isinstance(base, Elapsed) and self.window:
            rule = base.in_windows(bare.zone)
            rule.start = bare.start if self.starting else 0
        elif isinstance(base, Periodic) and self.business and base.days & BUSINESS_PICKS.keys():
            rule = self._started(replace(base, whole_months=True), bare.zone, anchor)
            keep = (*keep, (Picked(base.days, self._places),))
        sieve = replace(sieve, keep=keep, drop=(*sieve.drop, *self.excepted), window=self.window)
        return replace(rule, sieve=None if sieve == Sieve() else sieve, daily=None)

    def _words(self, bare: Rule, rule: Rule) -> str:
        words = bare.words
        if self.window:
            first, last = map(english.clock, self.window)
            joint = " from" if isinstance(self.base, Elapsed) else ", only from"
            words += f"{joint} {first} to {last}"
        if self.on:
            joint = " on" if isinstance(self.base, Elapsed) else ", only on"
            words += f"{joint} {english.listed(each.words for each in self._days_on)}"
        if self.excepted:
            words += f", except {english.listed(each.words for each in self.excepted)}"
        if self.starting and not (isinstance(self.base, Recurrence) and not self.base.parts.start):
            words += f", starting {english.start_words(rule.zone, rule.start)}"
        if self.count:
            words += f", {counted(self.count, 'time')}"
        if rule.end < bare.end:
            words += f", until {english.end_words(rule.zone, rule.end - 1)}"
        if self.business and not self._places:
            words += " (no holidays are left out, since the rule names no place)"
        return words

    def _left_out(self, bare: Rule, rule: Rule, day: int) -> LeftOut | None:
        instants, year = instants_of_day(rule.zone, day), date_of(day).year
        unbounded = replace(bare, start=0) if self.starting else bare
        if not unbounded.count_in(instants):
            return None
        if instants.stop <= rule.start:
            return LeftOut(LeftOutCause.BEFORE_START)
        if instants.start >= rule.end:
            return LeftOut(LeftOutCause.AFTER_END)
        for place in self._places:
            if name := place.days_in(year).get(day):
                return LeftOut(LeftOutCause.HOLIDAY, name)
        if any(day in each.days_in(year) for each in self.excepted):
            return LeftOut(LeftOutCause.EXCEPTED)
        if rule.start in instants:
            return LeftOut(LeftOutCause.BEFORE_START)
        return LeftOut(LeftOutCause.AFTER_END if rule.end in instants else LeftOutCause.NOT_CHOSEN)


# The end of `10 times` takes a search, and a rule is read again for each firing and each view.
_cached_rule = lru_cache(maxsize=1024)(Claused.build)
