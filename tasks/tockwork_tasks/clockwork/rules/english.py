"""English for the parts of a rule: names to read, and phrases made from what was parsed."""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import time
from itertools import groupby
from zoneinfo import ZoneInfo

from tockwork_tasks.clockwork.rules.days import LAST, LAST_DAY, LAST_WEEKDAY, Pick, PickKind
from tockwork_tasks.clockwork.rules.units import DAY, HOUR, MINUTE, date_of
from tockwork_tasks.clockwork.rules.zones import day_at, instants_of_day, offset_at

# The names of the `calendar` module follow the locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
NTHS = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", LAST: "last"}


def index_of_name(word: str, names: Sequence[str]) -> int | None:
    """Which name a lower-case word is, whole or cut to three letters or more."""
    found = (index for index, name in enumerate(names) if name.lower().startswith(word))
    return next(found, None) if len(word) >= 3 else None


def listed(items: Iterable[str], joint: str = "and") -> str:
    *most, last = items
    return f"{', '.join(most)} {joint} {last}" if most else last


def ranges(numbers: Iterable[int], name: Callable[[int], str] = str) -> list[str]:
    """The numbers by name, with three or more in a row as one range."""
    phrases = []
    for _, pairs in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        row = [name(number) for _, number in pairs]
        phrases += [f"{row[0]} to {row[-1]}"] if len(row) > 2 else row
    return phrases


def every(number: int, unit: str) -> str:
    return f"Every {unit}" if number == 1 else f"Every {number} {unit}s"


def every_elapsed(seconds: int) -> str:
    size, unit = next(
        (size, unit)
        for size, unit in ((HOUR, "hour"), (MINUTE, "minute"), (1, "second"))
        if seconds % size == 0
    )
    return every(seconds // size, unit)


def time_of_day(seconds: int) -> time:
    return time(seconds // HOUR, seconds // MINUTE % 60, seconds % 60)


def clock(seconds: int) -> str:
    return time_of_day(seconds).isoformat("seconds" if seconds % 60 else "minutes")


def long_date(day: int) -> str:
    found = date_of(day)
    return f"{found.day} {MONTHS[found.month - 1]} {found.year}"


def long_time(zone: ZoneInfo, instant: int) -> str:
    day, seconds = divmod(instant + offset_at(zone, instant), DAY)
    return f"{long_date(day)} at {clock(seconds)}"


def start_words(zone: ZoneInfo, instant: int) -> str:
    """The date alone, if the whole day counts."""
    day = day_at(zone, instant)
    return (
        long_date(day) if instant == instants_of_day(zone, day).start else long_time(zone, instant)
    )


def end_words(zone: ZoneInfo, instant: int) -> str:
    day = day_at(zone, instant)
    return (
        long_date(day)
        if instant + 1 == instants_of_day(zone, day).stop
        else long_time(zone, instant)
    )


def ordinal(number: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{'th' if 11 <= number <= 13 else ending}"


def day_phrases(picks: Collection[Pick], *, business: bool = False) -> list[str]:
    """Such as "Monday to Friday", "the 1st" and "the last Friday"."""
    weekly = {pick for pick in picks if pick.is_weekly}
    dated = {
        pick
        for pick in picks
        if pick.kind is PickKind.DATE or (pick.kind is PickKind.DATE_OR_LAST and pick.number <= 28)
    }
    others = sorted(set(picks) - weekly - dated, key=lambda pick: (pick.kind.value, *pick[1:]))
    return [
        *ranges((pick.number for pick in weekly), WEEKDAYS.__getitem__),
        *ranges((pick.number for pick in dated), lambda number: f"the {ordinal(number)}"),
        *(_special_day(pick, "business day" if business else "weekday") for pick in others),
    ]


def _special_day(pick: Pick, weekday: str) -> str:
    if pick == LAST_DAY:
        return "the last day"
    if pick == LAST_WEEKDAY:
        return f"the last {weekday}"
    if pick.kind is PickKind.NEAREST_WEEKDAY:
        nearest = f"the {weekday} nearest the {ordinal(pick.number)}"
        return f"the first {weekday}" if pick.number == 1 else nearest
    if pick.kind is PickKind.WEEKDAY:
        return f"the {NTHS[pick.nth]} {WEEKDAYS[pick.number]}"
    return f"the {ordinal(pick.number)} (or the last day of a shorter month)"
