"""Seeded random rules against a walk of the clock that shares no code with them."""

import random
from calendar import monthrange
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.clock_walk import CHANGES, DAY, MINUTE, NAMES, around, check, in_utc, walk
from tockwork_server.errors import Invalid
from tockwork_tasks.clockwork.rules import parse_rule


def random_field(rng, size, favourites):
    low = rng.choice(favourites)
    high, step = rng.randrange(low, size), rng.randrange(1, size // 2)
    return rng.choice(
        [
            ("*", range(size)),
            (f"*/{step}", range(0, size, step)),
            (f"{low}", [low]),
            (f"{low},{high}", [low, high]),
            (f"{low}-{high}", range(low, high + 1)),
            (f"{low}-{high}/{step}", range(low, high + 1, step)),
        ]
    )


@pytest.fixture(params=CHANGES, ids=str)
def scene(request):
    zone, change = ZoneInfo(request.param[0]), datetime.fromisoformat(request.param[1])
    assert change.astimezone(zone).utcoffset() != (change - MINUTE).astimezone(zone).utcoffset()
    minutes = list(walk(zone, change - DAY, change + 2 * DAY))
    return zone, change, minutes, random.Random(str(request.param))


def test_cron_times_follow_the_clock_through_a_change(scene):
    zone, change, clock, rng = scene
    for _ in range(20):
        minute, minutes = random_field(rng, 60, [0, 15, 30, 45, 59])
        hour, hours = random_field(rng, 24, [0, 1, 2, 3, 23])
        wild = "*" in minute + hour
        hits = {
            instant
            for instant, wall, new in clock
            for w in ([wall] if wild else new)
            if w.hour in hours and w.minute in minutes
        }
        rule = parse_rule(f"{minute} {hour} * * *", zone, change)
        check(rule, sorted(hits), around(change, rng), rng)


def test_every_few_days_keeps_its_wall_times_through_a_change(scene):
    zone, change, clock, rng = scene
    for _ in range(12):
        number, anchor = rng.choice([2, 3]), rng.choice(around(change, rng)[:3] * 2 + [None])
        anchor = anchor or change + rng.randrange(-60, 60) * MINUTE
        times = {(rng.choice([0, 1, 2, 3, 23]), rng.choice([0, 15, 45])) for _ in range(2)}
        hits = [
            (instant, wall.date())
            for instant, _, new in clock
            for wall in new
            if instant > anchor and (wall.hour, wall.minute) in times
        ]
        expected = sorted({at for at, day in hits if (day - hits[0][1]).days % number == 0})
        text = f"every {number} days at " + ", ".join(f"{h:02}:{m:02}" for h, m in sorted(times))
        check(parse_rule(text, zone, anchor), expected, around(change, rng), rng)


def test_every_few_hours_counts_elapsed_time_through_a_change(scene):
    zone, change, clock, rng = scene
    for _ in range(5):
        number, mark = rng.randrange(1, 8), rng.randrange(60)
        anchor = change - rng.randrange(61, 600) * MINUTE
        first = next(at for at, wall, _ in clock if at > anchor and wall.minute == mark)
        expected = [at for at, _, _ in clock if at >= first][:: number * 60]
        rule = parse_rule(f"every {number} hours at :{mark:02}", zone, anchor)
        check(rule, expected, around(change, rng), rng)


def length_of(day):
    return monthrange(day.year, day.month)[1]


def is_nearest_workday(day, number):
    workdays = [n for n in range(1, length_of(day) + 1) if day.replace(day=n).weekday() < 5]
    return number <= length_of(day) and day.day == min(workdays, key=lambda n: abs(n - number))


def random_date_item(rng):
    n = rng.choice([1, 2, 15, 28, 29, 30, 31])
    return rng.choice(
        [
            ("*", lambda day: True),
            (f"*/{n}", lambda day: (day.day - 1) % n == 0),
            (f"{n}", lambda day: day.day == n),
            (f"{n}-{n}", lambda day: day.day == n),
            ("L", lambda day: day.day == length_of(day)),
            ("LW", lambda day: day.day > 25 and is_nearest_workday(day, length_of(day))),
            (f"{n}W", lambda day: abs(day.day - n) < 4 and is_nearest_workday(day, n)),
        ]
    )


def random_weekday_item(rng):
    n, nth = rng.randrange(8), rng.randrange(1, 6)
    return rng.choice(
        [
            ("*", lambda day: True),
            ("*/2", lambda day: day.isoweekday() % 7 % 2 == 0),
            (f"{n}", lambda day: day.isoweekday() % 7 == n % 7),
            (f"{n}L", lambda day: day.isoweekday() % 7 == n % 7 and day.day + 7 > length_of(day)),
            (f"{n}#{nth}", lambda day: day.isoweekday() % 7 == n % 7 and (day.day + 6) // 7 == nth),
        ]
    )


def noons(start, count):
    return [datetime(start, 1, 1, 12, tzinfo=UTC) + n * DAY for n in range(count)]


@pytest.mark.parametrize("seed", range(60))
def test_cron_days_match_a_walk_of_the_calendar(seed):
    rng = random.Random(seed)
    dates = [random_date_item(rng) for _ in range(rng.choice([1, 1, 2]))]
    weekdays = [random_weekday_item(rng) for _ in range(rng.choice([1, 1, 2]))]
    date_text, weekday_text = (",".join(text for text, _ in f) for f in (dates, weekdays))
    months = rng.sample(range(1, 13), rng.choice([3, 12]))
    join = all if "*" in (date_text[0], weekday_text[0]) else any
    days = noons(rng.choice([1970, 2026, 2099]), 1100)
    expected = [
        day
        for day in days
        if day.month in months and join(any(fits(day) for _, fits in f) for f in (dates, weekdays))
    ]
    text = f"0 12 {date_text} {','.join(map(str, months))} {weekday_text}"
    try:
        rule = parse_rule(text, ZoneInfo("UTC"), days[0])
    except Invalid as refusal:
        assert (refusal.field, expected) == ("day of month", [])  # noqa: PT017
    else:
        check(rule, expected, [days[0], days[-1], *rng.sample(days, 4)], rng)


@pytest.mark.parametrize("seed", range(30))
def test_weeks_and_months_count_from_the_first_firing(seed):
    rng = random.Random(seed)
    number, days = rng.randrange(2, 6), noons(2026, 1100)
    anchor = rng.choice(days[:400]) + rng.choice([-1, 0, 1]) * MINUTE
    if seed % 2:
        chosen = rng.sample(NAMES, 2)
        text = f"every({number}).weeks.on({','.join(chosen)}).at(12:00)"
        fitting = [day for day in days if NAMES[day.weekday()] in chosen]
        periods = [(day.date() - date(2024, 1, 1)).days // 7 for day in fitting]
    else:
        chosen = rng.sample([1, 15, 29, 30, 31], 2)
        text = f"every({number}).months.on({chosen[0]},{chosen[1]}).at(12:00)"
        fitting = [day for day in days if day.day in [min(n, length_of(day)) for n in chosen]]
        periods = [day.year * 12 + day.month for day in fitting]
    hits = [(day, period) for day, period in zip(fitting, periods, strict=True) if day > anchor]
    expected = [day for day, period in hits if (period - hits[0][1]) % number == 0]
    check(parse_rule(text, ZoneInfo("UTC"), anchor), expected, [days[0], days[-1]], rng)


@pytest.mark.parametrize("text", ["* * * * * *", "every second"])
def test_a_century_of_seconds_is_counted_without_walking_it(text):
    after = datetime(2026, 1, 1, tzinfo=UTC)
    until = after + 36600 * DAY
    rule = parse_rule(text, ZoneInfo("Europe/Berlin"), after)
    assert rule.count(after, until) == 36600 * 86400
    assert in_utc(rule.latest(after, until, 2)) == [until - timedelta(seconds=1), until]
