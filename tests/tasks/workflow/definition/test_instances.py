import random

from tests.support.definitions import FAMILY, INTEGERS, flow
from tockwork_tasks.workflow.definition.conditions import in_words, is_met, leaves
from tockwork_tasks.workflow.definition.instances import Child, Output

ENDLESS = "cycling mode = integer; initial cycle point = 1"


def instances(graph, more=""):
    return flow(graph, FAMILY, f"{INTEGERS}; {more}").instances


def waits(instance):
    return [in_words(each, "{0[0]}/{0[1]}:{0[2]}".format) for each in instance.prerequisites]


def test_a_parent_before_the_initial_point_is_dropped():
    found = instances({"P1": "a[-P1] => a"})
    assert (waits(found.at("a", 1)), found.at("a", 1).parentless) == ([], True)
    assert (waits(found.at("a", 2)), found.at("a", 2).parentless) == (["1/a:succeeded"], False)
    assert [found.next_parentless("a"), found.next_parentless("a", 1)] == [1, None]
    assert found.children(Output(4, "a", "succeeded")) == []


def test_an_alternative_before_the_initial_point_leaves_the_other_as_the_parent():
    found = instances({"P1": "old; old[-P2] | now => use"})
    assert waits(found.at("use", 1)) == ["1/now:succeeded"]
    assert waits(found.at("use", 3)) == ["1/old:succeeded or 3/now:succeeded"]
    assert found.next_parentless("use") is None


def test_an_alternative_before_the_initial_point_counts_as_met():
    found = instances({"P1": "a; (a[-P1] | b) & c => d"})
    assert waits(found.at("d", 1)) == ["1/c:succeeded"]


def test_family_and_finish_triggers_are_spelled_out():
    found = instances("F:fail-any? & a:finish => b")
    assert waits(found.at("b", 1)) == ["1/f1:failed or 1/f2:failed", "1/a:succeeded or 1/a:failed"]
    assert found.children(Output(1, "f2", "failed")) == [Child(1, "b", False, False)]
    assert found.children(Output(1, "f2", "succeeded")) == []


def test_an_absolute_parent_has_one_child_that_stands_for_the_rest():
    found = flow({"R1": "boot", "+P1/P1": "boot[^] => a"}, scheduling=ENDLESS).instances
    assert found.children(Output(1, "boot", "succeeded")) == [Child(2, "a", True, False)]
    far = found.at("a", 10**9)
    assert (waits(far), far.parentless) == (["1/boot:succeeded"], True)


def test_an_absolute_parent_makes_only_the_first_instance_that_looks_before_the_start():
    found = instances(
        {"R1": "cold", "P1": "old; cold[^] | old[-P2] | now => use; cold[^] | a[-P2] => a"}
    )
    assert waits(found.at("use", 1)) == ["1/now:succeeded or 1/cold:succeeded"]
    assert waits(found.at("a", 1)) == ["1/cold:succeeded"]
    assert [found.next_parentless("a"), found.next_parentless("a", 1)] == [None, 2]


def test_a_future_parent_shows_how_far_the_instance_reaches():
    found = instances({"P1": "a; a[+P2] => b"})
    assert (found.at("b", 3).furthest, found.at("a", 3).furthest) == (5, 3)
    assert found.children(Output(3, "a", "succeeded")) == [Child(1, "b", False, False)]


def test_a_sequential_task_waits_for_its_last_instance_on_any_recurrence():
    found = instances({"R1": "a", "R2/3/P1": "a"}, "[[special tasks]]; sequential = a")
    assert [waits(found.at("a", point)) for point in (1, 3)] == [[], ["1/a:succeeded"]]
    assert found.children(Output(1, "a", "succeeded")) == [Child(3, "a", False, False)]
    assert [found.exists("a", 2), found.next_point("a", 1)] == [False, 3]


def test_suicide_triggers_must_all_be_met_and_make_no_instance():
    found = instances({"R1": "c", "P1": "a => !c; b => !c"})
    suicide = found.at("c", 1).suicide
    assert not is_met(suicide, {(1, "a", "succeeded")})
    assert is_met(suicide, {(1, "a", "succeeded"), (1, "b", "succeeded")})
    assert found.at("c", 1).parentless
    assert found.children(Output(1, "a", "succeeded")) == [Child(1, "c", False, True)]
    assert found.children(Output(2, "a", "succeeded")) == []


def test_the_search_for_a_parentless_point_ends_at_the_next_one_with_parents():
    found = flow({"P2": "b", "P1": "a => b"}, scheduling=ENDLESS).instances
    assert found.next_parentless("b") is None
    found = flow({"P1": "b", "R1000000//P1": "a => b"}, scheduling=ENDLESS).instances
    assert found.next_parentless("b") is None
    assert found.next_parentless("b", 1_000_000) == 1_000_001


def test_parents_children_and_parentless_points_agree_in_random_graphs():
    chance = random.Random(3)
    recurrences = ["P1", "P2", "+P1/P3", "R1", "R1/$", "P1!5", "P1!P3", "R3/4/P1"]
    points = range(1, 13)
    for _ in range(100):
        graph = {
            recurrence: f"a{chance.choice(['', '[-P1]', '[-P4]', '[+P2]'])} => b"
            if chance.random() < 0.6
            else "b"
            for recurrence in chance.sample(recurrences, 3)
        }
        graph["R99//P1"] = "a"
        found = flow(graph, scheduling=f"{ENDLESS}; final cycle point = 12").instances
        made = {point: found.at("b", point) for point in points if found.exists("b", point)}
        for after in points:
            following, free = found.next_point("b", after), found.next_parentless("b", after)
            assert free is None or made[free].parentless, graph
            assert following is None or (free == following) == made[following].parentless, graph
            output = Output(after, "a", "succeeded")
            assert {child.point for child in found.children(output)} == {
                point
                for point, instance in made.items()
                if any(output in leaves(each) for each in instance.prerequisites)
            }, graph
