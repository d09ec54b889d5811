import pytest

from tests.support.plans import listed, noop, reached, run, shell, states, step, wait_for
from tests.support.waiting import PATIENCE, eventually
from tockwork_server.errors import Conflict, Invalid, NotFound
from tockwork_server.tables import notices
from tockwork_tasks.plan import queries

BACKUP = step("clockwork.put", name="Backup", rule="0 7 * * 1-5", command="noop")


async def notice_kinds(live):
    return [row.kind for row in await live.hub.store.read(lambda db: db.all(notices.select()))]


async def test_steps_use_variables_and_earlier_results(live_on_each):
    steps = [
        step("clockwork.put", **BACKUP["args"], zone="${vars.zone}"),
        step("clockwork.fire", step_id="first", name="Backup"),
        step("job.wait", id="${steps.first.job}"),
    ]
    ran = await run(live_on_each, {"vars": {"zone": "Europe/Berlin"}, "steps": steps})
    assert (ran["state"], states(ran)) == ("succeeded", ["succeeded"] * 3)
    assert ran["steps"][0]["result"]["zone"] == "Europe/Berlin"
    assert ran["steps"][2]["result"]["id"] == ran["steps"][1]["result"]["job"]


async def test_a_reference_keeps_its_type_and_is_expanded_once(live):
    texts = [
        "${vars.n}",
        "n=${vars.n}",
        "${vars.deep.list[1]}",
        "${vars.sly}",
        "$${vars.n} ${HOME}",
    ]
    values = {"n": 3, "deep": {"list": [0, {"a": None}]}, "sly": "${vars.n} $${x}"}
    ran = await run(live, noop(texts=texts), vars=values)
    expected = [3, "n=3", {"a": None}, "${vars.n} $${x}", "${vars.n} ${HOME}"]
    assert ran["steps"][0]["result"]["args"]["texts"] == expected


async def test_a_value_reaches_a_script_as_text_through_env(live):
    steps = [shell('echo "$A $N"', "it", env={"A": "${vars.a}", "N": "${vars.n}"}), wait_for("it")]
    ran = await run(live, steps, vars={"a": "$(exit 3); x", "n": 7})
    assert await live.log_of(ran["steps"][0]["result"]["id"]) == "$(exit 3); x 7\n"


async def test_a_failed_job_stops_the_run_and_resume_goes_on_from_there(live_on_each):
    live = live_on_each
    ran = await run(
        live, [noop(), shell("[ $TOCKWORK_ATTEMPT = 2 ]", "it"), wait_for("it"), noop()]
    )
    assert states(ran) == ["succeeded", "succeeded", "failed", "skipped"]
    assert ran["error"].startswith("Step 3 (job.wait): The job")
    assert await notice_kinds(live) == ["plan.failed"]

    await live.call("job.retry", id=ran["steps"][1]["result"]["id"])
    resumed = await live.call("plan.resume", id=ran["id"], wait=PATIENCE)
    assert (resumed["state"], resumed["error"]) == ("succeeded", None)
    assert len(await listed(live, "job.list")) == 3
    with pytest.raises(Conflict, match="nothing to resume"):
        await live.call("plan.resume", id=ran["id"])


async def test_a_wait_that_runs_out_is_a_failure_which_a_step_may_allow(live, gate):
    steps = [shell(gate.wait, "it"), wait_for("it", timeout=0, go_on=True), noop()]
    ran = await run(live, steps)
    assert (ran["state"], states(ran)) == ("succeeded", ["succeeded", "failed", "succeeded"])
    assert "when the wait ran out" in ran["steps"][1]["error"]


async def test_a_reference_to_a_step_that_failed_says_so(live):
    ran = await run(live, [step("job.get", step_id="it", id=99, go_on=True), wait_for("it")])
    assert "has no value, because that step failed" in ran["error"]


async def test_for_each_stops_at_a_failed_item_and_resumes_at_it(live):
    await live.call("clockwork.put", **BACKUP["args"])
    fire = step("clockwork.fire", for_each=["Backup", "Later", "Backup"], name="${each.item}")
    ran = await run(live, fire)
    assert "Item 2: No schedule is named 'Later'" in ran["error"]
    await live.call("clockwork.put", name="Later", rule="@daily", command="noop")
    resumed = await live.call("plan.resume", id=ran["id"], wait=PATIENCE)
    assert len(resumed["steps"][0]["result"]["results"]) == 3
    assert len(await listed(live, "clockwork.history", name="Backup")) == 2


async def test_an_atomic_plan_is_all_or_nothing(live_on_each):
    live = live_on_each
    steps = [BACKUP, noop("it"), step("job.get", id="${steps.it.id}")]
    steps += [step("clockwork.pause", name="Other"), noop()]
    ran = await run(live, {"atomic": True, "steps": steps})
    assert states(ran) == ["undone", "undone", "undone", "failed", "skipped"]
    assert await listed(live, "job.list") == await listed(live, "clockwork.list") == []

    await live.call("clockwork.put", name="Other", rule="@daily", command="noop")
    resumed = await live.call("plan.resume", id=ran["id"], wait=PATIENCE)
    assert states(resumed) == ["succeeded"] * 5
    assert len(await listed(live, "job.list")) == 2


async def test_an_atomic_plan_can_give_a_result_to_a_task_with_a_slow_part(live):
    steps = [BACKUP | {"id": "it"}, step("clockwork.preview", rule="${steps.it.rule}")]
    ran = await run(live, {"atomic": True, "steps": steps})
    assert ran["steps"][1]["result"]["words"] == ran["steps"][0]["result"]["words"]


