"""Each recorded case runs the same tasks as Cylc did, in the graph's order, to the same outcome."""

import json
from pathlib import Path

import pytest

from tests.support.cases import on_one_hub
from tests.support.workflows import another_workflow
from tockwork_server.errors import Invalid

CASES = Path(__file__).parents[2] / "cases/workflows"
# The tasks that need only some of their parents. Any other needs all that ran.
ENOUGH = {
    "family_any": {"1/alarm": {"1/west"}},
    "logic_or_parens": {
        "1/travel": {"1/bus", "1/ticket"},
        "1/and_binds_tighter": {"1/ticket"},
    },
}


@on_one_hub("name", sorted(case.name for case in CASES.iterdir()))
async def test_a_case_runs_as_in_cylc(live, name):
    case = CASES / name
    expected = json.loads((case / "expected.json").read_text())
    flow, text = another_workflow(live), (case / "flow.cylc").read_text()
    if "invalid" in expected:
        with pytest.raises(Invalid):
            await flow.put(source=text)
        return
    await flow.put(source=text)
    graph = await flow.graph()
    assert sorted(graph["nodes"]) == sorted(expected["nodes"])
    assert sorted(graph["edges"]) == sorted(expected["edges"])
    await flow.play()
    stalls = expected["outcome"] == "stalled"  # and their stall timeout of zero then aborts them
    assert await flow.outcome() == ("aborted" if stalls else "completed")
    assert ("stall" in await flow.happened(tasks=False)) == stalls
    ran = {id: task for id, task in (await flow.instances()).items() if task["job"]}
    assert {id: task["state"] for id, task in ran.items()} == expected["final"]
    enough = ENOUGH.get(name, {})
    for parent, child in expected["edges"]:
        if parent in ran and child in ran and parent in enough.get(child, {parent}):
            assert ran[parent]["job"] < ran[child]["job"]
