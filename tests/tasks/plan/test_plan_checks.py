import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.hubs import OPERATOR, READER
from tests.support.plans import faults_of, listed, noop, run, shell, step, wait_for
from tests.support.waiting import PATIENCE
from tockwork_server.errors import Forbidden, Invalid
from tockwork_tasks.plan import references

X = "${vars.x}"


def schedule(name, **args):
    return step("clockwork.put", **{"name": name, "rule": "@daily", "command": "noop"} | args)


async def test_every_fault_is_listed_at_once_and_nothing_runs(live):
    cases = [
        (noop("first"), None),
        (step("clockwork.putt"), "Did you mean 'clockwork.put'"),
        (step("queue.put", name="q", limit="many"), "must be a whole number"),
        (schedule("a", rule="61 * * * *"), "minute"),
        (schedule("b", rule="at(2001-01-01 00:00)"), "past"),
        (step("clockwork.put", name="c", rule="@daily"), "needs a command"),
        (wait_for("frist"), "Did you mean 'first'"),
        (step("job.wait", id="${steps.first.idd}"), "Did you mean 'id'"),
        (noop(x="${vars.nope}"), "has no value"),
        (noop(x="${var.x}"), "Did you mean 'vars'"),
        (noop(x="${vars.x | upper}"), "is not a reference"),
        (noop(x="${each.item}"), "with for_each"),
        (noop(x="${item}") | {"for_each": [1]}, "Write ${each.item}"),
        (noop("first"), "has the id 'first' already"),
        ({"task": "job.list", "arg": {}}, "Did you mean 'args'"),
        (step("token.create", name="t", role="read"), "gives a secret"),
        ("job.list", "A step is an object"),
        (step("queue.put", for_each=[1, -1], name="q", limit="${each.item}"), "Item 2"),
        (wait_for("first", timeout="soon"), "must be a number"),
        (schedule("${steps.first.command}", rule="never ever"), "never"),
    ]
    plan = [each for each, _ in cases]
    found = {fault["step"]: fault["message"] for fault in await faults_of(live, plan)}
    assert list(found) == list(range(2, len(cases) + 1))
    for number, (_, words) in enumerate(cases[1:], 2):
        assert words in found[number]
    with pytest.raises(Invalid):
        await run(live, plan)
    assert await listed(live, "job.list") == await listed(live, "plan.history") == []


async def test_a_run_is_refused_for_a_fault_that_only_the_store_shows(live):
    with pytest.raises(Invalid, match=r"Step 2 .* needs a rule"):
        await run(live, [noop(), step("clockwork.put", name="new", command="noop")])
    assert await listed(live, "job.list") == []


async def test_a_check_says_what_would_change_and_changes_nothing(live_on_each):
    live = live_on_each
    await run(live, [schedule("same"), schedule("edited")])
    before = await listed(live, "clockwork.list")
    plan = [schedule("same"), schedule("edited", rule="@hourly"), schedule("new")]
    plan += [
        step("clockwork.fire", step_id="it", name="new"),
        step("job.wait", id="${steps.it.job}"),
    ]
    plan += [schedule("${each.item}") | {"for_each": ["same", "x", "y"]}]
    check = await live.call("plan.check", plan=plan)
    assert (check["state"], check["faults"]) == ("succeeded", [])
    assert [each["effect"] for each in check["steps"]] == [
        *("left alone", "changed", "created", "run", "waited for"),
        "1 left alone, 2 created",
    ]
    after = await listed(live, "clockwork.list")
    assert [each | {"now": 0} for each in after] == [each | {"now": 0} for each in before]
    assert await listed(live, "job.list") == []


async def test_what_is_missing_fails_a_check_unless_a_wait_may_bring_it(live):
    pause = step("clockwork.pause", name="absent")
    assert [fault["kind"] for fault in await faults_of(live, [pause])] == ["not_found"]
    check = await live.call("plan.check", plan=[noop("it"), wait_for("it"), pause])
    assert check["faults"] == []
    assert "would fail as things stand" in check["warnings"][0]


async def test_a_misspelt_variable_is_refused(live):
    [fault] = await faults_of(live, {"vars": {"zone": "UTC"}, "steps": []}, vars={"zoen": "x"})
    assert "Did you mean 'zone'" in fault["message"]


async def test_an_atomic_plan_refuses_to_wait_or_to_go_on(live):
    steps = [noop("it"), wait_for("it"), step("job.list", go_on=True), step("plan.run", name="p")]
    faults = await faults_of(live, {"atomic": True, "steps": steps})
    assert [fault["step"] for fault in faults] == [2, 3, 4]


