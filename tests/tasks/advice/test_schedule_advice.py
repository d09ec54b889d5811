"""The actions for a schedule and for the plan that it runs, followed until the trouble ends."""

import pytest

from tests.support.advice import follow, notice_of, paste, tasks_of
from tests.support.plans import shell, wait_for
from tests.support.receivers import mailbox, notifiers
from tests.support.schedules import Scheduled, stopped_clock
from tests.support.waiting import PATIENCE, eventually
from tockwork_server.errors import Conflict

HOUR = 3600


@pytest.fixture
async def tick(start_hub):
    return Scheduled(await start_hub(clock=stopped_clock()))


async def code_after_its_runs(tick):
    await tick.settled()
    return (await tick.call("why"))["code"]


@pytest.mark.system
async def test_a_paused_schedule_is_resumed_and_run(tick):
    await tick.put("0 2 * * *", paused=True)
    await follow(tick.live, await tick.call("why"), "paused", "clockwork.resume")
    await follow(tick.live, await tick.call("why"), "not_due", "clockwork.fire")
    assert await code_after_its_runs(tick) == "succeeded"


@pytest.mark.system
async def test_firing_is_switched_on(start_hub):
    tick = Scheduled(await start_hub(clock=stopped_clock(), settings="node.run_schedules = false"))
    await tick.put()
    await follow(tick.live, await tick.call("why"), "not_firing", "node.settings")
    assert (await tick.call("why"))["code"] == "not_due"


@pytest.mark.system
async def test_the_runs_of_each_outage_can_be_made_up(tick):
    await tick.put("0 * * * *", missed="none")
    await tick.jump_to(2.5 * HOUR)
    await tick.jump_to(5.5 * HOUR)
    first, second = await tick.runs()
    assert [run["actions"][0]["label"] for run in (first, second)] == [
        "Backfill 2 runs",
        "Backfill 3 runs",
    ]
    await follow(tick.live, await tick.call("why"), "dropped", "clockwork.backfill")
    await follow(tick.live, first | {"code": None}, None, "clockwork.backfill")
    made_up = sorted(time for time, _, outcome in await tick.settled() if outcome == "succeeded")
    assert made_up == [f"{hour}:00:00" for hour in range(13, 18)]
    assert (await tick.call("why"))["code"] == "succeeded"


@pytest.mark.system
async def test_a_job_that_blocks_its_schedule_is_cancelled_and_the_skipped_run_made_up(tick):
    await tick.put(command="nop", while_busy="skip")
    await tick.live_until(60)
    await tick.live_until(120)
    await tick.call("put", command="noop")
    await follow(tick.live, await tick.call("why"), "job_waiting", "job.cancel")
    await follow(tick.live, (await tick.runs())[1] | {"code": None}, None, "clockwork.backfill")
    assert (await tick.settled())[-1] == ("12:02:00", "backfill", "succeeded")


@pytest.mark.system
async def test_a_skipped_run_is_made_up(tick, gate):
    await tick.put(command="shell", args={"script": gate.wait}, while_busy="skip")
    await tick.live_until(60)
    await tick.live_until(120)
    gate.open()
    await tick.settled()
    await follow(tick.live, await tick.call("why"), "skipped", "clockwork.backfill")
    assert await code_after_its_runs(tick) == "succeeded"


@pytest.mark.system
async def test_a_schedule_whose_only_time_is_left_out_is_run(tick):
    await tick.put("2027-03-02 09:00")
    await tick.call("skip")
    await follow(tick.live, await tick.call("why"), "left_out", "clockwork.fire")
    assert await code_after_its_runs(tick) == "succeeded"


@pytest.mark.system
async def test_a_running_job_is_cancelled_and_run_again(tick):
    script = '[ "$TOCKWORK_ATTEMPT" = 2 ] || { echo begun; sleep 120; }'
    await tick.put("0 2 * * *", "shell", args={"script": script})
    await tick.live.printed((await tick.call("fire"))["job"], "begun")
    why = await tick.call("why")
    assert "begun" in await follow(tick.live, why, "running", "job.log", "job.cancel")
    await tick.settled()
    await follow(tick.live, await tick.call("why"), "cancelled", "job.retry")
    assert await code_after_its_runs(tick) == "succeeded"


