"""What the chat may not do, it is told how to propose."""

import json

import pytest

from tests.support.chats import over_http

SCRIPT = {"script": f"echo ${{a.b}} $${{HOME}} # {'long ' * 4000}"}
PUT = {"name": "Tidy", "rule": "@weekly", "command": "shell", "args": SCRIPT}
PLAN = [{"task": "clockwork.put", "args": PUT, "literal": True}]


async def error_of(chat, tool, args):
    return (await chat.client.call_tool(tool, args)).structured_content["error"]


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("clockwork_put", PUT | {"args": json.dumps(SCRIPT)}),
        ("job_submit", {"command": "clockwork.put", "args": json.dumps(PUT)}),
        ("task_call", {"task": "plan.run", "args": {"plan": PLAN}}),
    ],
)
async def test_a_forbidden_answer_holds_the_proposal_ready_to_send(live, tool, args):
    async with over_http(live) as chat:
        error = await error_of(chat, tool, args)
        assert "Tockwork-Role" not in error["message"]
        assert "for that role" not in error["message"]
        [action] = error["actions"]
        answer = await chat.task_call(task=action["task"], args=action["args"])
        assert "`tockwork approve 1`" in answer["notes"][0]
        await live.call("plan.approve", id=1)
        [found] = (await chat.task_call(task="plan.proposals"))["result"]["items"]
    assert (found["proposer"], found["run_state"]) == ("admin (chat)", "succeeded")
    assert (await live.call("clockwork.get", name="Tidy"))["args"] == SCRIPT


@pytest.mark.parametrize("role", ["operate", "admin"])
async def test_no_chat_can_approve(live, role):
    async with over_http(live, headers={"Tockwork-Role": role}) as chat:
        for plan in PLAN, PLAN[0]:
            await chat.plan_propose(plan=json.dumps(plan), reason="Tidy up.")
        error = await error_of(chat, "task_call", {"task": "plan.approve", "args": {"id": 1}})
    assert (error["kind"], error["actions"]) == ("forbidden", [])
    assert (await live.call("clockwork.list"))["items"] == []
