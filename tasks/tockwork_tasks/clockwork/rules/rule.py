"""A parsed rule: a series of times, laid on a zone's clock. Preview and firing both ask it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, time
from enum import Enum, auto
from itertools import islice
from zoneinfo import ZoneInfo

from tockwork_tasks.clockwork.rules.series import Series
from tockwork_tasks.clockwork.rules.units import END, seconds_of
from tockwork_tasks.clockwork.rules.zones import Span, spans

# Indexes into a series, and what to take from each of those members to get its instant.
_Stretch = tuple[range, int]


class Clock(Enum):
    """What the members of a rule's series are."""

    ELAPSED = auto()  # Instants.
    REAL = auto()  # Wall times that fire whenever the wall shows them: never, once or twice.
    FIXED = auto()  # Wall times that fire once: the first time, or at the end of a gap.


@dataclass(slots=True)
class Rule:
    """The nominal times of a schedule. Every time that goes in or comes out is aware."""

    zone: ZoneInfo
    series: Series
    clock: Clock
    describe: Callable[[], str]
    start: int = 0
    end: int = END
    once: bool = False
    daily: time | None = None
    _last_step: tuple[int | None, datetime | None] = (None, None)

    @property
    def words(self) -> str:
        return self.describe()

    def next_after(self, t: datetime) -> datetime | None:
        """The first time strictly after `t`, if there is one."""
        asked, answer = self._last_step
        if asked != (after := seconds_of(t)):
            answer = next(self._times(self._stretches(after, END)), None)
            self._last_step = after, answer
        return answer

    def between(self, after: datetime, until: datetime) -> Iterator[datetime]:
        """The times with after < time <= until, oldest first, lazily."""
        return self._times(self._stretches(seconds_of(after), seconds_of(until)))

    def count(self, after: datetime, until: datetime) -> int:
        """How many times `between` would give."""
        stretches = self._stretches(seconds_of(after), seconds_of(until))
        return sum(len(indexes) for indexes, _ in stretches)

    def latest(self, after: datetime, until: datetime, n: int) -> list[datetime]:
        """The newest `n` times that `between` would give, oldest first."""
        stretches = list(self._stretches(seconds_of(after), seconds_of(until)))
        backwards = ((indexes[::-1], offset) for indexes, offset in reversed(stretches))
        return list(islice(self._times(backwards), n))[::-1]

    def _times(self, stretches: Iterator[_Stretch]) -> Iterator[datetime]:
        for indexes, offset in stretches:
            for index in indexes:
                yield datetime.fromtimestamp(self.series.at(index) - offset, self.zone)

    def _stretches(self, after: int, until: int) -> Iterator[_Stretch]:
        start, end = max(after + 1, self.start), min(until + 1, self.end, END)
        if start >= end:
            return
        if self.clock is Clock.ELAPSED:
            yield range(self.series.rank(start), self.series.rank(end)), 0
            return
        for span in spans(self.zone, start, end):
            if not (span.repeated and self.clock is Clock.FIXED):
                yield from self._stretches_in(span)

    def _stretches_in(self, span: Span) -> Iterator[_Stretch]:
        series, wall = self.series, span.start + span.offset
        first = series.rank(wall)
        if span.skipped and self.clock is Clock.FIXED:
            jumped_over = series.rank(wall - span.skipped) < first
            if jumped_over and series.at(first) != wall:
                yield range(first - 1, first), series.at(first - 1) - span.start
        yield range(first, series.rank(span.end + span.offset)), span.offset
