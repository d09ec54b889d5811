"""`cylc cycle-point`, the Jinja2 filters and durations."""

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.cycling.arithmetic import (
    PRINT_TEMPLATES,
    cycle_point,
    duration_as,
    same_point,
    strftime,
)
from tockwork_tasks.workflow.cycling.durations import duration_seconds


@pytest.mark.parametrize(
    ("point", "options", "printed"),
    [
        ("2010-08", {"years": 2}, "2012-08"),
        ("2010", {"days": 40}, "2010"),
        ("20100801", {"hours": 30}, "20100802"),
        ("2010-W10-1", {"days": 1}, "2010-W10-2"),
        ("2010-08-01T06:30+05:30", {"offset": "-P1D"}, "2010-07-31T06:30+05:30"),
        ("20100131T06Z", {"months": 1, "days": 1}, "20100301T06Z"),
        ("20100130T06Z", {"months": 1, "offset": "P1D"}, "20100228T06Z"),
        ("20100801T06Z", {"template": PRINT_TEMPLATES["month"]}, "08"),
        ("20100801T06Z", {"template": PRINT_TEMPLATES["hour"]}, "06"),
        ("20100801T06Z", {"template": "%d_%H%z_%j_%s"}, "01_06+0000_213_1280642400"),
        ("20100801T06Z", {"template": "a/CCYY/DDD/x.nc"}, "a/2010/213/x.nc"),
        ("20100801T06Z", {"template": "hh-CCYY"}, "hh-2010"),
        ("20100801T06Z", {"template": "CCYYMMDDThh+01"}, "20100801T07+01"),
        ("20100801T00+02", {"template": "CCYYMMDDThhZ"}, "20100731T22Z"),
    ],
)
def test_cycle_point_prints_what_cylc_prints(point, options, printed):
    assert cycle_point(point, **options) == printed


def test_cycle_point_follows_the_calendar():
    assert cycle_point("20100229T00Z", days=1, calendar="360day") == "20100230T00Z"
    assert cycle_point("+0120100801", days=1) == "+0120100802"


def test_the_rest_of_a_template_stays_text():
    assert cycle_point("2010-08", template="{Data}-CCYY.nc") == "{Data}-2010.nc"


def test_points_are_equal_whatever_their_spelling():
    assert same_point("20100801T06Z", "2010-08-01T07+01")
    assert not same_point("20100801T06Z", "2010")


def test_the_filters_give_what_cylc_gives():
    assert strftime("2000-01-01T06+01", "%H %z %j") == "06 +0100 001"
    assert strftime("12,30,2000", "%Y%m%d", "%m,%d,%Y") == "20001230"
    assert duration_as("P1M", "d") == 30
    assert duration_as("P1Y", "DAYS") == 365
    assert duration_as("PT30M", "h") == 0.5


@pytest.mark.parametrize(
    ("text", "seconds"), [("PT0S", 0), ("PT0,5S", 0.5), ("P1W", 604800), ("-P1DT1.5H", -91800)]
)
def test_a_duration_is_read_as_seconds(text, seconds):
    assert duration_seconds(text) == seconds


@pytest.mark.parametrize("text", ["", "P", "PT", "30", "P1H", "PT1e300S", "PT" + "9" * 400 + "S"])
def test_a_bad_duration_is_refused(text):
    with pytest.raises(Invalid, match="not an ISO 8601 duration"):
        duration_seconds(text)
