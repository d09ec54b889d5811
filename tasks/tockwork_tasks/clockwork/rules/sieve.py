"""Which days, and which part of each, a rule is kept to. It knows nothing of the rule's times."""

from bisect import bisect_left
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol
from zoneinfo import ZoneInfo

from tockwork_tasks.clockwork.rules.units import DAY, FIRST_YEAR, LAST_YEAR, date_of, days_of_year
from tockwork_tasks.clockwork.rules.zones import spans


class DaySet(Hashable, Protocol):
    def days_in(self, year: int) -> Collection[int]:
        """Its days of that year. Days of other years may be among them."""


class Window(NamedTuple):
    """Seconds since midnight. Both ends count, and `last` is the smaller if it crosses midnight."""

    first: int
    last: int


class Passage(NamedTuple):
    """From `start` up to `end`, every time passes. `opened` is when its window began, on the wall."""

    start: int
    end: int
    opened: int = 0


@dataclass(frozen=True)
class Sieve:
    """A time passes or not by what the wall clock shows at it."""

    keep: tuple[tuple[DaySet, ...], ...] = ()  # A day must be in some set of each group.
    drop: tuple[DaySet, ...] = ()
    window: Window | None = None
    holes: tuple[int, ...] = ()  # Single instants that do not pass, in order.

    def passages(self, zone: ZoneInfo, start: int, end: int) -> Iterator[Passage]:
        """The instants from `start` up to `end` that pass."""
        for span in spans(zone, start, end):
            low, high = span.start + span.offset, span.end + span.offset
            for first, stop, opened in self._on_the_wall(low // DAY, (high - 1) // DAY + 1):
                first, stop = max(first, low) - span.offset, min(stop, high) - span.offset
                for hole in self.holes:
                    if first <= hole < stop:
                        if first < hole:
                            yield Passage(first, hole, opened)
                        first = hole + 1
                if first < stop:
                    yield Passage(first, stop, opened)

    def _on_the_wall(self, first_day: int, end_day: int) -> Iterator[tuple[int, int, int]]:
        for days in self._runs(first_day, end_day):
            if self.window is None:
                yield days.start * DAY, days.stop * DAY, 0
                continue
            first, last = self.window
            for midnight in range(days.start * DAY, days.stop * DAY, DAY):
                if last < first:
                    yield midnight, midnight + last + 1, midnight - DAY + first
                stop = DAY if last < first else last + 1
                yield midnight + first, midnight + stop, midnight + first

    def _runs(self, first_day: int, end_day: int) -> Iterator[range]:
        first_year, last_year = date_of(first_day).year, date_of(end_day - 1).year
        for year in range(max(first_year, FIRST_YEAR), min(last_year, LAST_YEAR) + 1):
            runs = _runs_of_year(self.keep, self.drop, year)
            for run in runs[bisect_left(runs, first_day, key=lambda run: run[-1]) :]:
                if run.start >= end_day:
                    return
                yield range(max(run.start, first_day), min(run.stop, end_day))


@lru_cache(maxsize=4096)
def _runs_of_year(
    keep: tuple[tuple[DaySet, ...], ...], drop: tuple[DaySet, ...], year: int
) -> list[range]:
    """The days that pass, with those that follow each other as one range."""
    days = set(days_of_year(year))
    for group in keep:
        days &= {day for each in group for day in each.days_in(year)}
    for each in drop:
        days.difference_update(each.days_in(year))
    firsts = sorted(day for day in days if day - 1 not in days)
    lasts = sorted(day for day in days if day + 1 not in days)
    return [range(first, last + 1) for first, last in zip(firsts, lasts, strict=True)]
