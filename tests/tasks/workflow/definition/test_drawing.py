import pytest

from tests.support.definitions import DAYS, INTEGERS, flow
from tockwork_server.errors import Invalid, TooLarge
from tockwork_tasks.workflow.definition.drawing import as_dot, as_mermaid, draw

ENDLESS = "cycling mode = integer; initial cycle point = 1"


def test_start_and_stop_cut_the_graph():
    drawing = draw(flow({"P1": "a[-P1] => a"}, scheduling=INTEGERS), "2", "3")
    assert drawing == (["2/a", "3/a"], [("2/a", "3/a")])


def test_an_endless_workflow_shows_its_first_cycles():
    definition = flow({"P5": "a"}, scheduling=ENDLESS)
    assert draw(definition).nodes == ["1/a", "6/a", "11/a"]
    assert draw(definition, "100").nodes == ["101/a", "106/a", "111/a"]


def test_the_final_point_can_be_a_parent():
    drawing = draw(flow({"R1/$": "a", "R1": "a[$] => b"}, scheduling=INTEGERS))
    assert drawing.edges == [("4/a", "1/b")]


def test_too_large_a_drawing_is_refused():
    with pytest.raises(TooLarge, match="fewer cycles"):
        draw(flow({"P1": "a<n>"}, scheduling=ENDLESS, parameters="n = 1..100"), stop="999999999")


@pytest.mark.parametrize(("start", "stop", "field"), [("x", None, "start"), ("3", "2", "stop")])
def test_a_bad_range_names_its_argument(start, stop, field):
    with pytest.raises(Invalid) as caught:
        draw(flow({"P1": "a"}, scheduling=INTEGERS), start, stop)
    assert caught.value.field == field


def test_dot_and_mermaid_hold_every_node_and_edge():
    drawing = draw(flow("@wall_clock => end", scheduling=DAYS))
    assert as_dot(drawing).splitlines()[2:] == [
        '  "20300101T0000Z/@wall_clock" [shape=plain]',
        '  "20300101T0000Z/end"',
        '  "20300101T0000Z/@wall_clock" -> "20300101T0000Z/end"',
        "}",
    ]
    assert as_mermaid(drawing).splitlines() == [
        "flowchart TD",
        '  n0["20300101T0000Z/@wall_clock"]',
        '  n1["20300101T0000Z/end"]',
        "  n0 --> n1",
    ]
