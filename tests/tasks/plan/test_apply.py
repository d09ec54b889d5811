"""An apply makes the Hub match a file, and touches nothing else."""

import json

import pytest

from tests.support.cases import on_one_hub
from tests.support.hubs import OPERATOR
from tests.support.plans import listed, run, step
from tests.support.schedules import Scheduled, stopped_clock
from tests.support.waiting import PATIENCE
from tockwork_server.errors import Conflict, Forbidden, Invalid, Refusal

GRAPH = {"graph": "a", "tasks": {"a": {"command": "noop"}}}
FLOW = (
    "#!jinja2\n[scheduling]\n[[graph]]\nR1 = a\n[runtime]\n[[a]]\nscript = {{ X | default(0) }}\n"
)


def schedule(name, rule="every 7 minutes", command="noop", **args):
    return step("clockwork.put", name=name, rule=rule, command=command, **args)


EVERY_KIND = [
    step("queue.put", name="narrow", limit=1),
    step("plan.put", name="hello", plan=[step("job.list")]),
    step("workflow.put", name="flow", definition=GRAPH),
    schedule("A", jitter=60, anchor="now"),
]


def file(*steps, name="site"):
    return {"name": name, "steps": list(steps)}


async def apply(live, *steps, name="site", **options):
    """Its check foretells it exactly."""
    plan = file(*steps, name=name)
    checked = await live.call("plan.diff", plan=plan, **options)
    applied = await live.call("plan.apply", plan=plan, **options)
    assert applied == checked
    return applied


def effects(result):
    return {each["name"]: each["effect"] for each in result["changes"]}


def fields(result):
    [change] = result["changes"]
    return {each["field"]: (each["old"], each["new"]) for each in change["fields"]}


async def names(live, kind="clockwork"):
    return [each["name"] for each in await listed(live, f"{kind}.list")]


async def test_a_second_apply_changes_nothing_and_what_is_left_out_is_removed(live_on_each):
    live = live_on_each
    await live.call("clockwork.put", name="by hand", rule="@daily", command="noop")
    await apply(live, schedule("theirs"), name="other")
    created = await apply(live, *EVERY_KIND)
    assert effects(created) == dict.fromkeys(["narrow", "hello", "flow", "A"], "created")

    first, audit = await live.call("clockwork.get", name="A"), await listed(live, "audit.list")
    live.clock.step(5)
    again = await apply(live, *EVERY_KIND)
    assert (again["changed"], again["changes"], again["unchanged"]) == (False, [], 4)
    assert await live.call("clockwork.get", name="A") | {"now": first["now"]} == first
    assert await listed(live, "audit.list") == audit

    removed = await apply(live, schedule("B"), allow_shrink=True)
    assert effects(removed) == {"B": "created"} | dict.fromkeys(effects(created), "removed")
    assert await names(live) == ["B", "by hand", "theirs"]
    assert [await names(live, kind) for kind in ("queue", "plan", "workflow")] == [
        ["default"],
        [],
        [],
    ]


async def test_an_option_that_is_left_out_has_its_default(live):
    options = {"timeout": 9, "paused": True, "while_busy": "skip", "jitter": 5, "retries": 2}
    await apply(live, schedule("A", zone="Asia/Kathmandu", args={"a": {"b": 1}}, **options))
    assert (found := fields(await apply(live, schedule("A")))).pop("zone")[0] == "Asia/Kathmandu"
    assert found == {
        "timeout": (9, None),
        "paused": (True, False),
        "while_busy": ("skip", "wait"),
        "jitter": (5, 0),
        "retries": (2, 0),
        "args.a.b": (1, None),
    }
    await apply(live, step("workflow.put", name="flow", source=FLOW, vars={"X": 1}), name="flows")
    changed = await apply(live, step("workflow.put", name="flow", source=FLOW), name="flows")
    assert fields(changed) == {"vars.X": (1, None)}


async def test_a_rule_that_names_a_zone_keeps_it(live):
    await apply(live, schedule("A", "CRON_TZ=Asia/Tokyo 0 7 * * *"))
    assert (await live.call("clockwork.get", name="A"))["zone"] == "Asia/Tokyo"


