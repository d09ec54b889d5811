"""Recurrences. observed.json holds the points that `cylc graph --reference` 8.7.0 gave."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, pairwise
from pathlib import Path

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.cycling.axis import Interval
from tockwork_tasks.workflow.cycling.cycling import read_cycling

OBSERVED = [
    (group["settings"], heading, points.split())
    for group in json.loads(Path(__file__).with_name("observed.json").read_text())
    for heading, points in group["points"].items()
]
INTEGERS = read_cycling(now=0, mode="integer")
DATES = read_cycling(now=0, initial="20240131T00Z")


def spelled(settings, heading):
    cycling = read_cycling(now=0, **settings)
    points = {point for each in cycling.sequences(heading) for point in each.points()}
    return [cycling.format(point) for point in sorted(points)]


@pytest.mark.parametrize(("settings", "heading", "points"), OBSERVED, ids=[o[1] for o in OBSERVED])
def test_a_recurrence_has_the_points_that_cylc_gives(settings, heading, points):
    assert spelled(settings, heading) == points
    for sequence in read_cycling(now=0, **settings).sequences(heading):
        members = list(sequence.points())
        assert all(point in sequence for point in members)
        assert sequence.last() == (members[-1] if members else None)
        for earlier, later in pairwise([None, *members]):
            assert sequence.previous_before(later) == earlier
            assert (later - 1 in sequence) == (later - 1 == earlier)


def test_calendars_do_not_disturb_each_other_across_threads():
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda case: spelled(*case[:2]), OBSERVED))
    assert found == [case[2] for case in OBSERVED]


@pytest.mark.parametrize(
    ("heading", "points"),
    [
        ("1/P3", "3 6 9"),
        ("R5/0/P4", "4 8"),
        ("P4/9", "4 8"),
        ("P3/20", "3 6 9"),
        ("R9/P3/9", "4 7"),
        ("R2/P3/14", ""),
        ("R1/$-P1", "11"),
    ],
)
def test_an_integer_recurrence_that_overhangs_the_workflow_steps_as_in_cylc(heading, points):
    assert spelled({"mode": "integer", "initial": "2", "final": "12"}, heading) == points.split()


def test_an_endless_sequence_answers_far_from_its_start():
    far = DATES.parse("9000-06-15")
    assert DATES.format(DATES.sequences("PT1M")[0].next_after(far)) == "90000615T0001Z"
    assert DATES.format(DATES.sequences("P1M")[0].next_after(far)) == "90000628T0000Z"
    assert not DATES.sequences("P1M")[0].bounded
    assert DATES.sequences("P1M")[0].last() is None
    assert DATES.sequences("R3/^/P1M")[0].bounded
    assert INTEGERS.sequences("P7")[0].previous_before(7 * 10**15) == 7 * 10**15 - 6


@pytest.mark.parametrize("step", ["P1M", "P5M", "P1Y", "P4Y", "P1Y1M", "P1M1D"])
@pytest.mark.parametrize("start", ["20240131", "20240229", "20240315"])
def test_each_step_of_months_counts_from_the_point_before(start, step):
    cycling = read_cycling(now=0, initial=start)
    sequence = cycling.sequences(step)[0]
    for earlier, later in pairwise(islice(sequence.points(), 40)):
        assert cycling.add(earlier, sequence.step) == later


@pytest.mark.parametrize(
    ("cycling", "heading"),
    [(INTEGERS, "P1!P1"), (INTEGERS, "P1!(P2,+P1/P2)"), (DATES, "T00!PT6H"), (DATES, "P1Y!P1D")],
)
def test_excluding_everything_leaves_nothing(cycling, heading):
    assert cycling.sequences(heading)[0].first() is None


def test_a_sequence_resumes_after_a_very_long_exclusion():
    sequence = INTEGERS.sequences("P1 ! (+P1/P1000003, R500000/2/P2, R500000/3/P2)")[0]
    assert sequence.next_after(1) == 1_000_002
    assert sequence.previous_before(1_000_002) == 1


@pytest.mark.parametrize(
    ("cycling", "heading", "cause"),
    [
        (DATES, "P1", "not an ISO 8601 duration"),
        (DATES, "R1/$", "has none"),
        (DATES, "R2/P1D", "counts back from the final"),
        (DATES, "0,12", "not an ISO 8601 date-time"),
        (DATES, "12", "needs an interval"),
        (DATES, "R2", "not a recurrence"),
        (DATES, "R0/T00", "never occurs"),
        (DATES, "0230T00", "never occurs"),
        (DATES, "T25", "hour"),
        (DATES, "PT30S", "cannot tell apart"),
        (DATES, "T00!T06!T12", "one '!'"),
        (DATES, "T00!(T06", "parentheses"),
        (DATES, "R2/2031/2030", "ends before"),
        (INTEGERS, "P1D", "not an integer interval"),
        (INTEGERS, "R3/1/5", "no form"),
    ],
)
def test_a_bad_recurrence_is_refused_with_its_cause(cycling, heading, cause):
    with pytest.raises(Invalid, match=re.escape(cause)):
        cycling.sequences(heading)


@pytest.mark.parametrize(
    ("limit", "headings", "last"),
    [("P4", "P1", 5), ("P1", "P3", 4), ("P0", "P1", 1), ("P3", "P2,P3", 5), ("P4", "R2/^/P1", 2)],
)
def test_the_runahead_limit_counts_the_cycles_of_all_recurrences(limit, headings, last):
    assert INTEGERS.runahead(limit).limit(1, INTEGERS.sequences(headings)) == last


def test_the_runahead_limit_may_be_a_duration():
    last = DATES.runahead("PT13H").limit(DATES.initial, DATES.sequences("PT6H"))
    assert DATES.format(last) == "20240131T1200Z"


def test_the_longest_step_is_found_among_recurrences():
    assert DATES.longest_step(DATES.sequences("R1, T00, P1M, P1W")) == Interval(months=1)
    assert not DATES.longest_step(DATES.sequences("R1"))
