"""An RRULE in words, with all that it takes from its start spelled out."""

from zoneinfo import ZoneInfo

from tockwork_server.errors import counted
from tockwork_tasks.clockwork.rules import english
from tockwork_tasks.clockwork.rules.cron_words import field_words, time_words
from tockwork_tasks.clockwork.rules.english import MONTHS, NTHS, WEEKDAYS, listed, ordinal, ranges
from tockwork_tasks.clockwork.rules.rrule_days import Frequency
from tockwork_tasks.clockwork.rules.rrule_parts import RruleTime, RuleParts
from tockwork_tasks.clockwork.rules.units import DAY, END

_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")


def rrule_words(parts: RuleParts, zone: ZoneInfo, start: int, end: int) -> str:
    unit, days = _UNITS[parts.frequency], parts.days
    words = " ".join(
        filter(None, [english.every(parts.interval, unit), *_days(parts), _times(parts)])
    )
    if parts.positions:
        words += f", only the {listed(map(_nth, parts.positions))} of these in each {unit}"
    if days.week_start and (days.weeks or parts.frequency is Frequency.WEEKLY):
        words += f" (weeks begin on {WEEKDAYS[days.week_start]})"
    words += f", starting {english.start_words(zone, start)}"
    if parts.count:
        words += f", {counted(parts.count, 'time')}"
    if end < END:
        words += f", until {english.end_words(zone, end - 1)}"
    if parts.excluded:
        words += f", except {listed(_stamp(each, zone) for each in parts.excluded)}"
    return words


def _stamp(stamp: RruleTime, zone: ZoneInfo) -> str:
    if stamp.is_date:
        return english.long_date(stamp.wall // DAY)
    return english.long_time(zone, stamp.instant(zone))


def _days(parts: RuleParts) -> list[str]:
    days, phrases = parts.days, []
    if days.months:
        phrases.append(f"in {listed(ranges(days.months, lambda month: MONTHS[month - 1]))}")
    if days.weeks:
        phrases.append(f"in the {listed(map(_nth, days.weeks))} week")
    of_month = "" if parts.frequency is Frequency.MONTHLY or days.months else " of the month"
    weekdays = ranges({day.weekday for day in days.weekdays if not day.nth}, WEEKDAYS.__getitem__)
    weekdays += [f"the {_nth(day.nth)} {WEEKDAYS[day.weekday]}" for day in days.weekdays if day.nth]
    dates = ranges((day for day in days.month_days if day > 0), lambda day: f"the {ordinal(day)}")
    dates += [f"the {_nth(day)} day" for day in days.month_days if day < 0]
    year_days = [f"the {_nth(day)}" for day in days.year_days]
    groups = [(weekdays, ""), (dates, of_month), (year_days, " day of the year")]
    groups = [group for group in groups if group[0]]
    if groups:
        joint = "and" if len(groups) == 1 else "or"
        phrases.append("on " + " if it is ".join(listed(some, joint) + of for some, of in groups))
    return phrases


def _times(parts: RuleParts) -> str:
    if parts.frequency >= Frequency.DAILY:
        return time_words(parts.hours, parts.minutes, parts.seconds)
    seconds = () if parts.seconds == (0,) and parts.frequency else parts.seconds
    fields = (seconds, "second", 60), (parts.minutes, "minute", 60), (parts.hours, "hour", 24)
    phrases = [field_words(*field) for field in fields if field[0]]
    return f"{'at' if seconds or parts.minutes else 'in'} {' of '.join(phrases)}" if phrases else ""


def _nth(number: int) -> str:
    name = NTHS.get(abs(number), ordinal(abs(number)))
    return name if number > 0 else "last" if number == -1 else f"{name} to last"