async def test_an_edit_from_a_chat_shows_as_drift_but_its_pause_survives(live):
    await apply(live, schedule("A"))
    await live.call("clockwork.put", name="A", retries=4, by=OPERATOR)
    await live.call("clockwork.pause", name="A", by=OPERATOR)
    mended = await apply(live, schedule("A"))
    assert (fields(mended), mended["changes"][0]["drift"]) == ({"retries": (4, 0)}, True)
    assert (await live.call("clockwork.get", name="A"))["paused"]
    assert fields(await apply(live, schedule("A", paused=False))) == {"paused": (True, False)}


async def test_a_pause_until_a_time_holds_until_then(live):
    steps = schedule("A", zone="UTC"), step("clockwork.pause", name="A", until="2200-01-01 09:00")
    assert fields(await apply(live, *steps))["paused_until"] == (None, "2200-01-01T09:00:00+00:00")
    assert not (await apply(live, *steps))["changed"]
    assert fields(await apply(live, steps[0])) == {
        "paused_until": ("2200-01-01T09:00:00+00:00", None)
    }
    past = step("clockwork.pause", name="A", until="2020-01-01 09:00")
    assert not (await apply(live, steps[0], past))["changed"]


async def test_a_clash_names_the_owner_and_can_be_taken_over(live):
    await live.call("queue.put", name="narrow", limit=1)
    await apply(live, schedule("A"), schedule("B"), name="other")
    steps = EVERY_KIND[0], schedule("A")
    with pytest.raises(Conflict, match=r"(?s)made by hand.*the file 'other'.*--take-over"):
        await live.call("plan.apply", plan=file(*steps))
    taken = await apply(live, *steps, take_over=True)
    assert effects(taken) == {"narrow": "taken over", "A": "taken over"}
    assert not (await apply(live, schedule("B"), name="other"))["changed"]
    assert await names(live) == ["A", "B"]


async def test_what_is_deleted_and_made_again_by_hand_is_no_longer_the_files(live):
    await apply(live, *EVERY_KIND)
    for each in EVERY_KIND[1:]:
        await live.call(each["task"].replace("put", "delete"), name=each["args"]["name"])
        await live.call(each["task"], **each["args"])
    assert not (await apply(live, EVERY_KIND[0]))["changed"]


async def test_it_is_all_or_nothing(live_on_each):
    live = live_on_each
    await apply(live, schedule("A"), schedule("B"))
    late = file(schedule("A", retries=1), schedule("C"), schedule("D", "at 2020-01-01 09:00"))
    with pytest.raises(Invalid, match=r"Step 3 .* in the past"):
        await live.call("plan.apply", plan=late)
    assert not (await apply(live, schedule("A"), schedule("B")))["changed"]


async def test_an_empty_or_cut_off_file_does_not_wipe_the_hub(live):
    steps = [schedule(name) for name in "ABCDE"]
    await apply(live, *steps)
    half = step("clockwork.put", name="E", rule="@daily")
    for plan in {}, {"name": "site"}, file(), file(*steps[:2]), file(*steps[:4], half):
        with pytest.raises(Refusal):
            await live.call("plan.apply", plan=plan)
    assert await names(live) == list("ABCDE")


async def test_a_workflow_that_has_run_keeps_its_results(live):
    await apply(live, *EVERY_KIND[2:])
    await live.call("workflow.play", name="flow")
    await live.call("workflow.wait", name="flow", timeout=PATIENCE)
    kept = await apply(live, EVERY_KIND[3])
    assert (kept["changes"], "kept with its results" in kept["warnings"][0]) == ([], True)
    assert (await live.call("workflow.get", name="flow"))["state"] == "completed"
    assert not (await apply(live, *EVERY_KIND[2:]))["changed"]


