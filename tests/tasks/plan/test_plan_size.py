from pathlib import Path

import pytest

from tests.support.plans import faults_of, listed, noop, run, step
from tockwork_cli.plans.files import PlanFile
from tockwork_server.errors import TooLarge
from tockwork_tasks.plan import interpreter

BATCH = Path(__file__).parents[3] / "examples/plans/batch.yaml"


async def test_500_files_go_three_at_a_time_and_the_failures_are_retried(live, tmp_path):
    plan = PlanFile(str(BATCH)).plan
    trace = tmp_path / "trace"
    plan["steps"][1]["args"]["args"]["script"] = (
        f"echo +1 >> {trace}; echo -1 >> {trace}; [[ $FILE != *00 || $TOCKWORK_ATTEMPT = 2 ]]"
    )
    ran = await run(live, plan, vars={"files": [f"file{n}" for n in range(1, 501)]})
    assert ran["state"] == "succeeded"
    assert [each["items_total"] for each in ran["steps"]] == [None, 500, 500, 5, 5]
    assert len(await listed(live, "job.list", state="succeeded")) == 500
    changes = [int(line) for line in trace.read_text().split()]
    assert len(changes) == 2 * 505
    assert max(sum(changes[:end]) for end in range(len(changes))) <= 3


async def test_10000_steps_run_and_come_back_in_pages(live):
    steps = [{"task": "plan.list"}] * 10_000
    ran = await run(live, {"atomic": True, "steps": steps})
    assert (ran["state"], ran["done"], len(ran["steps"])) == ("succeeded", 10_000, 1000)
    following = await live.call("plan.get", id=ran["id"], cursor=ran["next"], limit=2)
    assert [each["step"] for each in following["steps"]] == [1001, 1002]
    with pytest.raises(TooLarge, match="10,000 steps"):
        await run(live, [*steps, noop()])


async def test_a_large_result_is_given_only_when_its_step_is_asked_for(live_on_each):
    ran = await run(live_on_each, [noop(text="x" * 100_000), noop()])
    assert [(each["cut"], each["result"] is None) for each in ran["steps"]] == [
        (True, True),
        (False, False),
    ]
    [whole] = (await live_on_each.call("plan.get", id=ran["id"], step=1))["steps"]
    assert len(whole["result"]["args"]["text"]) == 100_000


async def test_a_page_of_steps_is_bounded_in_size(live):
    ran = await run(live, [noop(text="${vars.x}")] * 40, vars={"x": "x" * 60_000})
    assert (len(ran["steps"]), ran["next"]) == (34, "34")


async def test_references_cannot_blow_a_step_up(live):
    steps = [noop("s0", a="x" * 1000)]
    steps += [noop(f"s{n + 1}", a=[f"${{steps.s{n}.args.a}}"] * 100) for n in range(5)]
    ran = await run(live, steps)
    assert ran["error"].startswith("Step 3 (s2): References may add at most 4 MiB")
    [fault] = await faults_of(live, noop(a="${vars.x}" * 10_000), vars={"x": "x" * 10_000})
    assert fault["kind"] == "too_large"


async def test_a_run_has_a_limit_on_all_its_calls_together(live, monkeypatch):
    assert interpreter.MOST_CHARACTERS == 256 * 2**20
    monkeypatch.setattr(interpreter, "MOST_CHARACTERS", 8 * 2**20)
    again = step("job.submit", for_each="${vars.items}", command="noop", args={"a": "${vars.x}"})
    [fault] = await faults_of(live, again, vars={"items": [0] * 10_000, "x": "x" * 2**21})
    assert "256 MiB" in fault["message"]
