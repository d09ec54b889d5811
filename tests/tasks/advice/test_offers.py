"""What each role is offered, and the codes of warnings and errors."""

import json

import pytest

import tockwork_schemas
from tests.support.advice import follow, paste, tasks_of
from tests.support.hubs import ADMIN, OPERATOR, READER
from tests.support.plans import run, shell, step, wait_for
from tests.support.schedules import Scheduled
from tockwork_server import commands
from tockwork_server.advice import Action
from tockwork_server.errors import Conflict, NotFound
from tockwork_tasks.job.watchdog import Watchdog

SECRET = "hunter2"


@pytest.mark.parametrize(
    ("role", "offered"),
    [
        (ADMIN, ["job.log", "job.retry"]),
        (OPERATOR, ["job.log", "plan.propose"]),
        (READER, ["job.log"]),
    ],
)
async def test_an_admins_script_is_retried_proposed_or_only_read(live_on_each, role, offered):
    live, tick = live_on_each, Scheduled(live_on_each)
    await tick.put("0 2 1 1 *", "shell", args={"script": "false", "env": {"KEY": SECRET}})
    id = (await tick.call("fire"))["job"]
    await tick.settled()
    [notice] = (await live.call("inbox.list", by=role))["items"]
    answers = notice, await tick.call("why", by=role), await live.call("job.why", id=id, by=role)
    assert [tasks_of(each) for each in answers] == [offered] * 3
    assert SECRET not in json.dumps(answers)


async def test_an_operator_retries_what_an_operator_could_submit(live):
    id = (await live.call("job.submit", command="noop", node="attic"))["id"]
    await live.call("job.cancel", id=id)
    assert tasks_of(await live.call("job.why", id=id, by=OPERATOR)) == ["job.retry"]


@pytest.mark.system
async def test_a_pasted_proposal_mends_once_it_is_approved(start_hub):
    live = await start_hub(settings="node.slots = 0")
    id = (await live.call("job.submit", command="noop"))["id"]
    [action] = (await live.call("job.why", id=id, by=OPERATOR))["actions"]
    _, line = commands.lines([Action(**action)], str(live.home))
    assert "{" not in line
    proposal = json.loads(await paste(line))["id"]
    assert await live.state_of(id) == "queued"
    digest = (await live.call("plan.review", id=proposal))["digest"]
    await live.call("plan.approve", id=proposal, digest=digest)
    assert (await live.ended(id))["state"] == "succeeded"


async def test_an_errors_actions_are_fitted_to_the_role_too(live):
    id = await live.shell("false")
    await live.ended(id)
    stopped = await run(live, [step("job.wait", id=id)], by=OPERATOR)
    with pytest.raises(Conflict) as refusal:
        await live.call("plan.resume", id=stopped["id"], by=OPERATOR)
    data = refusal.value.as_json()["data"]
    assert data["code"] == "job_failed"
    assert tasks_of(data) == tasks_of(stopped) == ["job.log", "plan.propose", "plan.resume"]


async def test_a_jobs_own_data_is_never_taken_for_actions(live):
    args = {"actions": [{"label": "Mine", "task": "node.stop", "args": {}}]}
    await Scheduled(live).put("0 2 1 1 *", args=args)
    assert (await live.call("clockwork.get", name="tick", by=READER))["args"] == args


@pytest.mark.system
async def test_a_warning_keeps_its_code_when_the_call_is_repeated(live):
    await live.call("queue.put", name="heavy", limit=1)
    for _ in range(2):
        job = await live.call("job.submit", command="noop", queue="heavyy", idempotency_key="k")
        [warning] = job["warning_details"]
        assert job["warnings"] == [warning["message"]]
        assert tasks_of(warning) == ["queue.put"]
    await follow(live, warning, "unknown_queue", "queue.put")
    assert (await live.call("job.submit", command="noop", queue="heavyy"))["warnings"] == []


@pytest.mark.system
async def test_a_failed_plans_notice_takes_it_to_its_end(live):
    await run(live, [shell('[ "$TOCKWORK_ATTEMPT" = 2 ]', "bake"), wait_for("bake")])
    [notice] = (await live.call("inbox.list"))["items"]
    printed = await follow(live, notice, "plan.failed", "job.retry", "plan.resume")
    assert "Run 1 succeeded" in printed


@pytest.mark.system
async def test_a_job_without_a_worker_is_cancelled_from_its_notice(live):
    id = (await live.call("job.submit", command="shel"))["id"]
    live.clock.step(61)
    await live.hub.service(Watchdog).look()
    [notice] = (await live.call("inbox.list"))["items"]
    await follow(live, notice, "job.no_worker", "job.cancel")
    assert await live.state_of(id) == "cancelled"


@pytest.mark.system
async def test_an_unknown_name_leads_to_the_list(live):
    await Scheduled(live).put("0 2 1 1 *")
    with pytest.raises(NotFound) as refusal:
        await live.call("clockwork.get", name="audit")
    data = refusal.value.as_json()["data"]
    assert "tick" in await follow(live, data, "not_found", "clockwork.list")


def test_every_result_with_warnings_has_their_details():
    for name in tockwork_schemas.task_names():
        result = tockwork_schemas.load(tockwork_schemas.TASKS / f"{name}.json")["result"]
        fields = result.get("properties", {})
        assert ("warnings" in fields) == ("warning_details" in fields), name
