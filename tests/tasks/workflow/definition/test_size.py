import pytest

from tests.support.definitions import flow, refusal
from tockwork_tasks.workflow.definition import names
from tockwork_tasks.workflow.definition.instances import Output

FAMILIES = "[[A]]; [[B]]; [[a<m>]]; inherit = A; [[b<m>]]; inherit = B"


@pytest.mark.parametrize(("graph", "runtime"), [("a<m,n>", ""), ("a", "[[a<m,n>]]")])
def test_a_hundred_million_tasks_are_refused_before_any_is_made(graph, runtime):
    assert "100,000 tasks" in refusal(graph, runtime, parameters="m = 1..10000; n = 1..10000")


def test_tasks_that_only_together_are_too_many_are_refused(monkeypatch):
    monkeypatch.setattr(names, "MAX_TASKS", 1000)
    assert len(flow("a<m> => b<m>", parameters="m = 1..500").tasks) == 1000
    assert "1,000 tasks" in refusal("a<m> => b<m>", parameters="m = 1..501")


def test_a_condition_that_multiplies_out_too_far_is_refused():
    assert "2,000,000 times" in refusal("a<m> | b<n> => c", parameters="m = 1..2000; n = 1..2000")


def test_a_chain_of_fifty_thousand_loads():
    definition = flow("a<m-1> => a<m>", parameters="m = 1..50000")
    assert definition.instances.at("a_m50000", 1).prerequisites == ((1, "a_m49999", "succeeded"),)


def test_a_long_loop_is_shown_in_part():
    message = refusal(" => ".join(f"t{n % 3000}" for n in range(3001)))
    assert "=> ... =>" in message
    assert len(message) < 300


@pytest.mark.parametrize(
    "graph", ["A:succeed-all => B", "a<m> => b<n>", "a<m> => B", "A:succeed-all => b<m>"]
)
def test_all_to_all_is_one_shared_condition(graph):
    parameters = "m = 1..2000; n = 1..2000; [[templates]]; n = _m%(n)04d"
    definition = flow(graph, FAMILIES, parameters=parameters)
    first, last = (definition.instances.at(name, 1) for name in ("b_m0001", "b_m2000"))
    assert len(definition.dependencies) == 1
    assert first.prerequisites[0] is last.prerequisites[0]
    assert len(definition.instances.children(Output(1, "a_m0007", "succeeded"))) == 2000