async def test_a_reference_never_stands_where_it_could_choose_code(live):
    script = {"command": "shell", "args": {"script": f"echo {X}"}}
    plan = [
        step("job.submit", **script),
        step("job.submit", command=X),
        step("job.submit", command="shell", args=X),
        shell("true", env=X),
        step("job.submit_many", jobs=X),
        step("job.submit_many", jobs=[X]),
        step("job.submit_many", jobs=[script]),
        step("job.submit", command="job.submit", args=script),
        step("job.submit", command="plan.run", args={"plan": X}),
        schedule("s", **script),
        step("clockwork.put", name="s", args={"script": X}),
        step("plan.run", plan=X),
        step("plan.put", name="p", plan=[step("job.submit", **script)]),
    ]
    faults = await faults_of(live, plan, vars={"x": "noop"})
    assert [fault["step"] for fault in faults] == list(range(1, len(plan) + 1))
    assert all(X in fault["message"] for fault in faults)
    assert "Pass the value in env" in faults[0]["message"]
    assert faults[0]["field"] == "args.args.script"


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(["$", "{", "}", "${", "vars.", "a.b", "x", " "])).map("".join))
def test_any_escaped_text_comes_back_as_it_was(text):
    assert references.names_in(references.escape(text)) == []
    assert references.expand(references.escape(text), {}.__getitem__) == text


async def test_an_operator_reaches_no_shell_through_a_plan(live):
    hidden = [noop("it"), step("job.submit", **shell("true")["args"], priority="${steps.it.id}")]
    nested = step("plan.run", plan=hidden)
    for task, args in [
        ("plan.run", {"plan": hidden}),
        ("plan.run", {"plan": nested}),
        ("plan.put", {"name": "p", "plan": hidden}),
        ("job.submit", {"command": "plan.run", "args": {"plan": hidden}}),
    ]:
        with pytest.raises(Forbidden, match="admin"):
            await live.call(task, by=OPERATOR, **args)
    assert await listed(live, "job.list") == []


async def test_a_stored_plan_lends_its_authors_rights_only_as_it_stands(live):
    plan = {"vars": {"x": "a"}, "steps": [shell("true", env={"X": X})]}
    await live.call("plan.put", name="p", plan=plan)
    ran = await run(live, name="p", by=OPERATOR)
    assert (ran["state"], ran["role"], ran["started_by"]) == ("succeeded", "admin", "olga")
    with pytest.raises(Forbidden):
        await run(live, name="p", vars={"x": "b"}, by=OPERATOR)
    with pytest.raises(Forbidden):
        await run(live, name="p", by=READER)
    job = await live.call(
        "job.submit", command="plan.run", args={"name": "p", "vars": {"x": "b"}}, by=OPERATOR
    )
    assert "needs the admin role" in (await live.ended(job["id"]))["error"]


async def test_a_plan_that_an_operator_edited_has_an_operators_rights_whoever_runs_it(live):
    await live.call("plan.put", name="p", plan=[noop(), noop()])
    await live.call("plan.put", name="p", plan=noop(), by=OPERATOR)
    ran = await run(live, name="p")
    assert (ran["role"], ran["steps"][0]["result"]["author"]) == ("operate", "olga")


async def test_an_operator_resumes_only_the_steps_that_an_operator_may_run(live):
    pause = step("clockwork.pause", name="s")
    before, after = await run(live, [pause, shell("true")]), await run(live, [shell("true"), pause])
    await run(live, schedule("s"))
    with pytest.raises(Forbidden):
        await live.call("plan.resume", id=before["id"], by=OPERATOR)
    resumed = await live.call("plan.resume", id=after["id"], wait=PATIENCE, by=OPERATOR)
    assert (resumed["state"], resumed["role"]) == ("succeeded", "operate")


async def test_the_result_of_a_task_for_admins_is_shown_only_to_admins(live):
    ran = await run(live, step("node.settings"))
    assert "slots" in ran["steps"][0]["result"]
    assert (await live.call("plan.get", id=ran["id"], by=READER))["steps"][0]["result"] is None


async def test_a_long_plan_is_rehearsed_in_parts_that_do_not_build_on_each_other(live, monkeypatch):
    monkeypatch.setattr("tockwork_tasks.plan.dry_run.CALLS_AT_ONCE", 3)
    await live.call("queue.put", name="e", limit=1)
    plan = [
        step("clockwork.put", name="s", rule="@daily", command="noop"),
        noop("job"),
        step("queue.put", for_each=list("abcde"), name="${each.item}", limit=1),
        step("clockwork.put", name="s", retries=2),
        step("job.cancel", id="${steps.job.id}"),
        step("clockwork.put", name="t", rule="@daily", command="noop"),
    ]
    check = await live.call("plan.check", plan=plan)
    assert (check["faults"], check["warnings"]) == ([], [])
    assert [each["effect"] for each in check["steps"]] == [
        *("created", "run", "4 created, 1 left alone"),
        *("decided in the run", "decided in the run", "created"),
    ]
    [fault] = await faults_of(live, [*plan, step("clockwork.put", name="new", retries=1)])
    assert (fault["step"], fault["field"]) == (7, "args.rule")


async def test_a_step_that_would_fail_brings_the_actions_of_its_refusal(live):
    checked = await live.call("plan.check", plan=step("clockwork.fire", name="gone", go_on=True))
    [warning] = checked["warning_details"]
    assert warning["code"] == "would_fail"
    assert [action["task"] for action in warning["actions"]] == ["clockwork.list"]
