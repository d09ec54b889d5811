"""Seeded random clauses against a walk of the clock that shares no code with them."""

import random
from datetime import UTC, date, datetime, time, timedelta
from itertools import combinations
from zoneinfo import ZoneInfo

import holidays
import pytest

from tests.support.clock_walk import CHANGES, DAY, MINUTE, NAMES, around, check, walk
from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules import parse_rule

CLAUSES = ["window", "on", "except", "starting", "until", "for", "times"]
MIXES = [*combinations(CLAUSES, 1), *combinations(CLAUSES, 2), *combinations(CLAUSES, 6)]


def random_days(rng, days):
    """A list of days in words, and which of `days` it names."""
    day, other = sorted(rng.sample(days, 2))
    return rng.choice(
        [
            (f"{day}", {day}),
            (f"{day}, {other}", {day, other}),
            (f"{day} to {other}", {each for each in days if day <= each <= other}),
            (f"{NAMES[day.weekday()]} and {other:%B %d}", {day, other}),
            (f"day {day.day}", {day}),
            ("weekdays", {each for each in days if each.weekday() < 5}),
        ]
    )


def is_inside(window, wall):
    first, last = window
    return first <= wall.time() <= last if first < last else not last < wall.time() < first


def first_showing(clock, wall):
    return next(instant for instant, shown, _ in clock if shown >= wall)


def steps_in_windows(clock, window, step):
    opened = None
    for instant, wall, new in clock:
        for each in new:
            opened = instant if each.time() == window[0] else opened
        if opened and not (instant - opened) % step:
            yield instant, wall


def random_base(rng, clock, window, origin):
    """A rule without clauses, and its times with what the wall shows at each."""
    number, kind = rng.choice([7, 30, 45, 120]), rng.choice(["elapsed", "real", "fixed", "daily"])
    if kind == "elapsed" and window:
        return f"every {number} minutes", list(steps_in_windows(clock, window, number * MINUTE))
    if kind == "elapsed":
        hits = [(at, wall) for at, wall, _ in clock if not (at - origin) % (number * MINUTE)]
        return f"every {number} minutes", hits
    if kind == "real":
        return "*/20 * * * *", [(at, wall) for at, wall, _ in clock if not wall.minute % 20]
    text = "30 0,2,12,23 * * *" if kind == "fixed" else "every day at 0:30, 02:30, 12:30, 23:30"
    times = {time(hour, 30) for hour in (0, 2, 12, 23)}
    return text, list(
        {at: wall for at, wall, new in clock for w in new if w.time() in times}.items()
    )


@pytest.mark.parametrize(("zone", "change"), CHANGES)
def test_clauses_follow_the_clock_through_a_change(zone, change):
    rng, zone, change = random.Random(zone + change), ZoneInfo(zone), datetime.fromisoformat(change)
    clock = list(walk(zone, change - 3 * DAY, change + 4 * DAY))
    days = sorted({wall.date() for _, wall, _ in clock})
    compared = 0
    for mix in MIXES:
        anchor = change - DAY - rng.randrange(300) * MINUTE
        window = rng.sample([time(0), time(1, 15), time(2, 30), time(9), time(23, 30)], 2)
        start_wall = datetime.combine(rng.choice(days[2:4]), rng.choice([time(0), time(2, 15)]))
        start = first_showing(clock, start_wall) if "starting" in mix else anchor
        text, hits = random_base(rng, clock, window if "window" in mix else None, start)
        clauses = []
        if "window" in mix:
            clauses.append("from {:%H:%M} to {:%H:%M}".format(*window))
            hits = [hit for hit in hits if is_inside(window, hit[1])]
        for word in ("on", "except"):
            if word in mix:
                words, named = random_days(rng, days[2:6])
                clauses.append(f"{word} {words}")
                named |= {d for d in days if d.weekday() < 5} if words == "weekdays" else set()
                hits = [hit for hit in hits if (hit[1].date() in named) == (word == "on")]
        if "starting" in mix:
            clauses.append(f"starting {start_wall:%Y-%m-%d %H:%M}".removesuffix(" 00:00"))
        hits = [hit for hit in hits if hit[0] > start or (hit[0] == start and "starting" in mix)]
        if "until" in mix:
            clauses.append(f"until {(last := rng.choice(days[3:5]))}")
            hits = [hit for hit in hits if hit[1].date() <= last]
        if "for" in mix:
            clauses.append("for 2 days")
            end = first_showing(clock, start.astimezone(zone).replace(tzinfo=None) + 2 * DAY)
            hits = [hit for hit in hits if hit[0] < end or (hit[0] == end and start == anchor)]
        if "times" in mix:
            clauses.append(f"{(count := rng.choice([1, 5, 60]))} times")
            hits = hits[:count]
        rng.shuffle(clauses)
        text = f"{text}, {', '.join(clauses)}"
        try:
            rule = parse_rule(text, zone, anchor)
        except Invalid as refusal:
            assert ("never" in refusal.message, hits) == (True, []), text  # noqa: PT017
            continue
        points = [point for point in around(change, rng) if point >= anchor]
        check(rule, [at for at, _ in hits if at <= change + 2 * DAY], [anchor, *points], rng)
        compared += bool(hits)
    assert compared > len(MIXES) / 2


@pytest.mark.parametrize("place", ["DE-BY", "US", "GB-ENG", "JP"])
def test_holidays_and_business_days_match_a_walk_of_the_calendar(place):
    rng, closed = random.Random(place), holidays.country_holidays(*place.split("-"))
    noons = [datetime(2026, 1, 1, 12, tzinfo=UTC) + timedelta(n) for n in range(2191)]
    working = [day for day in noons if day.weekday() < 5 and day.date() not in closed]
    last = {(day.year, day.month): day for day in working}
    first = {(day.year, day.month): day for day in reversed(working)}
    for text, expected in {
        "0 12 * * 1-5": working,
        "every business day at noon": working,
        "last business day of every month at noon": last.values(),
        "every 3 months on the first business day at noon": sorted(first.values())[::3],
        "0 12 * * * on the last business day": last.values(),
        "0 12 LW * *": [day for day in last.values() if is_last_weekday(day.date())],
    }.items():
        rule = parse_rule(f"{text} except holidays in {place}", ZoneInfo("UTC"), noons[0] - MINUTE)
        check(rule, list(expected), [noons[0] - MINUTE, noons[-1], *rng.sample(noons, 3)], rng)


def is_last_weekday(day: date):
    return (day + timedelta(3 if day.weekday() == 4 else 1)).month != day.month


def test_a_year_of_seconds_with_clauses_is_counted_without_walking_it():
    after = datetime(2026, 12, 31, 23, tzinfo=UTC)
    text = "every second from 09:00 to 17:00 on weekdays except 2027-12-24"
    rule = parse_rule(text, ZoneInfo("Europe/Berlin"), after)
    assert rule.count(after, after + 365 * DAY) == 260 * (8 * 3600 + 1)
    assert rule.latest(after, after + 365 * DAY, 1)[0].isoformat() == "2027-12-31T17:00:00+01:00"
