"""Public holidays by place. The `holidays` library is imported only when a rule names a place."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.clockwork.rules.units import day_of


@dataclass(frozen=True)
class Holidays:
    country: str  # ISO 3166-1
    region: str | None = None

    def days_in(self, year: int) -> dict[int, str]:
        """The name of each holiday, and of each day on which one is observed."""
        return _named_days(self, year)

    @property
    def words(self) -> str:
        code = f"{self.country}-{self.region}" if self.region else self.country
        return f"public holidays in {_country_names()[self.country]} ({code})"


def find_place(text: str) -> Holidays | None:
    """Of a country's code or name, or a region's code such as `de-by`; None for no country."""
    text = text.removeprefix("the ")
    if country := _countries().get(_folded(text)):
        return Holidays(country)
    name, _, region = text.partition("-")
    country = _countries().get(_folded(name))
    return Holidays(country, _read_region(country, region)) if country else None


def read_place(text: str) -> Holidays:
    if place := find_place(text):
        return place
    hint = did_you_mean(text, _country_names().values(), cutoff=0.8)
    if codes := _regions().get(_folded(text)):
        hint = f" Did you mean {' or '.join(map(repr, sorted(codes)))}?"
    raise Invalid(
        f"No holidays are known for {quoted(text)}.{hint} A place is a country's "
        "English name or an ISO 3166 code, such as 'Germany', 'DE-BY', 'GB-ENG' or 'US-CA'.",
        field="rule",
    )


def _read_region(country: str, text: str) -> str:
    import holidays

    calendar = holidays.country_holidays(country)
    regions = {code: code for code in calendar.subdivisions} | calendar.subdivisions_aliases
    for name, code in regions.items():
        if _folded(name) == _folded(text):
            return code
    known = f"one of {', '.join(calendar.subdivisions)}, or " if regions else ""
    message = f"{country} has no region {quoted(text)}. Give {known}the country alone."
    raise Invalid(message, field="rule")


@lru_cache(maxsize=4096)
def _named_days(place: Holidays, year: int) -> dict[int, str]:
    import holidays

    found = holidays.country_holidays(place.country, place.region, year, language="en_US")
    return {day_of(day): name for day, name in found.items()}


@cache
def _countries() -> dict[str, str]:
    from holidays.registry import COUNTRIES

    return {_folded(name): names[1] for names in COUNTRIES.values() for name in names}


@cache
def _regions() -> dict[str, set[str]]:
    """The codes of the regions that have each name."""
    import holidays

    codes: dict[str, set[str]] = {}
    for country in _country_names():
        for name, region in holidays.country_holidays(country).subdivisions_aliases.items():
            codes.setdefault(_folded(name), set()).add(f"{country}-{region}")
    return codes


@cache
def _country_names() -> dict[str, str]:
    from holidays.registry import COUNTRIES

    return {names[1]: re.sub(r"\B(?=[A-Z][a-z])", " ", names[0]) for names in COUNTRIES.values()}


def _folded(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))