async def test_cancel_stops_a_wait_and_leaves_the_job(live, gate):
    started = await live.call("plan.run", plan=[shell(gate.wait, "it"), wait_for("it"), noop()])
    await reached(live, started["id"], 1)
    cancelled = await live.call("plan.cancel", id=started["id"])
    assert states(cancelled) == ["succeeded", "cancelled", "skipped"]
    gate.open()
    assert (await live.ended(cancelled["steps"][0]["result"]["id"]))["state"] == "succeeded"
    assert len(await listed(live, "job.list")) == 1
    assert await notice_kinds(live) == []


async def test_a_repeated_key_starts_one_run(live):
    first, second = [await run(live, noop(), idempotency_key="k") for _ in range(2)]
    assert first == second
    assert len(await listed(live, "plan.history")) == 1


async def test_a_stored_plan_is_put_listed_and_deleted(live_on_each):
    live = live_on_each
    puts = [await live.call("plan.put", name="p", plan=noop(x=x)) for x in (1, 1, True)]
    assert [(each["created"], each["changed"]) for each in puts] == [
        (True, True),
        (False, False),
        (False, True),
    ]
    assert (await live.call("plan.source", name="p"))["plan"] == {"steps": [noop(x=True)]}
    assert [each["total"] for each in await listed(live, "plan.list")] == [1]
    await live.call("plan.delete", name="p")
    with pytest.raises(NotFound):
        await run(live, name="p")
    with pytest.raises(Invalid, match="either plan, or the name"):
        await run(live)


async def test_as_a_job_a_plan_lasts_as_long_as_its_run_and_ends_with_it(live, gate):
    await live.call("plan.put", name="p", plan=[shell(gate.wait, "it"), wait_for("it")])
    job = await live.call("job.submit", command="plan.run", args={"name": "p"})
    [started] = await eventually(lambda: listed(live, "plan.history", name="p"))
    await reached(live, started["id"], 1)
    assert (await live.state_of(job["id"]), started["job"]) == ("running", job["id"])
    await live.call("job.cancel", id=job["id"])
    assert (await live.call("plan.get", id=started["id"]))["state"] == "cancelled"


async def test_a_schedule_whose_plan_fails_gives_one_notice(live):
    await live.call("plan.put", name="p", plan=step("job.get", id=99))
    await live.call(
        "clockwork.put", name="s", rule="@yearly", command="plan.run", args={"name": "p"}
    )
    job = await live.ended((await live.call("clockwork.fire", name="s"))["job"])
    assert (job["state"], job["error"][:16]) == ("failed", "Step 1 (job.get)")
    assert await notice_kinds(live) == ["schedule.failed"]


async def test_a_plan_waits_for_the_plan_that_it_runs_and_resumes_inside_it(live):
    inner = [noop(x="${vars.x}"), step("clockwork.pause", name="Backup")]
    ran = await run(live, step("plan.run", plan=inner, vars={"x": "${vars.y}"}), vars={"y": 5})
    assert "Step 2 (clockwork.pause)" in ran["error"]
    assert await notice_kinds(live) == ["plan.failed"]
    await live.call("clockwork.put", **BACKUP["args"])
    assert (await live.call("plan.resume", id=ran["id"], wait=PATIENCE))["state"] == "succeeded"
    assert [job["args"] for job in await listed(live, "job.list")] == [{"x": 5}]


@pytest.mark.parametrize(
    "again",
    [
        [step("plan.run", name="p")],
        [step("job.submit", step_id="it", command="plan.run", args={"name": "p"}), wait_for("it")],
    ],
)
async def test_a_plan_cannot_run_itself(live, again):
    await live.call("plan.put", name="p", plan=again)
    assert "would run itself" in (await run(live, name="p"))["error"]


async def test_plans_nest_32_deep(live):
    for depth in range(33):
        await live.call("plan.put", name=f"p{depth}", plan=step("plan.run", name=f"p{depth + 1}"))
    assert "32 deep" in (await run(live, name="p0"))["error"]


async def test_retention_removes_ended_runs_alone(live_on_each, gate):
    live = live_on_each
    await run(live, noop())
    going = await live.call("plan.run", plan=[shell(gate.wait, "it"), wait_for("it")])
    while await live.hub.store.write(lambda tx: queries.delete_ended_before(tx, tx.now + 1)):
        pass
    assert [each["id"] for each in await listed(live, "plan.history")] == [going["id"]]


async def test_a_job_leads_to_the_run_whose_step_started_it(live_on_each):
    live = live_on_each
    await live.call("plan.put", name="inner", plan=[step("job.submit", command="noop")])
    outer = await run(live, [step("plan.run", name="inner")])
    by_hand = await live.call("job.submit", command="noop")
    [inner] = (await live.call("plan.history", job=by_hand["id"] - 1))["items"]
    assert (inner["name"], inner["id"]) == ("inner", outer["id"] + 1)
    assert (await live.call("plan.history", job=by_hand["id"]))["items"] == []


async def test_a_job_still_leads_to_its_run_after_retries_by_hand(live):
    ran = await run(live, [shell("false", "it")])
    [job] = await listed(live, "job.list")
    for _ in range(2):
        await live.call("job.wait", id=job["id"])
        await live.call("job.retry", id=job["id"])
        [found] = (await live.call("plan.history", job=job["id"]))["items"]
        assert found["id"] == ran["id"]
