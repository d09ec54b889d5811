"""A month of a rule, day by day, for a calendar."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.clockwork.rules.rule import LeftOut, Rule
from tockwork_tasks.clockwork.rules.units import FIRST_YEAR, LAST_YEAR, date_of, day_of
from tockwork_tasks.clockwork.rules.zones import instants_of_day


class CalendarDay(NamedTuple):
    day: date
    times: int
    first: datetime | None
    left_out: LeftOut | None  # Why it has no time, if the rule would have one but for a clause.


def days_of_month(rule: Rule, month: str) -> Iterator[CalendarDay]:
    match = re.fullmatch(r"([0-9]{4})-(0?[1-9]|1[0-2])", month.strip())
    if not match or not FIRST_YEAR <= int(match[1]) <= LAST_YEAR:
        message = f"{quoted(month)} is no month of {FIRST_YEAR} to {LAST_YEAR}, such as '2027-12'."
        raise Invalid(message, field="month")
    first = date(int(match[1]), int(match[2]), 1)
    for day in range(day_of(first), day_of(first) + monthrange(first.year, first.month)[1]):
        instants = instants_of_day(rule.zone, day)
        times = rule.count_in(instants)
        left_out = rule.left_out(day) if rule.left_out and not times else None
        yield CalendarDay(date_of(day), times, rule.first_in(instants), left_out)
