"""A parsed rule: a series of times, laid on a zone's clock. Preview and firing both ask it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules.series import Series
from tockwork_tasks.clockwork.rules.sieve import Passage, Sieve
from tockwork_tasks.clockwork.rules.units import END, seconds_of
from tockwork_tasks.clockwork.rules.zones import ZoneSpan, spans

MOST_EMPTY = 2000  # stretches in a row without a time, in a new rule
MOST_COUNTED = 10_000  # stretches that the last of so many times is looked for in

# Indexes into a series, and what to take from each of those members to get its instant.
_Stretch = tuple[range, int]


class ClockKind(Enum):
    """What the members of a rule's series are."""

    ELAPSED = auto()  # Instants.
    REAL = auto()  # Wall times that fire whenever the wall shows them: never, once or twice.
    FIXED = auto()  # Wall times that fire once: the first time, or at the end of a gap.


class LeftOutCause(Enum):
    HOLIDAY = "holiday"
    EXCEPTED = "excepted"
    NOT_CHOSEN = "not_chosen"
    BEFORE_START = "before_start"
    AFTER_END = "after_end"


class LeftOut(NamedTuple):
    """Why a clause leaves a day without a time."""

    cause: LeftOutCause
    holiday: str | None = None


@dataclass(slots=True)
class Rule:
    """The nominal times of a schedule. Every time that goes in or comes out is aware."""

    zone: ZoneInfo
    series: Series
    clock: ClockKind
    describe: Callable[[], str]
    start: int = 0  # Never 0 if the times depend on the anchor.
    end: int = END
    once: bool = False
    daily: time | None = None
    sieve: Sieve | None = None
    # For a series that begins anew in each window: its origin, by the wall time of the opening.
    origin_in_window: Callable[[int], int] | None = None
    left_out: Callable[[int], LeftOut | None] | None = None  # Asked about a day without a time.
    skipped: tuple[int, ...] = ()  # Single instants that are left out, in order.
    _last_step: tuple[int | None, datetime | None] = field(default=(None, None), init=False)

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
        return self.count_in(range(seconds_of(after) + 1, seconds_of(until) + 1))

    def count_in(self, instants: range) -> int:
        stretches = self._stretches(instants.start - 1, instants.stop - 1)
        return sum(len(indexes) for indexes, _ in stretches)

    def first_in(self, instants: range) -> datetime | None:
        return next(self._times(self._stretches(instants.start - 1, instants.stop - 1)), None)

    def fires_from(self, start: int) -> bool:
        """Whether a search of bounded length finds a time."""
        return any(indexes for indexes, _ in islice(self._stretches(start - 1, END), MOST_EMPTY))

    def end_after(self, count: int) -> int:
        """The `end` that would leave the rule its first `count` times."""
        for looked, (indexes, offset) in enumerate(self._stretches(self.start - 1, END)):
            if count <= len(indexes):
                return self.series.at(indexes[count - 1]) - offset + 1
            count -= len(indexes)
            if looked > MOST_COUNTED or (looked == MOST_EMPTY and not self.fires_from(self.start)):
                message = (
                    "The last of these times is too far off, or never comes. End it on a date."
                )
                raise Invalid(message, field="rule")
        return self.end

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
        return self._around_skipped(start, end) if self.skipped else self._unbroken(start, end)

    def _around_skipped(self, start: int, end: int) -> Iterator[_Stretch]:
        for instant in self.skipped:
            if start <= instant < end:
                yield from self._unbroken(start, instant)
                start = instant + 1
        yield from self._unbroken(start, end)

    def _unbroken(self, start: int, end: int) -> Iterator[_Stretch]:
        return self._sifted(self.sieve, start, end) if self.sieve else self._unsifted(start, end)

    def _sifted(self, sieve: Sieve, start: int, end: int) -> Iterator[_Stretch]:
        """After a passage without a time, it leaps to the series' next."""
        while start < end:
            for passage in sieve.passages(self.zone, start, end):
                stretches = self._stretches_through(passage)
                yield from stretches
                if not (self.origin_in_window or any(indexes for indexes, _ in stretches)):
                    following = next(self._times(self._unsifted(passage.end, end)), None)
                    start = seconds_of(following) if following else end
                    break
            else:
                return

    def _stretches_through(self, passage: Passage) -> list[_Stretch]:
        if not self.origin_in_window:
            return list(self._unsifted(passage.start, passage.end))
        origin, rank = self.origin_in_window(passage.opened), self.series.rank
        return [(range(rank(passage.start - origin), rank(passage.end - origin)), -origin)]

    def _unsifted(self, start: int, end: int) -> Iterator[_Stretch]:
        if start >= end:
            return
        if self.clock is ClockKind.ELAPSED:
            yield range(self.series.rank(start), self.series.rank(end)), 0
            return
        for span in spans(self.zone, start, end):
            if not (span.repeated and self.clock is ClockKind.FIXED):
                yield from self._stretches_in(span)

    def _stretches_in(self, span: ZoneSpan) -> Iterator[_Stretch]:
        series, wall = self.series, span.start + span.offset
        first = series.rank(wall)
        if span.skipped and self.clock is ClockKind.FIXED:
            jumped_over = series.rank(wall - span.skipped) < first
            if jumped_over and series.at(first) != wall:
                yield range(first - 1, first), series.at(first - 1) - span.start
        yield range(first, series.rank(span.end + span.offset)), span.offset
