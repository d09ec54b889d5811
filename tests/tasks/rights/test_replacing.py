"""A caller may delete or replace only what its role could store again."""

import pytest

from tests.support import plans
from tests.support.hubs import OPERATOR
from tests.support.plans import noop, shell, step
from tests.support.workflows import Broadcasts, Workflow, source
from tockwork_server.errors import Forbidden

SETTINGS = '[job_types.open]\nargv = ["true"]\n[job_types.closed]\nargv = ["true"]\nrole = "admin"'
SCRIPT = {"command": "shell", "args": {"script": "true"}}
PRIVATE = [
    SCRIPT,
    {"command": "closed"},
    {"command": "declared on another node"},
    {"command": "job.submit", "args": SCRIPT},
    {"command": "job.submit_many", "args": {"jobs": [{"command": "noop"}, SCRIPT]}},
    {"command": "clockwork.put", "args": {"name": "other", "args": {"script": "true"}}},
    {"command": "plan.run", "args": {"plan": [noop(), shell("true")]}},
    {"command": "plan.run", "args": {"name": "other", "vars": {"password": "x"}}},
    {"command": "broadcast.put", "args": {"workflow": "w", "settings": ["script=true"]}},
    {"command": "node.settings"},
]
PLAIN = [
    {"command": "open"},
    {"command": "notify", "args": {"message": "Tea"}},
    {"command": "plan.run", "args": {"name": "other"}},
    {"command": "plan.run", "args": {"plan": [noop(), step("job.list")]}},
]


@pytest.fixture
async def live(start_hub):
    return await start_hub(settings=SETTINGS)


async def store(live, job):
    """A schedule and a plan that hold the job. Gives the calls that would take them away."""
    await live.call("clockwork.put", name="it", rule="@yearly", **job)
    await live.call("plan.put", name="it", plan=[step("job.submit", **job)])
    return [
        ("clockwork.put", {"command": "noop", "args": {}}),
        ("plan.put", {"plan": [noop()]}),
        ("clockwork.delete", {}),
        ("plan.delete", {}),
    ]


async def test_an_operator_cannot_take_away_what_it_could_not_store(live):
    for job in PRIVATE:
        for task, args in await store(live, {"args": {}} | job):
            with pytest.raises(Forbidden, match="could store again"):
                await live.call(task, name="it", **args, by=OPERATOR)
            ran = await plans.faults_of(live, [step(task, name="it", **args)], by=OPERATOR)
            assert [fault["kind"] for fault in ran] == ["forbidden"]
        retimed = await live.call("clockwork.put", name="it", rule="@monthly", by=OPERATOR)
        assert (retimed["command"], retimed["role"]) == (job["command"], "admin")


async def test_an_operator_may_take_away_an_admins_plain_work(live):
    for job in PLAIN:
        for task, args in await store(live, job):
            if task.endswith("delete"):
                await store(live, job)
            await live.call(task, name="it", **args, by=OPERATOR)
        assert await plans.listed(live, "plan.list") == []
        await live.call("clockwork.delete", name="it", by=OPERATOR)


async def test_an_operator_may_take_away_its_own_work_whatever_it_holds(live):
    await live.call("clockwork.put", name="it", rule="@yearly", command="closd", by=OPERATOR)
    await live.call("clockwork.delete", name="it", by=OPERATOR)
    assert await plans.listed(live, "clockwork.list") == []


async def test_an_admins_values_never_run_under_an_operators_role(live):
    """With that role, the job would show them to every operator."""
    job = step("job.submit", command="plan.run", args={"name": "p", "vars": {"password": "x"}})
    plan = {"vars": {"name": "missing"}, "steps": [step("clockwork.get", name="${vars.name}"), job]}
    await live.call("plan.put", name="it", plan=plan)
    with pytest.raises(Forbidden, match="Giving variables"):
        await live.call("plan.run", name="it", vars={"name": "other"}, by=OPERATOR)
    failed = await plans.run(live, name="it")
    with pytest.raises(Forbidden, match="The rest of run"):
        await live.call("plan.resume", id=failed["id"], by=OPERATOR)


def definition(**task):
    return {"definition": {"graph": "a", "tasks": {"a": task}}}


async def assert_guarded(flow):
    with pytest.raises(Forbidden, match="could store again"):
        await flow.put(**definition(command="open"), by=OPERATOR)
    with pytest.raises(Forbidden, match="could store again"):
        await flow.delete(by=OPERATOR)


async def test_an_operator_cannot_take_away_a_workflow_that_it_could_not_put(live):
    flow = Workflow(live)
    for private in [
        {"source": source("a", "[[a]]")},
        definition(script="true"),
        definition(**SCRIPT),
        definition(command="closed"),
        definition(command="noop") | {"files": [{"path": "bin/a", "text": "true"}]},
    ]:
        await flow.put(**private)
        await assert_guarded(flow)
        with pytest.raises(Forbidden):
            await flow.source(by=OPERATOR)
    await flow.put(**definition(command="noop"))
    assert (await flow.source(by=OPERATOR))["role"] == "admin"
    await Broadcasts(flow).put("script=true")
    await assert_guarded(flow)
    await Broadcasts(flow).clear()
    await flow.put(**definition(command="open"), by=OPERATOR)
    await flow.delete(by=OPERATOR)


async def test_the_results_of_an_earlier_run_are_guarded_by_its_own_definition(live):
    flow = await Workflow(live).start("a", "[[a]]", play={"mode": "skip"})
    assert await flow.outcome() == "completed"
    with pytest.raises(Forbidden, match="could store again"):
        await flow.clean(before="2", dry_run=False, by=OPERATOR)
    await flow.put(**definition(command="noop"))
    await flow.play(fresh=True)
    assert await flow.outcome() == "completed"
    with pytest.raises(Forbidden, match="could store again"):
        await flow.delete(by=OPERATOR)
