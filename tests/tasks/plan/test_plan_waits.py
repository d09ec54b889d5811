"""A step with `wait` lasts as long as the work that it starts."""

from tests.support.cases import on_one_hub
from tests.support.hubs import OPERATOR
from tests.support.plans import faults_of, listed, noop, run, shell, states, step
from tests.support.waiting import PATIENCE, eventually


def waited(one):
    return one | {"wait": True}


async def ended(live, id):
    return await live.call("plan.wait", id=id, timeout=PATIENCE)


async def test_a_resume_runs_the_job_that_failed_again_and_no_other(live_on_each, tmp_path):
    live, log = live_on_each, tmp_path / "log"
    back_up = shell(f"echo back up >>{log}; test $(wc -l <{log}) -gt 2", "b")
    clean_up = shell(f'echo "clean up after $CODE" >>{log}', env={"CODE": "${steps.b.exit_code}"})
    failed = await run(live, [*map(waited, [shell(f"echo first >>{log}"), back_up, clean_up])])
    assert states(failed) == ["succeeded", "failed", "skipped"]
    assert "exited with status 1" in failed["error"]
    assert [each["task"] for each in failed["actions"]] == ["job.log", "plan.resume"]
    await live.call("plan.resume", id=failed["id"])
    assert (await ended(live, failed["id"]))["state"] == "succeeded"
    assert log.read_text().splitlines() == ["first", "back up", "back up", "clean up after 0"]


async def test_a_restart_or_a_cancel_does_not_run_the_job_again(live, gate):
    id = (await live.call("plan.run", plan=[waited(shell(gate.wait)), waited(noop())]))["id"]
    await eventually(lambda: listed(live, "job.list", state="running"))
    await live.restart()
    await live.call("plan.cancel", id=id)
    await live.call("plan.resume", id=id)
    gate.open()
    assert (await ended(live, id))["state"] == "succeeded"
    assert [job["command"] for job in await listed(live, "job.list")] == ["noop", "shell"]


async def test_it_waits_for_a_firing_a_workflow_and_each_item(live):
    definition = {"graph": "a", "tasks": {"a": {"command": "noop"}}}
    steps = [
        step("clockwork.put", name="s", rule="@yearly", command="noop"),
        waited(step("clockwork.fire", name="s")),
        step("workflow.put", name="w", definition=definition),
        waited(step("workflow.play", name="w")),
        waited(shell("exit $N", env={"N": "${each.item}"}))
        | {"for_each": [0, 3, 0], "continue_on_error": True},
    ]
    _, _, _, played, items = (each["result"] for each in (await run(live, steps))["steps"])
    assert (played["state"], items["failed"]) == ("completed", [3])
    assert (await listed(live, "clockwork.history", name="s"))[0]["outcome"] == "succeeded"


async def test_an_operator_can_propose_it(live):
    id = (await live.call("plan.propose", plan=waited(shell("exit 1")), reason="?", by=OPERATOR))[
        "id"
    ]
    assert "waited for" in (await live.call("plan.review", id=id))["runs"][0]["title"]
    assert (await live.call("plan.approve", id=id))["run_state"] == "failed"


@on_one_hub(
    ("plan", "cause"),
    [
        (waited(step("queue.put", name="q", limit=1)), "starts nothing to wait for"),
        (waited(step("job.wait", id=1)), "waits by itself"),
        ({"atomic": True, "steps": [waited(noop())]}, "cannot wait"),
        (waited(step("job.submit", command="noop", wait=True)), "beside task"),
    ],
)
async def test_a_wait_in_the_wrong_place_is_a_fault(live, plan, cause):
    assert cause in (await faults_of(live, plan))[0]["message"]
