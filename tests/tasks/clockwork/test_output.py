"""What a run printed, in its notices."""

import pytest

from tests.support.advice import follow
from tests.support.plans import step
from tests.support.receivers import mailbox, notifiers
from tests.support.schedules import Scheduled, stopped_clock
from tests.support.waiting import eventually


async def run(tick, script, **args):
    await tick.put("0 0 1 1 *", "shell", args={"script": script, **args})
    await tick.call("fire")
    await tick.settled()


async def test_a_failure_gives_its_last_lines_with_the_node_and_the_duration(
    tick_on_each, tmp_path
):
    tick, secrets = tick_on_each, tmp_path / "secrets.env"
    secrets.write_text("KEY=hunter2hunter2\n")
    script = r"seq 50; printf '\033[31mbad key %s\033[0m\0\n' $KEY >&2; exit 1"
    await run(tick, script, env_file=str(secrets))
    [notice] = await tick.notices()
    about, printed = notice["message"].split("\n\nThe end of its output:\n")
    assert about.endswith(f"status 1.\nIt ran for 0 s on the node {tick.live.hub.node.name!r}.")
    assert printed.splitlines()[:9] == [str(n) for n in range(42, 51)]
    assert printed.splitlines()[9].startswith("bad key ")
    assert ("hunter2" in printed, "\x1b" in printed, "[31m" in printed) == (False, False, False)


@pytest.mark.parametrize("rest", ["dump (", "sh -c 'kill -9 $$'; exit 1"])
async def test_code_that_bash_quotes_stays_out_of_a_notice(tick, rest):
    await run(tick, f"echo before\nPASSWORD=hunter2 {rest}")
    [notice] = await tick.notices()
    assert "hunter2" in (await tick.live.call("job.log", id=1))["text"]
    assert ("before" in notice["message"], "hunter2" in notice["message"]) == (True, False)


@pytest.mark.parametrize(
    ("notify_on", "jobs"),
    [("failure", []), ("output", [2, 3, 4]), ("change", [2, 4, 5]), ("always", [1, 2, 3, 4, 5])],
)
async def test_which_runs_send_their_output(tick, notify_on, jobs):
    await tick.put("0 0 1 1 *", notify_on=notify_on)
    told = []
    for script in ("true", "echo a", "echo a", "echo b", "true"):
        await run(tick, script)
        told += [(each["kind"], each["job"]) for each in await tick.notices()]
        await tick.live.call("inbox.ack", all=True)
    assert told == [("schedule.output", job) for job in jobs]


@pytest.mark.system
async def test_output_is_mailed_as_text_and_a_flood_folds(start_hub):
    async with mailbox() as box:
        tick = Scheduled(await start_hub(clock=stopped_clock(), settings=notifiers(ops=box.url)))
        await tick.put("0 0 1 1 *", notify_on="output")
        await run(tick, "echo '<b>1 & 2</b>'")
        [mail] = await box.has(1)
        assert "<b>1 & 2</b>" in mail.get_body(("plain",)).get_content()
        for _ in range(3):
            await run(tick, "seq 100000")
        [notice] = await tick.notices()
        assert (notice["count"], notice["deliveries"][0]["state"]) == (4, "pending")
    assert notice["message"].splitlines()[-200:] == [str(n) for n in range(99801, 100001)]
    assert "100000" in await follow(tick.live, notice, "schedule.output", "job.log")


def waited_for(script):
    return step("job.submit", command="shell", args={"script": script}) | {"wait": True}


@pytest.mark.parametrize("is_nested", [False, True])
async def test_a_failed_plan_gives_the_output_of_the_job_that_stopped_it(tick, is_nested):
    plan = [waited_for("echo fine"), waited_for("echo disk full; exit 1")]
    plan = [step("plan.run", plan=plan)] if is_nested else plan
    await tick.put("0 0 1 1 *", "plan.run", args={"plan": plan})
    await tick.call("fire")
    await tick.settled()
    [notice] = await tick.notices()
    assert notice["message"].endswith("The output of job 3:\ndisk full")
    assert notice["actions"][0]["args"] == {"id": 3}


async def test_a_plan_that_hangs_gives_the_output_of_the_job_that_it_waits_for(tick):
    plan = [waited_for("echo locked out; sleep 9999")]
    await tick.put("0 0 1 1 *", "plan.run", args={"plan": plan}, warn_after=5)
    await tick.call("fire")

    async def has_printed():
        jobs = (await tick.live.call("job.list"))["items"]
        return len(jobs) == 2 and (await tick.live.call("job.log", id=2))["text"]

    await eventually(has_printed)
    await tick.live_until(6)
    [notice] = await tick.notices()
    assert notice["message"].endswith("The output of job 2:\nlocked out")
    assert "It waits for job 2: It is running" in notice["message"]
    await tick.live.call("job.cancel", id=2)
