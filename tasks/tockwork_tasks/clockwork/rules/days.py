"""The days of the calendar that a rule picks, as a series. croniter steps through the months."""

from array import array
from bisect import bisect_left, bisect_right
from datetime import date, datetime, time, timedelta
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

from croniter import croniter

from tockwork_tasks.clockwork.rules.units import FIRST_YEAR, LAST_YEAR, date_of, day_of, weekday_of

LAST = -1

# A year to spare at each end, because a wall clock is up to a day away from UTC.
_SPARE = 12
_STARTS = [
    day_of(date(year, month, 1))
    for year in range(FIRST_YEAR - 1, LAST_YEAR + 2)
    for month in range(1, 13)
]
# Months come in 28 shapes: seven first weekdays by four lengths.
_SHAPES = [(weekday_of(start), end - start) for start, end in pairwise(_STARTS)]
_SAMPLES = {shape: _STARTS[_SHAPES.index(shape, 2 * _SPARE)] for shape in set(_SHAPES)}


class PickKind(Enum):
    DATE = auto()  # The Nth, in the months that have one.
    DATE_OR_LAST = auto()  # The Nth, or the last day of a shorter month.
    NEAREST_WEEKDAY = auto()  # The Monday to Friday nearest the Nth, or the LAST one.
    WEEKDAY = auto()  # Weekday N (Monday is 0): each, the `nth` or the LAST of the month.


class Pick(NamedTuple):
    kind: PickKind
    number: int
    nth: int = 0

    @property
    def is_weekly(self) -> bool:
        return self.kind is PickKind.WEEKDAY and not self.nth


LAST_DAY = Pick(PickKind.DATE_OR_LAST, 31)
FIRST_WEEKDAY = Pick(PickKind.NEAREST_WEEKDAY, 1)
LAST_WEEKDAY = Pick(PickKind.NEAREST_WEEKDAY, LAST)


class Days(NamedTuple):
    """A day counts if each group has a pick for it, and its month modulo `cycle` is in `months`."""

    groups: tuple[frozenset[Pick], ...]
    months: frozenset[int] = frozenset({0})
    cycle: int = 1


class DaySeries:
    """The series of the days that count."""

    def __init__(self, days: Days) -> None:
        self._dates = {shape: _dates(days, shape) for shape in _SAMPLES}
        sizes = (
            len(self._dates[shape]) if month % days.cycle in days.months else 0
            for month, shape in enumerate(_SHAPES, -_SPARE)
        )
        self._before = array("i", accumulate(sizes, initial=0))
        self.is_empty = self._before[-1] == 0
        self.has_every_day = self._before[-1] == _STARTS[-1] - _STARTS[0]

    def rank(self, value: int) -> int:
        month = bisect_right(_STARTS, value) - 1
        passed = bisect_left(self._dates[_SHAPES[month]], value - _STARTS[month] + 1)
        return min(self._before[month] + passed, self._before[month + 1])

    def at(self, index: int) -> int:
        if index >= self._before[-1]:
            return _STARTS[-1]
        month = bisect_right(self._before, index) - 1
        return _STARTS[month] + self._dates[_SHAPES[month]][index - self._before[month]] - 1


@lru_cache(maxsize=1024)
def calendar_of(days: Days) -> DaySeries:
    return DaySeries(days)


def _dates(days: Days, shape: tuple[int, int]) -> bytes:
    dates = set(range(1, shape[1] + 1))
    for group in days.groups:
        dates &= {day for pick in group for day in _picked(pick, shape)}
    return bytes(sorted(dates))


@cache
def _picked(pick: Pick, shape: tuple[int, int]) -> list[int]:
    """The dates of one pick. Given several at once, croniter joins them in ways of its own."""
    fields = _cron_fields(pick, length=shape[1])
    if fields is None:
        return []
    first = datetime.combine(date_of(_SAMPLES[shape]), time())
    steps = croniter(f"0 0 {fields}", first - timedelta(minutes=1)).all_next(datetime)
    return [step.day for step in takewhile(lambda step: (step - first).days < shape[1], steps)]


def _cron_fields(pick: Pick, length: int) -> str | None:
    if pick.kind is PickKind.WEEKDAY:
        weekday = (pick.number + 1) % 7
        forms = {0: f"* * {weekday}", LAST: f"* * L{weekday}"}
        return forms.get(pick.nth, f"* * {weekday}#{pick.nth}")
    if pick.kind is PickKind.DATE_OR_LAST:
        return f"{min(pick.number, length)} * *"
    if pick.number > length:
        return None
    if pick.kind is PickKind.NEAREST_WEEKDAY:
        return f"{length if pick.number == LAST else pick.number}W * *"
    return f"{pick.number} * *"