@pytest.mark.system
@pytest.mark.parametrize(("code", "ending"), [("failed", "exit 1"), ("lost", "kill -9 $PPID 0")])
async def test_a_run_that_went_wrong_is_read_and_retried_from_its_notice(tick, gate, code, ending):
    script = f'[ "$TOCKWORK_ATTEMPT" = 2 ] || {{ echo no flour; {gate.wait}; {ending}; }}'
    await tick.put("0 2 * * *", "shell", args={"script": script})
    await tick.live.printed((await tick.call("fire"))["job"], "no flour")
    gate.open()
    notice = await notice_of(tick.live, f"schedule.{code}")
    why = await tick.call("why")
    assert why["actions"] == notice["actions"]
    assert "no flour" in await follow(tick.live, why, code, "job.log")
    await follow(tick.live, notice, f"schedule.{code}", "job.retry")
    assert await code_after_its_runs(tick) == "succeeded"


@pytest.mark.system
async def test_mail_gives_the_command_that_mends(start_hub):
    async with mailbox() as box:
        tick = Scheduled(await start_hub(clock=stopped_clock(), settings=notifiers(ops=box.url)))
        await tick.put("0 * * * *", missed="none")
        await tick.jump_to(1.5 * HOUR)
        [mail] = await box.has(1)
    *_, label, command, _, _ = mail.get_body().get_content().strip().splitlines()
    assert label == "# Backfill 1 run"
    await paste(command)
    assert await code_after_its_runs(tick) == "succeeded"


@pytest.fixture
async def stopped_plan(live, tmp_path):
    """A schedule whose plan has mixed, and stopped at a job that finds no flour."""
    mix, bake = (
        shell(f"echo mixed >> {tmp_path}/bowl", "mix"),
        shell(f"cat {tmp_path}/flour", "bake"),
    )
    steps = [mix, wait_for("mix"), bake, wait_for("bake")]
    await live.call("plan.put", name="bread", plan=steps)
    tick = Scheduled(live)
    await tick.put("0 2 1 1 *", "plan.run", args={"name": "bread"})
    await tick.call("fire")
    assert await code_after_its_runs(tick) == "failed"
    return tick


@pytest.mark.system
async def test_a_failed_plan_leads_to_the_output_and_is_resumed(stopped_plan, tmp_path):
    tick, live = stopped_plan, stopped_plan.live
    why = await tick.call("why")
    assert [action["label"] for action in why["actions"]] == [
        "Read the log of job 3",
        "Retry job 3",
        "Resume run 1",
        "Show run 1 of the plan",
        "Start over, repeating 3 finished steps",
    ]
    assert "flour: No such file" in await follow(live, why, "failed", "job.log")
    (tmp_path / "flour").touch()
    await follow(live, why, "failed", "job.retry", "plan.resume", "plan.get")
    assert await code_after_its_runs(tick) == "succeeded"
    assert (await live.state_of(1), (tmp_path / "bowl").read_text()) == ("succeeded", "mixed\n")
    assert tasks_of(await live.call("job.why", id=1)) == ["plan.get"]
    assert (await live.call("inbox.list"))["items"][0]["kind"] == "schedule.recovered"


async def test_resuming_at_a_job_that_is_still_failed_is_refused(stopped_plan):
    live = stopped_plan.live
    with pytest.raises(Conflict, match="waits for job 3, which ended as failed") as refusal:
        await live.call("plan.resume", id=1)
    assert tasks_of(refusal.value.as_json()["data"]) == ["job.log", "job.retry", "plan.resume"]
    assert await live.state_of(1) == "failed"


async def test_starting_over_warns_of_what_it_repeats(stopped_plan):
    job = await stopped_plan.live.call("job.retry", id=1)
    assert job["warnings"] == ["Job 1 starts over, and repeats 3 finished steps."]
    await stopped_plan.settled()


async def test_a_resumed_run_that_fails_again_does_not_start_over(live_on_each, tmp_path):
    live = live_on_each
    plan = [shell(f"echo mixed >> {tmp_path}/bowl; false", "mix"), wait_for("mix")]
    await live.call(
        "job.submit", command="plan.run", args={"plan": plan}, retries=3, retry_delay=900
    )

    async def waits():
        return (await live.call("job.why", id=1))["code"] == "retry_wait"

    await eventually(waits)
    [run] = (await live.call("plan.history"))["items"]
    _, retry, resume = (await live.call("plan.get", id=run["id"]))["actions"]
    await live.call(retry["task"], **retry["args"])
    await live.call(resume["task"], **resume["args"], wait=PATIENCE)
    assert (await live.ended(1))["state"] == "failed"
    assert len((await live.call("plan.history"))["items"]) == 1
