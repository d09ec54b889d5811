"""Offsets in the graph, forward and in reverse."""

import pytest

from tockwork_tasks.workflow.cycling.cycling import read_cycling

DATES = read_cycling(now=0, initial="20240101T00Z", final="20240601T00Z")


@pytest.mark.parametrize(
    ("text", "target", "absolute", "future"),
    [
        ("-P1D", "20240330T0600Z", False, False),
        ("-P1D-PT6H", "20240330T0000Z", False, False),
        ("-P1M", "20240229T0600Z", False, False),
        ("+PT6H", "20240331T1200Z", False, True),
        ("PT6H", "20240331T1200Z", False, True),
        ("T00", "20240401T0000Z", False, True),
        ("T00-P1D", "20240331T0000Z", False, False),
        ("^", "20240101T0000Z", True, False),
        ("^+PT6H", "20240101T0600Z", True, False),
        ("$-P1D", "20240531T0000Z", True, False),
        ("2024-02-01T12+PT6H", "20240201T1800Z", True, False),
    ],
)
def test_an_offset_leads_to_its_point(text, target, absolute, future):
    offset = DATES.offset(text)
    assert DATES.format(offset.apply(DATES.parse("20240331T06"))) == target
    assert (offset.absolute, offset.future) == (absolute, future)


@pytest.mark.parametrize(
    "text", ["-P1D", "-P1M", "+P1M", "-P2M15D", "-P1M-P1M", "T00", "W-1T00-P1M", "31T00", "^"]
)
def test_the_sources_of_a_point_are_all_that_lead_to_it(text):
    offset, sequence = DATES.offset(text), DATES.sequences("P1D")[0]
    expected = {point: [] for point in sequence.points()}
    for point in sequence.points():
        expected.setdefault(offset.apply(point), []).append(point)
    assert {q: list(offset.sources(q, sequence)) for q in expected} == expected


def test_integer_offsets_may_lead_before_the_initial_point():
    cycling = read_cycling(now=0, mode="integer")
    assert cycling.offset("-P2").apply(1) == -1
    assert list(cycling.offset("+P1").sources(3, cycling.sequences("P1")[0])) == [2]
    assert list(cycling.offset("+P1").sources(3, cycling.sequences("P2")[0])) == []