async def test_an_operator_learns_no_secret_from_a_check(live):
    secret = {"script": "true", "env": {"KEY": "hunter2"}}
    plan = step("plan.put", name="p", plan=[step("job.submit", command="shell", args=secret)])
    await apply(live, schedule("A", command="shell", args=secret), plan)
    for steps in [schedule("A")], [EVERY_KIND[1] | {"args": {"name": "p", "plan": []}}]:
        try:
            answer = json.dumps(await live.call("plan.diff", plan=file(*steps), by=OPERATOR))
        except Forbidden as refusal:
            answer = json.dumps(refusal.as_json())
        assert "hunter2" not in answer


async def test_an_assistant_can_propose_one_and_the_owner_sees_what_goes(live):
    await apply(live, schedule("A"), schedule("B"))
    wanted = file(schedule("${vars.name}", command="shell", args={"script": "true"}))
    proposal = step("plan.apply", plan=wanted, vars={"name": "A"})
    id = (await live.call("plan.propose", plan=proposal, reason="Tidy.", by=OPERATOR))["id"]
    titles = [each["title"] for each in (await live.call("plan.review", id=id))["replaces"]]
    assert titles == ["The schedule 'A'", "The schedule 'B', which the file no longer names"]
    assert (await live.call("plan.approve", id=id))["run_state"] == "succeeded"
    assert await names(live) == ["A"]


async def test_a_run_ignores_the_name(live):
    assert (await run(live, file(schedule("A"))))["state"] == "succeeded"
    assert not (await apply(live, schedule("B")))["unchanged"]
    assert await names(live) == ["A", "B"]


@on_one_hub(
    ("plan", "cause"),
    [
        ([schedule("A")], "needs a name"),
        (file(step("clockwork.delete", name="A")), "take its step out"),
        (file(schedule("A"), schedule("A")), "Step 1 stores the schedule 'A' already"),
        (file(step("clockwork.pause", name="A")), "No earlier step"),
        (file(schedule("A"), step("clockwork.pause", name="A", until="in 2 hours")), "in 2 hours"),
        (file(schedule("A") | {"id": "a"}, schedule("${steps.a.rule}")), "result of another"),
        (file(schedule("A") | {"continue_on_error": True}), "all or nothing"),
    ],
)
async def test_a_plan_that_is_more_than_puts_is_refused(live, plan, cause):
    with pytest.raises(Invalid, match=cause):
        await live.call("plan.apply", plan=plan)


async def test_a_thing_names_its_file_unless_it_was_made_anew_by_hand(live):
    async def owner(kind, name):
        return (await live.call("plan.owner", kind=kind, name=name))["owner"]

    await apply(live, *EVERY_KIND)
    assert [await owner("schedule", "A"), await owner("queue", "narrow")] == ["site", "site"]
    assert await owner("queue", "A") is None
    await live.call("clockwork.delete", name="A")
    await live.call("clockwork.put", name="A", rule="0 2 * * *", command="noop")
    assert await owner("schedule", "A") is None


@pytest.mark.parametrize("rule", ["in 20 minutes", "at(2027-03-01 12:20)"])
async def test_an_edit_neither_repeats_a_one_time_schedule_nor_is_refused(start_hub, rule):
    once = Scheduled(await start_hub(clock=stopped_clock()), "A")
    await apply(once.live, schedule("A", rule, zone="UTC"))
    await once.jump_to(1800)
    edited = await apply(once.live, schedule("A", rule, zone="UTC", retries=2))
    assert fields(edited) == {"retries": (0, 2)}
    assert (await once.call("get"))["finished"]


async def test_the_anchor_now_holds_when_the_file_brings_a_new_rule(start_hub):
    hourly = Scheduled(await start_hub(clock=stopped_clock()), "A")
    await apply(hourly.live, schedule("A", "every hour", zone="UTC"))
    await hourly.jump_to(9000)
    with pytest.raises(Invalid, match="Give the anchor 'now'"):
        await apply(hourly.live, schedule("A", "every hour, 5 times", zone="UTC"))
    counted = schedule("A", "every hour, 5 times", zone="UTC", anchor="now")
    assert fields(await apply(hourly.live, counted))["anchor"][1] == "2027-03-01T14:30:00+00:00"
    await hourly.jump_to(9100)
    counted["args"]["retries"] = 1
    assert fields(await apply(hourly.live, counted)) == {"retries": (0, 1)}
