"""An atomic plan writes neighbouring calls together, with the outcome of making them in turn."""

import pytest
import sqlalchemy as sa

from tests.support.hubs import OPERATOR
from tests.support.plans import listed, run, step


def put(name, **args):
    return step("clockwork.put", name=name, **{"rule": "@yearly", "command": "noop"} | args)


def atomic(*steps):
    return {"atomic": True, "steps": list(steps)}


async def test_each_call_sees_those_before_it(live_on_each):
    live = live_on_each
    await live.call("clockwork.put", **put("old")["args"])
    await live.ended((await live.call("clockwork.fire", name="old"))["job"])
    steps = [put("a"), put("a", retries=1), put("a"), step("clockwork.delete", name="a")]
    done = await run(live, atomic(*steps, put("a"), put("old", retries=2), put("b")))
    results = [each["result"] for each in done["steps"]]
    news = [(each.get("created"), each.get("changed"), each["retries"]) for each in results]
    assert news[:3] == [(True, True, 0), (False, True, 1), (False, False, 1)]
    assert news[4:] == [(True, True, 0), (False, True, 2), (True, True, 0)]
    assert results[5]["last"]["outcome"] == "succeeded"
    assert len(await listed(live, "audit.list", task="clockwork.put")) == 6


async def test_a_result_that_a_step_reads_is_hidden_as_any_other(live):
    await live.call(
        "clockwork.put", **put("a", command="shell", args={"script": "hunter2"})["args"]
    )
    read = step("clockwork.get", step_id="it", name="a")
    copy = step("job.submit", command="notify", args={"message": "Got ${steps.it.args}"})
    await run(live, atomic(read, copy), by=OPERATOR)
    assert [job["args"]["message"] for job in await listed(live, "job.list")] == ["Got {}"]


async def test_a_check_names_the_one_put_of_many_that_would_be_refused(live):
    steps = [put("a"), put("a"), step("clockwork.put", name="b", retries=1), put("c"), put("b")]
    check = await live.call("plan.check", plan=steps)
    assert [(fault["step"], fault["field"]) for fault in check["faults"]] == [(3, "args.rule")]
    effects = [each["effect"] for each in check["steps"]]
    assert effects == ["created", "left alone", None, "created", "decided in the run"]


@pytest.mark.parametrize(("task", "stored"), [("plan.apply", 200), ("plan.check", 0)])
async def test_many_puts_need_far_fewer_statements(live, task, stored):
    statements = []

    def note(connection, cursor, sql, *_):
        if "schedule" in sql:
            statements.append(sql)

    plan = atomic(*(put(str(n)) for n in range(200))) | {"name": "site"}
    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    try:
        await live.call(task, plan=plan)
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", note)
    assert len(await listed(live, "clockwork.list")) == stored
    assert 0 < len(statements) < 40
