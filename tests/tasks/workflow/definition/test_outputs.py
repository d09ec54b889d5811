import pytest

from tests.support.definitions import FAMILY, flow, refusal
from tockwork_tasks.workflow.definition.conditions import in_words

CUSTOM = "[[a]]; [[[outputs]]]; p = got p; q-r = got q"


def completion(graph, runtime=CUSTOM, task="a"):
    return in_words(flow(graph, runtime).tasks[task].outputs.completion)


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        ("a", "succeeded"),
        ("a?", "succeeded or failed"),
        ("a:fail => z", "failed"),
        ("a:finish => z", "succeeded or failed"),
        ("a:start => z", "started and succeeded"),
        ("a:submit? => z", "succeeded or submit-failed"),
        ("a:expired? => z", "succeeded or expired"),
        ("a:p & a? => z", "(p and succeeded) or failed"),
        ("a:p? => z", "succeeded"),
        ("y => a; a:fail? => z", "succeeded or failed"),
        ("x => a => z; y => a; a? => z", "succeeded or failed"),
        ("y => !a?; a", "succeeded"),
    ],
)
def test_the_graph_decides_what_completes_a_task(graph, expected):
    assert completion(graph) == expected


def test_a_member_can_differ_from_its_family():
    graph = "F:succeed-all => y; f1? => z"
    assert completion(graph, FAMILY, "f1") == "succeeded or failed"
    assert completion(graph, FAMILY, "f2") == "succeeded"


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        ("a; a? => z", "both required and optional"),
        ("y => a => z; a? => z", "both required and optional"),
        ("a:finish => y; a => z", "both required and optional"),
        ("a => y; a:fail? => z", "both must be optional"),
        ("a:submit => y; a:submit-fail? => z", "both must be optional"),
        ("a:expire => z", "can only be optional"),
        ("F:submit-fail-any => z", "can only be optional"),
        ("F:succeed-all => y; F:succeed-any? => z", "both required and optional"),
        ("F:succeed-all => y; f1:fail? => z", "both must be optional"),
        ("F:finish-all? => z", "cannot be optional"),
    ],
)
def test_marks_that_contradict_each_other_are_refused(graph, cause):
    assert cause in refusal(graph, FAMILY)


@pytest.mark.parametrize(
    ("graph", "expression", "cause"),
    [
        ("a?", "succeeded", "optional in the graph"),
        ("a?", "succeeded or expired", "optional in the graph"),
        ("a", "succeeded or failed", "required in the graph"),
        ("a:p => z", "succeeded", "a:p is required in the graph"),
        ("a:expire? => z", "succeeded", "'or expired'"),
        ("a", "finished", "succeeded or failed"),
        ("a", "succeeded and q-r", "Write q_r"),
        ("a", "suceeded", "Did you mean 'succeeded'?"),
        ("a", "succeeded and not p", "'not' is not an output"),
        ("a", "print(1)", "'print' is not an output"),
        ("a", "succeeded and", "A name is missing"),
    ],
)
def test_a_wrong_completion_is_refused(graph, expression, cause):
    assert cause in refusal(graph, f"{CUSTOM}; [[a]]; completion = {expression}")


def test_a_completion_tells_what_is_missing():
    runtime = f"{CUSTOM}; [[a]]; completion = succeeded and (p or q_r) or expired"
    outputs = flow("a", runtime).tasks["a"].outputs
    assert outputs.complete({"succeeded", "q-r"})
    assert outputs.missing({"expired"}) is None
    assert not outputs.complete({"succeeded"})
    assert in_words(outputs.missing({"succeeded"})) == "p or q-r or expired"


def test_required_outputs_depend_on_how_the_task_ends():
    outputs = flow("a:p & a:q-r? & a? => z", CUSTOM).tasks["a"].outputs
    assert outputs.messages == {"p": "got p", "q-r": "got q"}
    assert (outputs.required("succeeded"), outputs.required("failed")) == (["p"], [])


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("fail = x", "reserved"),
        ("and = x", "reserved"),
        ("x.y = x", "only letters"),
        ("x =", "needs a message"),
        ("x = succeeded", "reserved"),
        ("x = at 12:00", "first word"),
        ("x = got p", "same message"),
    ],
)
def test_a_bad_custom_output_is_refused(output, cause):
    assert cause in refusal("a", f"{CUSTOM}; {output}")
