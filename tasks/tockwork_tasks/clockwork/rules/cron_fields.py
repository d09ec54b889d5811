"""Reads the fields of a cron rule into values, and names the field that is wrong."""

import re
from dataclasses import dataclass

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.clockwork.rules.days import LAST, LAST_DAY, LAST_WEEKDAY, Pick, PickKind
from tockwork_tasks.clockwork.rules.english import MONTHS, WEEKDAYS, index_of_name

_ITEM = re.compile(r"(?:\*|(?P<first>\w+)(?:-(?P<last>\w+))?)(?:/(?P<step>\d+))?", re.ASCII)


@dataclass(frozen=True)
class Field:
    name: str
    low: int
    high: int
    examples: str
    names: tuple[str, ...] = ()

    def refusal(self, reason: str) -> Invalid:
        field = "rule" if self is SECOND else self.name
        return Invalid(f"In the {self.name} field, {reason}.", field=field)

    def values(self, text: str) -> list[int]:
        return sorted({value for item in text.split(",") for value in self._item(item)})

    def value(self, word: str) -> int:
        named = index_of_name(word, self.names)
        if named is not None:
            return self.low + named
        if not re.fullmatch("[0-9]+", word):
            raise self._unreadable(word)
        if not self.low <= int(word) <= self.high:
            raise self.refusal(f"{quoted(word)} is outside {self.low} to {self.high}")
        return int(word)

    def _item(self, item: str) -> range:
        match = _ITEM.fullmatch(item)
        if not match:
            raise self._unreadable(item)
        step = self._step(match["step"] or "1")
        first = self.value(match["first"]) if match["first"] else self.low
        if match["last"]:
            return range(first, self._end_of_range(first, match["last"]) + 1, step)
        if match["first"] and not match["step"]:
            return range(first, first + 1)
        top = 6 if self is DAY_OF_WEEK else self.high  # 7 is only another name for 0.
        return range(first, max(first, top) + 1, step)

    def _end_of_range(self, first: int, word: str) -> int:
        last = self.value(word)
        if self is DAY_OF_WEEK and last == 0 < first:
            return 7
        if last < first:
            mended = f"{first}-{self.high},{self.low}-{last}"
            raise self.refusal(f"the range {first}-{last} runs backwards. Write {mended}")
        return last

    def _step(self, word: str) -> int:
        most = self.high - self.low + 1
        if not 1 <= int(word) <= most:
            raise self.refusal(
                f"the step {quoted(word)} is outside 1 to {most}. "
                "For a longer period, write a rule such as 'every 90 minutes'"
            )
        return int(word)

    def _unreadable(self, item: str) -> Invalid:
        what = f"{quoted(item)} cannot be read" if item else "an item is empty"
        return self.refusal(f"{what}. Write such as {self.examples}")


SECOND = Field("second", 0, 59, "0, 0,30, 10-20 or */15")
MINUTE = Field("minute", 0, 59, "0, 0,30, 10-20 or */15")
HOUR = Field("hour", 0, 23, "2, 6,18, 9-17 or */4")
DAY_OF_MONTH = Field("day of month", 1, 31, "*, 1,15, 1-7, L, LW or 15W")
MONTH = Field("month", 1, 12, "*, 6, jan-mar or */3", MONTHS)
DAY_OF_WEEK = Field(
    "day of week", 0, 7, "*, 1-5, sat,sun, tue#2 or 5L", (WEEKDAYS[-1], *WEEKDAYS[:-1])
)


def read_dates(text: str) -> frozenset[Pick]:
    """The day of month field."""
    picks = set()
    for item in text.split(","):
        if item in ("l", "lw"):
            picks.add(LAST_DAY if item == "l" else LAST_WEEKDAY)
        elif re.fullmatch("[0-9]+w", item):
            picks.add(Pick(PickKind.NEAREST_WEEKDAY, DAY_OF_MONTH.value(item[:-1])))
        else:
            picks.update(Pick(PickKind.DATE, number) for number in DAY_OF_MONTH.values(item))
    return frozenset(picks)


def read_weekdays(text: str) -> frozenset[Pick]:
    """The day of week field."""
    picks: set[Pick] = set()
    for item in text.split(","):
        if last := re.fullmatch(r"([0-9]|[a-z]{3,})#?l|l([0-9])", item):
            numbers, nth = [DAY_OF_WEEK.value(last[1] or last[2])], LAST
        elif "#" in item:
            weekday, _, which = item.partition("#")
            if not re.fullmatch("[1-5]", which):
                raise DAY_OF_WEEK.refusal(f"{quoted(item)} needs 1 to 5 after the #")
            numbers, nth = [DAY_OF_WEEK.value(weekday)], int(which)
        else:
            numbers, nth = DAY_OF_WEEK.values(item), 0
        picks.update(Pick(PickKind.WEEKDAY, (number - 1) % 7, nth) for number in numbers)
    return frozenset(picks)
