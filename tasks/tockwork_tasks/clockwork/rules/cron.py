"""Cron rules, read as Debian's cron reads them."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache, partial
from zoneinfo import ZoneInfo

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.clockwork.rules import cron_fields
from tockwork_tasks.clockwork.rules.cron_words import cron_words
from tockwork_tasks.clockwork.rules.days import Days, calendar_of
from tockwork_tasks.clockwork.rules.english import time_of_day
from tockwork_tasks.clockwork.rules.rule import ClockKind, Rule
from tockwork_tasks.clockwork.rules.series import Within
from tockwork_tasks.clockwork.rules.units import HOUR, LAST_YEAR, MINUTE

_SHORTHANDS = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
# Forty years hold each layout of a year, and these follow the zone's present law.
_LAST_DECADES = datetime(LAST_YEAR - 40, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, eq=False)
class Cron:
    days: Days
    hours: bytes
    minutes: bytes
    seconds: bytes
    clock: ClockKind

    def rule(self, zone: ZoneInfo, anchor: int) -> Rule:
        if self.clock is ClockKind.REAL and _always_in_a_gap(self, zone):
            raise Invalid(
                f"This rule never fires: the clocks of {zone.key} jump over all its times. "
                "Choose another hour.",
                field="hour",
            )
        return _shared_rule(self, zone)

    def starting(self, zone: ZoneInfo, start: int) -> Rule:
        return replace(self.rule(zone, start), start=start)

    def in_zone(self, zone: ZoneInfo) -> Rule:
        calendar = calendar_of(self.days)
        minutes = Within(Within(calendar, 24, self.hours), 60, self.minutes)
        rule = Rule(zone, Within(minutes, 60, self.seconds), self.clock, partial(_words, self))
        one_time = len(self.hours) == len(self.minutes) == len(self.seconds) == 1
        if one_time and calendar.has_every_day and self.clock is ClockKind.FIXED:
            first = self.hours[0] * HOUR + self.minutes[0] * MINUTE + self.seconds[0]
            rule.daily = time_of_day(first)
        return rule


@lru_cache(maxsize=16384)
def _always_in_a_gap(cron: Cron, zone: ZoneInfo) -> bool:
    return cron.in_zone(zone).next_after(_LAST_DECADES) is None


@lru_cache(maxsize=16384)
def _words(cron: Cron) -> str:
    return cron_words(cron.days, cron.hours, cron.minutes, cron.seconds)


# Thousands of schedules may have one rule, and all step on from the same time.
_shared_rule = lru_cache(maxsize=1024)(Cron.in_zone)


def read_cron(text: str) -> Cron:
    """Five fields, six with seconds first, or a shorthand such as @daily; in lower case."""
    fields = (_expand(text) if text.startswith("@") else text).split()
    if len(fields) > 5 and ("=" in fields[0] or fields[5].startswith(("/", "~", "."))):
        message = "A rule holds the times alone: a command goes in 'command', and a zone in 'zone'."
        raise Invalid(message, field="rule")
    if len(fields) == 5:
        return _read_fields("0", *fields)
    if len(fields) != 6:
        raise Invalid(
            "A cron rule has five fields (minute, hour, day of month, month, day of week), as in "
            f"'0 2 * * *', or six with seconds first. {quoted(text)} has {len(fields)}.",
            field="rule",
        )
    try:
        return _read_fields(*fields)
    except Invalid as error:
        message = f"{error.message} Of six fields, the first is the second."
        raise Invalid(message, field=error.field) from None


def _expand(shorthand: str) -> str:
    if shorthand in _SHORTHANDS:
        return _SHORTHANDS[shorthand]
    raise Invalid(
        f"{quoted(shorthand)} names no times.{did_you_mean(shorthand, _SHORTHANDS)} "
        f"The shorthands are {', '.join(_SHORTHANDS)}, and such as '@every 5m'.",
        field="rule",
    )


def _read_fields(second: str, minute: str, hour: str, date: str, month: str, weekday: str) -> Cron:
    return Cron(
        seconds=bytes(cron_fields.SECOND.values(second)),
        minutes=bytes(cron_fields.MINUTE.values(minute)),
        hours=bytes(cron_fields.HOUR.values(hour)),
        days=_read_days("*" if date == "?" else date, month, "*" if weekday == "?" else weekday),
        clock=ClockKind.REAL if "*" in (minute[0], hour[0]) else ClockKind.FIXED,
    )


@lru_cache(maxsize=1024)
def _read_days(date: str, month: str, weekday: str) -> Days:
    dates = cron_fields.read_dates(date)
    months = frozenset(number - 1 for number in cron_fields.MONTH.values(month))
    weekdays = cron_fields.read_weekdays(weekday)
    all_dates = dates >= cron_fields.read_dates("*")
    all_weekdays = weekdays >= cron_fields.read_weekdays("*")
    if "*" in (date[0], weekday[0]):
        groups = [
            group for group, full in ((weekdays, all_weekdays), (dates, all_dates)) if not full
        ]
    else:
        groups = [] if all_dates or all_weekdays else [dates | weekdays]
    days = Days(tuple(groups), months, cycle=12)
    if calendar_of(days).is_empty:
        raise cron_fields.DAY_OF_MONTH.refusal(
            f"{quoted(date)} never comes with month {quoted(month)} and day of week "
            f"{quoted(weekday)}, so the rule never fires. L is the last day of any month"
        )
    return days
