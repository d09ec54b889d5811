import random

import pytest

from tests.support.definitions import DAYS, FAMILY, INTEGERS, edges, flow, load, refusal
from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.definition.drawing import draw

PARAMETERS = "n = 1..2; s = x, y; signed = -1..0; step = 5..15..10"


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        ("a; => b # => x; ; & c", "a>b a>c"),
        ("a |; b => (c & d)", "a>c a>d b>c b>d"),
        ("a+b => c%d => e@f => é-1", "a+b>c%d c%d>e@f e@f>é-1"),
        ("a : fail ? => b", "a>b"),
        ("a => F:succeed-all => b", "a>f1 a>f2 f1>b f2>b"),
        ("a<n-1> => a<n>", "a_n1>a_n2"),
        ("a<s> => a<s+1>", "a_x>a_y"),
        ("(go & leg<n+1>) => end<n>", "go>end_n1 go>end_n2 leg_n2>end_n1"),
        ("a<n-1> | b => c<n>", "a_n1>c_n2 b>c_n1 b>c_n2"),
        ("a<n-1> => b<n> => c<n>", "a_n1>b_n2 b_n2>c_n2"),
        ("z => a<n-1> => c<n>", "z>a_n1 a_n1>c_n2"),
        ("a<s=y, n> => b<n>", "a_y_n1>b_n1 a_y_n2>b_n2"),
        ("a<n=01>z<s> => b", "a_n1z_x>b a_n1z_y>b"),
        ("a<signed> => b<step=5>", "a_signed-1>b_step05 a_signed+0>b_step05"),
        ("a<n> => b<s>", "a_n1>b_x a_n1>b_y a_n2>b_x a_n2>b_y"),
    ],
)
def test_a_graph_string_gives_these_edges(graph, expected):
    assert edges(flow(graph, FAMILY, parameters=PARAMETERS)) == set(expected.split())


def test_a_template_shapes_names_and_a_parameter_can_pick_an_output():
    outputs = "[[a]]; [[[outputs]]]; o1 = one; o2 = two"
    definition = flow("a:o<n> => b<n>", outputs, parameters="n = 1..2; [[templates]]; n = %(n)s")
    assert definition.instances.at("b2", 1).prerequisites == ((1, "a", "o2"),)


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        ("a b => c", "no =>, & or | between"),
        ("a && b => c", "not &&"),
        ("a => => b", "a task on each side"),
        ("a =>", "a task on each side"),
        ("a & => b", "A name is missing after '&'"),
        ("(a | b => c", "never closed"),
        ("a) => c", "has no '('"),
        ("(" * 60 + "a" + ")" * 60, "nest more than 50"),
        ("a:fail[-P1] => b", "in that order"),
        ("a.b", "cannot stand in a graph"),
        ("x" * 256, "longer than 255"),
        ("_cylc_a", "reserved"),
        ("root => a", "root cannot stand"),
        ("a => (b | c) & d", "| cannot stand on the right"),
        ("a => !b => c", "can only end a line"),
        ("a & b => c; a => !c", "both starts c"),
        ("a => F => b", "needs a qualifier"),
        ("F:suceed-all => b", "Did you mean 'succeed-all'?"),
        ("a:succeed-all => b", "is for families"),
        ("a:fial => b", "Did you mean 'fail'?"),
        ("a[-P1] => b", "only with a cycle offset"),
        ("a[junk] => b; a", "'junk'"),
        ("@wall_clock | a => b", "condition with |"),
        ("a => @wall_clock", "start of a line"),
        ("@wall_clok => a", "Did you mean 'wall_clock'?"),
        ("@wall_clock => a", "date-time cycling"),
        ("a<n=3>", "not a value of the parameter n"),
        ("a<stop>", "Did you mean 'step'?"),
        ("a<n*2>", "cannot stand in <>"),
        ("a:start => a", "1/a => 1/a"),
        ("F:succeed-all => F", "loop"),
        ("a | b => c; c => a", "loop"),
        ("# nothing\n", "no graph"),
    ],
)
def test_a_fault_in_the_graph_is_named(graph, cause):
    assert cause in refusal(graph, FAMILY, parameters=PARAMETERS)


def test_a_fault_has_the_line_on_which_it_stands():
    assert refusal("a => b; ; # note; b => c; c:nope => d").startswith("flow.cylc, line 7: c has")


@pytest.mark.parametrize(
    "graph", ["a[-P1] => b; b[+P1] => a", "a[^] => a", "a[3] => b; b[-P1] => a", "a[$] => a"]
)
def test_a_loop_across_cycles_is_found(graph):
    assert "loop" in refusal({"P1": graph}, scheduling=INTEGERS)


def test_opposite_arrows_are_a_loop_only_where_their_recurrences_meet():
    assert len(edges(flow({"T00": "a => b", "T12": "b => a"}, scheduling=DAYS))) == 5
    assert "20300101T1200Z/a" in refusal({"PT6H": "a => b", "T12": "b => a"}, scheduling=DAYS)


def test_a_polling_task_validates_but_blocks_play():
    definition = flow("wait<other::done> => b")
    assert edges(definition) == {"wait>b"}
    assert "workflow_state" in definition.blockers[0]


def test_marks_that_do_nothing_are_warned_of():
    definition = flow({"P1": "a => F?; a => a[-P1] & b", "R1/9": "c"}, FAMILY, INTEGERS)
    for words in ("F:succeed-all?", "arrow to a[-P1]", "R1/9 has no point"):
        assert any(words in warning for warning in definition.warnings)


def test_any_graph_string_is_drawn_or_refused_with_its_line():
    chance = random.Random(7)
    names = ["a", "b", "c", "F", "f1", "d<n>", "d<n-1>", "<s>", "@wall_clock", "!a", "!F", "root"]
    tails = ["?", ":fail", ":finish", ":fail-any?", ":succeed-all", "[-P1]", "[^]", "[+P1]", "[$]"]
    noise = [*"()&|!?:@<>[]=,-#é \n", "=>", "<n=", "::"]
    drawn = 0
    for _ in range(1200):
        pieces = []
        for _ in range(chance.randint(1, 5)):
            pieces += [chance.choice(names), chance.choice(tails) * (chance.random() < 0.25)]
            pieces.append(chance.choice([" => ", " => ", " & ", " | ", "\n"]))
        pieces[-1] = ""
        if chance.random() < 0.4:
            pieces.insert(chance.randrange(len(pieces)), chance.choice(noise))
        outcome = attempt("".join(pieces))
        if isinstance(outcome, Invalid):
            assert outcome.message.count("flow.cylc, line") >= 1, pieces
        else:
            drawn += 1
            assert {id for edge in outcome.edges for id in edge} <= set(outcome.nodes), pieces
    assert drawn > 200


def attempt(graph):
    try:
        return draw(flow({"P1": graph}, FAMILY, INTEGERS, PARAMETERS))
    except Invalid as error:
        return error


def test_an_implicit_task_is_refused_with_the_nearest_name():
    with pytest.raises(Invalid, match=r"line 3.*Did you mean 'fetch'"):
        load("[scheduling]\n[[graph]]\nR1 = fecth\n[runtime]\n[[fetch]]")
