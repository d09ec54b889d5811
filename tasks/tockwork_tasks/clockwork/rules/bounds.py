"""The time after `starting` or `until`. A day counts whole."""

import re
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.clockwork.rules.day_set_reader import month_day
from tockwork_tasks.clockwork.rules.english import WEEKDAYS, index_of_name
from tockwork_tasks.clockwork.rules.times import (
    end_of,
    parse_time,
    read_date,
    refuse_open_halves,
    with_date,
)
from tockwork_tasks.clockwork.rules.units import date_of, seconds_of
from tockwork_tasks.clockwork.rules.zones import day_at

_YEAR = re.compile(r"\d{4}")


@dataclass(frozen=True)
class Bound:
    """A date, with or without a time, or a day such as `friday` that is counted from another."""

    text: str

    @property
    def is_relative(self) -> bool:
        return not _YEAR.search(self.text)

    def has_time(self, zone: ZoneInfo, since: int) -> bool:
        return bool(read_date(self._dated(zone, since))[1])

    def first_instant(self, zone: ZoneInfo, since: int) -> int:
        return seconds_of(parse_time(self._dated(zone, since), zone, field="rule"))

    def last_instant(self, zone: ZoneInfo, since: int) -> int:
        return int(end_of(self._dated(zone, since), zone, field="rule"))

    def _dated(self, zone: ZoneInfo, since: int) -> str:
        if not self.is_relative:
            return self.text
        today = date_of(day_at(zone, since))
        if month_day(self.text.partition(" at ")[0]):
            return with_date(self.text, today, step=1)
        word, _, time = re.sub("^(?:next|this) ", "", self.text).partition(" ")
        if (weekday := index_of_name(word, WEEKDAYS)) is not None:
            is_today = self.text.startswith("this ") and weekday == today.weekday()
            word = "today" if is_today else WEEKDAYS[weekday]
        if (dated := with_date(word, today, step=1)) == word:
            raise Invalid(
                f"{quoted(self.text)} is no day to start or end on. Write such as '2027-06-30', "
                "'2027-06-30 17:00', 'june 30', 'friday' or 'today at 5pm'. For the hours of each "
                "day, write such as 'from 09:00 to 17:00'.",
                field="rule",
            )
        return f"{dated} {time}".strip()


def read_bound(text: str) -> Bound:
    bound = Bound(text)
    times = r"(?:\bat|day|tomorrow) ([\d:]+)$" if bound.is_relative else r"\bat (\d+)$"
    refuse_open_halves(re.findall(times, text))
    return bound
