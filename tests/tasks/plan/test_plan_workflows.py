from tests.support.plans import faults_of, listed, run, states, step

X = "${vars.x}"


def workflow(**task):
    return step("workflow.put", name="w", definition={"graph": "a", "tasks": {"a": task}})


PLAY, WAIT = step("workflow.play", name="w"), step("workflow.wait", name="w")


async def test_a_check_plays_the_workflow_that_an_earlier_step_would_put(live):
    check = await live.call("plan.check", plan=[workflow(command="noop"), PLAY, WAIT])
    assert (check["faults"], check["steps"][0]["effect"]) == ([], "created")
    assert await listed(live, "workflow.list") == await listed(live, "job.list") == []


async def test_a_workflow_that_is_wrong_refuses_the_plan(live):
    [fault] = await faults_of(
        live, [step("workflow.put", name="w", definition={"graph": "a =>"}), PLAY]
    )
    assert (fault["step"], fault["kind"]) == (1, "invalid")


async def test_a_workflow_that_stalls_fails_the_plan(live):
    ran = await run(live, [workflow(command="shell", args={"script": "false"}), PLAY, WAIT])
    assert "The workflow w ended as stalled" in ran["error"]


async def test_an_atomic_plan_puts_and_plays_a_workflow(live):
    put = workflow(command="shell", args={"script": '[ "$X" = 1 ]', "env": {"X": X}})
    ran = await run(live, {"atomic": True, "steps": [put, PLAY]}, vars={"x": 1})
    assert states(ran) == ["succeeded"] * 2
    assert (await run(live, WAIT))["state"] == "succeeded"


async def test_no_reference_reaches_a_workflows_code(live):
    task = "workflow.put"
    plan = [
        step(task, name="w", source=f"script = {X}"),
        step(task, name="w", source="", vars={"A": X}),
        step(task, name="w", source="", files=[{"path": "bin/a", "text": X}]),
        step(task, name="w", definition=X),
        step(task, name="w", definition={"graph": "a", "xtriggers": {"x": X}}),
        step(task, name="w", definition={"graph": "a", "events": {"handlers": [X]}}),
        workflow(script=X),
        workflow(pre_script=X),
        workflow(command=X),
        workflow(environment={"A": X}),
        workflow(platform=X),
        workflow(command="shell", args={"script": X}),
        workflow(inherit=["SHELLS"], args={"env": {"A": X}}),
        workflow(command="noop", args={"script": X}),
        step(task, name="w", definition={"graph": "a", "cycling": {"point_format": X}}),
    ]
    faults = await faults_of(live, plan, vars={"x": "noop"})
    assert [fault["step"] for fault in faults] == list(range(1, len(plan) + 1))
    assert all(f"holds {X}" in fault["message"] for fault in faults)
