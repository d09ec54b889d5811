"""Recognises which of the ISO 8601 formats a date-time is written in."""

import re
from functools import lru_cache

from tockwork_tasks.workflow.cycling.layout import ZONE, Layout


def _by_shape(formats: str) -> dict[str, str]:
    return {re.sub("[CYMDwhms]", "9", each): each for each in formats.split()}


WHOLE_DATES = _by_shape("CCYYMMDD CCYY-MM-DD CCYYDDD CCYY-DDD CCYYWwwD CCYY-Www-D")
REDUCED_DATES = _by_shape("CCYY-MM CCYY CC CCYYWww CCYY-Www")
TRUNCATED_DATES = _by_shape(
    "-YYMM -YY-MM -YY --MMDD --MM-DD --MM ---DD -DDD -WwwD -Www-D -Www WwwD Www"
)
# Cylc lets the leading dashes go where a T follows: 01T00, 1225T00.
CONDENSED_DATES = _by_shape("DD MMDD DDD YYMMDD YY-MM-DD")
TIMES = _by_shape("hhmmss hh:mm:ss hhmm hh:mm hh")
TRUNCATED_TIMES = _by_shape("-mmss -mm:ss -mm --ss")
TIME = re.compile(f"(-{{0,2}}[0-9:]+)({ZONE})?")


def layout_of(text: str, year_digits: int) -> Layout | None:
    """The format that the text is in, whole or truncated; None if it is in none."""
    date, t, time = text.partition("T")
    date_format = _date_format(re.sub("[0-9]", "9", date), bool(t), year_digits)
    if date_format is None or not text:
        return None
    if not time:
        return _layout(date_format + t, year_digits) if date else None
    found = TIME.fullmatch(time)
    times = TIMES if "CC" in date_format else TIMES | TRUNCATED_TIMES
    if found is None or (time_format := times.get(re.sub("[0-9]", "9", found[1]))) is None:
        return None
    return _layout(f"{date_format}T{time_format}{found[2] or ''}", year_digits)


def _date_format(shape: str, has_time: bool, year_digits: int) -> str | None:
    if not shape:
        return ""
    dates = WHOLE_DATES if has_time else WHOLE_DATES | REDUCED_DATES
    era = re.match(f"[+-]9{{{year_digits}}}", shape) if year_digits else None
    if era and shape[era.end() :] in dates:
        return "+X" + dates[shape[era.end() :]]
    return (dates | TRUNCATED_DATES | (CONDENSED_DATES if has_time else {})).get(shape)


@lru_cache(maxsize=256)
def _layout(text: str, year_digits: int) -> Layout:
    return Layout(text, year_digits)
