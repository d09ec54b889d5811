"""Settings, and the spelling of points."""

from datetime import UTC, datetime

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.cycling.cycling import read_cycling

NOW = datetime(2026, 12, 31, 4, 24, 40, tzinfo=UTC).timestamp()


def initial(text, **settings):
    cycling = read_cycling(now=NOW, initial=text, **settings)
    return cycling.format(cycling.initial)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("now", "20261231T0424Z"),
        ("PT1H", "20261231T0524Z"),
        ("-P1M", "20261130T0424Z"),
        ("next(T-00)", "20261231T0500Z"),
        ("previous(T06:30) -P1D", "20261229T0630Z"),
        ("next(T00; T06; T12)+P1W", "20270107T0600Z"),
        ("next(-00)", "21000101T0000Z"),
        ("previous(--01)", "20260101T0000Z"),
        ("next(---31)", "20270131T0000Z"),
        ("previous(---31T12)", "20261130T1200Z"),
        ("next(--1231)", "20271231T0000Z"),
        ("next(-2006)", "21200601T0000Z"),
        ("previous(-W101)", "20260302T0000Z"),
        ("next(-W10)", "20270312T0000Z"),
        ("next(-W-1; -W-4)", "20270104T0000Z"),
        ("previous(-W-4)", "20261231T0000Z"),
        ("previous(-365T12Z)", "20251231T1200Z"),
    ],
)
def test_the_initial_point_counts_from_the_clock_as_in_cylc(text, point):
    assert initial(text) == point


def test_the_clock_is_read_in_the_workflows_zone_and_calendar():
    assert initial("previous(T00)", time_zone="+0530") == "20261231T0000+0530"
    assert initial("next(---31)", time_zone="-08") == "20261231T0000-08"
    assert initial("now", mode="360day") == "20261230T0424Z"


@pytest.mark.parametrize(
    ("point_format", "point"),
    [
        ("CCYY-DDD", "2020-064"),
        ("CCYYWwwD", "2020W103"),
        ("CCYYMMDDThh+hhmm", "20200304T05+0000"),
        ("%Y%m%dT%H%M%z", "20200304T0500+0000"),
        ("%Y%m%d%H", "2020030405"),
        ("%Y", "2020"),
    ],
)
def test_a_point_is_spelled_by_the_format_and_read_back(point_format, point):
    cycling = read_cycling(now=0, initial="20200304T05", point_format=point_format)
    assert cycling.format(cycling.initial) == point
    assert cycling.parse(point) == cycling.initial


@pytest.mark.parametrize(
    "text",
    [
        *("2005", "2005-01", " 20050101 ", "2005-001", "2004-W53-6", "2005-01-01t00:00:00z"),
        *("20050101T0530+05:30", "20041231T24", "20041231T23.5-0030", "2005-01-01T00:00:00.000Z"),
    ],
)
def test_any_spelling_of_a_point_is_normalised(text):
    cycling = read_cycling(now=0, initial="2000")
    assert cycling.format(cycling.parse(text)) == "20050101T0000Z"


@pytest.mark.parametrize(
    ("settings", "field", "cause"),
    [
        ({"initial": None}, "initial cycle point", "needs"),
        ({"initial": "1"}, "initial cycle point", "cycling mode = integer"),
        ({"initial": "T00"}, "initial cycle point", "only part"),
        ({"initial": "20230229"}, "initial cycle point", "not on the gregorian"),
        ({"initial": "20230131", "mode": "360day"}, "initial cycle point", "not on the 360day"),
        ({"initial": "next(2030)"}, "initial cycle point", "truncated"),
        ({"final": "1999"}, "final cycle point", "before the initial"),
        ({"final": "+P9000Y"}, "final cycle point", "outside the range"),
        ({"mode": "360_day"}, "cycling mode", "Did you mean '360day'"),
        ({"time_zone": "Europe/Oslo"}, "cycle point time zone", "not a time zone"),
        ({"point_format": "%Y/%m"}, "cycle point format", "may hold"),
        ({"point_format": "%Y%d"}, "cycle point format", "every unit"),
        ({"point_format": "%y%m"}, "cycle point format", "no meaning"),
        ({"expanded_year_digits": 99}, "cycle point num expanded year digits", "0 to 20"),
    ],
)
def test_a_bad_setting_is_named_with_its_cause(settings, field, cause):
    with pytest.raises(Invalid, match=cause) as refusal:
        read_cycling(now=NOW, **{"initial": "2000", **settings})
    assert refusal.value.field == field


@pytest.mark.parametrize("mode", ["gregorian", "360day", "365day", "366day"])
def test_a_points_wall_clock_time_is_that_of_its_date(mode):
    cycling = read_cycling(now=0, mode=mode, initial="20300301T06", time_zone="+02")
    expected = datetime(2030, 3, 1, 5, tzinfo=UTC).timestamp()
    assert cycling.wall_clock(cycling.initial, "PT1H") == expected


def test_integer_points_have_no_wall_clock_time():
    with pytest.raises(Invalid, match="date-time cycling"):
        read_cycling(now=0, mode="integer").wall_clock(1)
