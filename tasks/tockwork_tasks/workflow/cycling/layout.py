"""Writes and reads a date-time by a format: `CCYYMMDDThhmmZ`, or `%Y%m%d` and the like."""

import re
from functools import cached_property

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.cycling.axis import Interval
from tockwork_tasks.workflow.cycling.calendars import DAY, HOUR, MINUTE, Calendar

ZONE = r"Z|[+-][0-9]{2}(?::?[0-9]{2})?"
# Each token of a format, as a template for str.format.
DATE_TOKENS = {
    "+X": "{era}",
    "CCYY": "{year:04}",
    "CC": "{century:02}",
    "YY": "{yy:02}",
    "MM": "{month:02}",
    "DDD": "{yday:03}",
    "DD": "{day:02}",
    "Www-D": "W{week:02}-{weekday:01}",
    "WwwD": "W{week:02}{weekday:01}",
    "Www": "W{week:02}",
}
TIME_TOKENS = {
    "+hh:mm": "{sign}{zone_hour:02}:{zone_minute:02}",
    "+hhmm": "{sign}{zone_hour:02}{zone_minute:02}",
    "+hh": "{sign}{zone_hour:02}",
    "hh": "{hour:02}",
    "mm": "{minute:02}",
    "ss": "{second:02}",
}
PERCENT_TOKENS = {
    "%Y": "{year:04}",
    "%m": "{month:02}",
    "%d": "{day:02}",
    "%j": "{yday:03}",
    "%H": "{hour:02}",
    "%M": "{minute:02}",
    "%S": "{second:02}",
    "%F": "{year:04}-{month:02}-{day:02}",
    "%X": "{hour:02}:{minute:02}:{second:02}",
    "%z": TIME_TOKENS["+hhmm"],
    "%s": "{epoch}",
    "%%": "%",
}
GRAINS = {
    "epoch": Interval(1),
    "second": Interval(1),
    "minute": Interval(MINUTE),
    "hour": Interval(HOUR),
    "day": Interval(DAY),
    "yday": Interval(DAY),
    "weekday": Interval(DAY),
    "week": Interval(7 * DAY),
    "month": Interval(months=1),
}
FIELD = re.compile(r"\{\{|\}\}|\{([a-z_]+)(?::0([0-9]))?\}|.", re.DOTALL)
MAX_FORMAT = 1000


class Layout:
    """A format. One that ends in a zone, such as Z or +0530, shows times in that zone."""

    def __init__(self, text: str, year_digits: int = 0) -> None:
        if len(text) > MAX_FORMAT:
            raise Invalid(f"The format {quoted(text)} is longer than {MAX_FORMAT} characters.")
        self.text = text
        self.year_digits = year_digits
        self.zone: int | None = None
        if "%" in text:
            self._template = _translate(text, PERCENT_TOKENS)
        else:
            date, t, time = text.partition("Thh" if "Thh" in text else "T")
            self._template = _translate(date, DATE_TOKENS) + _translate(t + time, TIME_TOKENS)
            if zone := re.search(f"(?:{ZONE})$", time):
                self.zone = read_zone(zone[0])
        self.fields = {found[1] for found in FIELD.finditer(self._template) if found[1]}
        self.grain = next(
            (GRAINS[name] for name in GRAINS if name in self.fields), Interval(years=1)
        )

    def write(self, point: int, calendar: Calendar, zone: int) -> str:
        zone = zone if self.zone is None else self.zone
        days, time = divmod(point + zone, DAY)
        year, month, day = calendar.date(days)
        rare = {}
        if "yday" in self.fields:
            rare["yday"] = days - calendar.days(year, 1, 1) + 1
        if "week" in self.fields:
            year, rare["week"] = calendar.week(days)
            rare["weekday"] = calendar.weekday(days)
        era = ""
        if "era" in self.fields:
            high = f"{abs(year) // 10000:0{self.year_digits}}" if self.year_digits else ""
            era, year = "+-"[year < 0] + high, abs(year) % 10000
        return self._template.format(
            **rare,
            **{"era": era, "year": year, "century": year // 100, "yy": year % 100},
            **{"month": month, "day": day, "epoch": point},
            **{"hour": time // HOUR, "minute": time // MINUTE % 60, "second": time % 60},
            sign="+-"[zone < 0],
            zone_hour=abs(zone) // HOUR,
            zone_minute=abs(zone) // MINUTE % 60,
        )

    def read(self, text: str) -> dict[str, int] | None:
        """The fields of a text in this format, with `zone` in seconds if it names one."""
        found = self._pattern.fullmatch(text)
        if found is None:
            return None
        raw = found.groupdict()
        era, sign = raw.pop("era", "+"), raw.pop("sign", None)
        fields = {name: int(value) for name, value in raw.items()}
        if "century" in fields:
            fields["year"] = fields.pop("century") * 100 + fields.pop("yy", 0)
        if "year" in fields:
            fields["year"] = int(f"{era}{fields['year']:04}")
        if sign:
            hours, minutes = fields.pop("zone_hour"), fields.pop("zone_minute", 0)
            fields["zone"] = read_zone(f"{sign}{hours:02}{minutes:02}")
        elif self.zone is not None:
            fields["zone"] = self.zone
        return fields

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        free = {"era": f"[+-][0-9]{{{self.year_digits}}}", "sign": "[+-]", "epoch": "-?[0-9]{1,17}"}
        pattern, seen = "", set()
        for found in FIELD.finditer(self._template):
            name = found[1]
            if name is None:
                pattern += re.escape(found[0][0])
            elif name in seen:
                pattern += f"(?P={name})"
            else:
                pattern += f"(?P<{name}>{free.get(name) or f'[0-9]{{{found[2]}}}'})"
                seen.add(name)
        return re.compile(pattern)


def read_zone(text: str) -> int:
    """Seconds east of UTC."""
    if text == "Z":
        return 0
    digits = text[1:].replace(":", "").ljust(4, "0")
    if not re.fullmatch(ZONE, text) or int(digits[:2]) > 23 or int(digits[2:]) > 59:
        raise Invalid(f"{quoted(text)} is not a time zone. Write Z, or an offset such as +0530.")
    return (int(digits[:2]) * HOUR + int(digits[2:]) * MINUTE) * (-1 if text[0] == "-" else 1)


def _translate(text: str, tokens: dict[str, str]) -> str:
    def template(found: re.Match[str]) -> str:
        if found[0] in "{}":
            return found[0] * 2
        if found[0] not in tokens:
            raise Invalid(
                f"{quoted(found[0])} has no meaning in a date-time format. "
                f"Use {' '.join(PERCENT_TOKENS)}."
            )
        return tokens[found[0]]

    return re.sub("|".join([*map(re.escape, tokens), "[{}]", "%.?"]), template, text)
