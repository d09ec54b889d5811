"""Reads the list after `on` or `except`: `sundays, 2027-12-27 to 2027-12-31 and holidays in DE`."""

import re
from calendar import monthrange

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.clockwork.rules.day_sets import Dates, EachYear, MonthDay, NamedDays, Picked
from tockwork_tasks.clockwork.rules.english import MONTHS, WEEKDAYS, index_of_name
from tockwork_tasks.clockwork.rules.every_days import LEAP_YEAR, read_days_of_month, weekdays_in
from tockwork_tasks.clockwork.rules.phrases import plain
from tockwork_tasks.clockwork.rules.public_holidays import Holidays, find_place, read_place
from tockwork_tasks.clockwork.rules.times import read_date, read_yearless_date

_HOLIDAYS = re.compile(
    r"(?:(?P<before>.+?) )??(?:(?:public|bank|federal|national) )?holidays?"
    r"(?: (?:in |of |for )?(?P<after>.+))?"
)
_RANGE = re.compile(r" (?:to|through|thru|-) | ?(?:\u2013|\.\.) ?|(?<=[a-z])-(?=[a-z])")


def read_days(text: str) -> tuple[NamedDays, ...]:
    items = [item for item in re.split(r" ?(?:[,&]|\band\b) ?", text) if item]
    found: list[NamedDays] = []
    monthly: list[str] = []
    while items:
        item = re.sub(r"^(?:(?:on|in|from|every) )+", "", items.pop(0))
        if match := _HOLIDAYS.fullmatch(item):
            found.append(_holidays(match["after"] or match["before"], items))
        elif weekdays := weekdays_in(plain(item)):
            found.append(Picked(weekdays))
        elif dates := _each_year(item) or _dates(item):
            found.append(dates)
        elif found and isinstance(found[-1], Holidays) and (place := find_place(item)):
            found.append(place)
        else:
            monthly.append(plain(re.sub(r" of (?:the|each|every) month$", "", item)))
    if monthly and any(isinstance(each, Dates | EachYear) for each in found):
        for item in filter(re.compile(r"(?:the )?\d+(?:st|nd|rd|th)?$").match, monthly):
            raise Invalid(
                f"Beside a date, {quoted(item)} could be of that month or of each. Write the whole "
                "date, or such as 'day 15 of each month'.",
                field="rule",
            )
    if monthly or not found:
        found.append(_monthly(" and ".join(monthly)))
    return tuple(found)


def month_day(text: str) -> MonthDay | None:
    """Of a date without a year, such as `december 24`."""
    month, day, rest = read_yearless_date(text) or (0, 0, "")
    if not month or rest:
        return None
    if not 1 <= day <= monthrange(LEAP_YEAR, month)[1]:
        raise Invalid(f"The calendar has no {quoted(text)}.", field="rule")
    return MonthDay(month, day)


def _holidays(place: str | None, following: list[str]) -> Holidays:
    if not place or place in ("public", "bank", "the", "all"):
        raise Invalid(
            "Holidays differ from place to place. Name one, by a country's name or an ISO 3166 "
            "code: 'except holidays in Germany', 'except holidays in US-CA'.",
            field="rule",
            code="no_place",
        )
    if following and "-" not in place and (joined := find_place(f"{place} and {following[0]}")):
        del following[0]  # Trinidad and Tobago
        return joined
    return read_place(place)


def _each_year(item: str) -> EachYear | None:
    ends = _RANGE.split(re.sub(r" (?:of )?(?:each|every) year$", "", item), 1)
    first, last = (index_of_name(end, MONTHS) for end in (ends[0], ends[-1]))
    if first is not None and last is not None:
        length = monthrange(LEAP_YEAR, last + 1)[1]
        return EachYear(MonthDay(first + 1, 1), MonthDay(last + 1, length))
    start, end = month_day(ends[0]), month_day(ends[-1])
    return EachYear(start, end) if start and end else None


def _dates(item: str) -> Dates | None:
    if not re.search(r"\d{4}|\d[/.]\d", item):
        return None
    ends = [_whole_day(end) for end in _RANGE.split(item, 1)]
    if ends[-1] < ends[0]:
        raise Invalid(f"{quoted(item)} ends before it begins.", field="rule")
    return Dates(ends[0], ends[-1])


def _whole_day(text: str) -> int:
    try:
        day, rest = read_date(text)
    except Invalid as error:
        cause = error.message
    else:
        if not rest:
            return day
        cause = "Only whole days are taken, with commas between them."
    raise Invalid(
        f"{quoted(text)} cannot be read as a day. {cause} Write such as '2027-12-24' or "
        "'2027-12-27 to 2027-12-31'.",
        field="rule",
    )


def _monthly(words: str) -> Picked:
    if number := re.match(r"[0-9]+(?= and |$)", words):
        raise Invalid(
            f"{quoted(number[0])} could be an hour or a day. Only whole days are taken here: "
            "write such as 'the 12th'.",
            field="rule",
        )
    try:
        return Picked(read_days_of_month(words))
    except Invalid:
        raise Invalid(
            f"{quoted(words)} names no days.{did_you_mean(words, (*WEEKDAYS, *MONTHS))} Write such "
            "as 'weekdays', 'saturday and sunday', 'the 1st', 'the last friday', 'august', "
            "'december 24', '2027-12-27 to 2027-12-31' or 'holidays in DE'.",
            field="rule",
        ) from None
