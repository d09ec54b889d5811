"""A walk of the clock, minute by minute, and a check of a rule against what it found."""

from datetime import UTC, timedelta

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
CHANGES = [
    ("America/New_York", "2026-03-08T07:00Z"),
    ("America/New_York", "2026-11-01T06:00Z"),
    ("Europe/Dublin", "2026-10-25T01:00Z"),
    ("Australia/Lord_Howe", "2026-04-04T15:00Z"),
    ("Australia/Lord_Howe", "2026-10-03T15:30Z"),
    ("America/Santiago", "2026-09-06T04:00Z"),
    ("America/Nuuk", "2026-03-29T01:00Z"),
    ("Africa/Cairo", "2026-10-29T21:00Z"),
    ("Pacific/Chatham", "2026-04-04T14:00Z"),
    ("Antarctica/Troll", "2026-10-25T01:00Z"),
    ("Pacific/Apia", "2011-12-30T10:00Z"),  # A whole day is skipped.
]
NAMES = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


def walk(zone, start, end):
    """Each minute: the instant, the wall time, and the wall times reached for the first time."""
    reached = start.astimezone(zone).replace(tzinfo=None) - MINUTE
    for minute in range((end - start) // MINUTE + 1):
        instant = start + minute * MINUTE
        wall = instant.astimezone(zone).replace(tzinfo=None)
        new = []
        while reached + MINUTE <= wall:
            new.append(reached := reached + MINUTE)
        yield instant, wall, new


def in_utc(times):
    return [time.astimezone(UTC) for time in times]


def check(rule, expected, points, rng):
    """Asks the rule about windows between the points, which `expected` covers."""
    points = points + expected[:3] + rng.sample(expected, min(3, len(expected)))
    windows = [(min(points), max(points))] + [sorted(rng.sample(points, 2)) for _ in range(6)]
    for after, until in windows:
        inside = [time for time in expected if after < time <= until]
        after, until, n = after.astimezone(rule.zone), until.astimezone(rule.zone), rng.randrange(9)
        assert in_utc(rule.between(after, until)) == inside
        assert rule.count(after, until) == len(inside)
        assert in_utc(rule.latest(after, until, n)) == inside[max(0, len(inside) - n) :]
        following = rule.next_after(after)
        if inside:
            assert following.astimezone(UTC) == inside[0]
        else:
            assert following is None or following.timestamp() > until.timestamp()


def around(change, rng):
    near = [change + timedelta(seconds=rng.uniform(-7200, 7200)) for _ in range(5)]
    return [change - DAY, change, change - timedelta(seconds=1), change + DAY, *near]
