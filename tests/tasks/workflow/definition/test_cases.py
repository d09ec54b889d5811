"""The workflows of tests/cases, against what Cylc made of them."""

import json
from pathlib import Path

import pytest

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.definition.build import define
from tockwork_tasks.workflow.definition.drawing import draw
from tockwork_tasks.workflow.reader.folder import read_folder
from tockwork_tasks.workflow.reader.read import read_flow
from tockwork_tasks.workflow.reader.render import render

CASES = Path(__file__).parents[3] / "cases" / "workflows"
EXPECTED = {path.parent.name: json.loads(path.read_text()) for path in CASES.glob("*/*.json")}
# The text of the line at fault, and words of the cause.
FAULTS = {
    "invalid_circular": ("hen => egg", "loop"),
    "invalid_family_no_qualifier": ("HERD => count", "HERD:succeed-all"),
    "invalid_final_before_initial": ("final cycle point =", "before the initial"),
    "invalid_finish_optional": ("race:finish?", "cannot be optional"),
    "invalid_implicit_task": ("unknwon", "'unknwon' is in the graph but is not defined"),
    "invalid_jinja_undefined": ("{{ MISSING }}", "MISSING"),
    "invalid_no_initial_point": ("[scheduling]", "initial cycle point"),
    "invalid_offset_on_right": ("soon[+P1]", "offset belongs on the left"),
    "invalid_or_on_right": ("yes | no", "| cannot stand on the right"),
    "invalid_required_and_optional": ("rain? => boots", "both required and optional"),
    "invalid_undefined_output": ("cow:milk", "no output 'milk'"),
    "invalid_unknown_setting": ("scirpt", "Did you mean 'script'?"),
}


def load(case):
    return define(read_flow(render(read_folder(CASES / case), {}, {})), now=0)


@pytest.mark.parametrize("case", sorted(name for name in EXPECTED if "nodes" in EXPECTED[name]))
def test_the_graph_is_the_one_that_cylc_draws(case):
    definition = load(case)
    drawing = draw(definition)
    assert sorted(drawing.nodes) == sorted(EXPECTED[case]["nodes"])
    assert sorted(map(list, drawing.edges)) == sorted(EXPECTED[case]["edges"])
    assert definition.blockers == ()


@pytest.mark.parametrize("case", sorted(name for name in EXPECTED if "invalid" in EXPECTED[name]))
def test_what_cylc_refuses_is_refused_with_its_line_and_cause(case):
    text, cause = FAULTS[case]
    with pytest.raises(Invalid) as caught:
        load(case)
    lines = (CASES / case / "flow.cylc").read_text().splitlines()
    assert text in lines[caught.value.details["line"] - 1]
    assert cause in caught.value.message
