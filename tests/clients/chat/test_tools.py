"""What an assistant sees and may do, over /mcp."""

import json
import re

import pytest
from jsonschema import Draft202012Validator

from tests.support.chats import REVISIONS, over_http
from tests.support.hubs import OPERATOR, READER
from tockwork_mcp import chat_call, shaping
from tockwork_mcp.offered import SHORTER, TOOLS

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
SCRIPT = {"command": "shell", "args": '{"script": "true"}'}


@pytest.mark.parametrize("mode", REVISIONS)
async def test_the_tools_suit_every_vendor(live, mode):
    async with over_http(live, mode=mode) as chat:
        assert chat.client.protocol_version == REVISIONS[mode]
        assert "job_types first" in chat.client.instructions
        listed = (await chat.client.list_tools()).tools
        assert (await chat.job_submit(command="noop"))["result"]["id"] == 1
    assert len(listed) <= 24
    text = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in listed])
    assert len(text) < 16_000
    assert not re.search(r'"(\$ref|const|oneOf|anyOf|allOf)"', text)
    for tool in listed:
        assert re.fullmatch("[a-z_]+", tool.name)
        Draft202012Validator.check_schema(tool.input_schema)
        for rules in tool.input_schema["properties"].values():
            assert rules["description"]
            assert rules["type"] in ("string", "integer", "number", "boolean", "array")
    shown = {tool.name.replace("_", "."): tool.input_schema["properties"] for tool in listed}
    wanted = [*SHORTER, *((task, key) for task, keys in TOOLS.items() for key in keys)]
    assert [(task, key) for task, key in wanted if key not in shown[task]] == []
    hints = {tool.name: tool.annotations for tool in listed}
    for name in set(hints) - {"task_describe", "task_call"}:
        assert hints[name].read_only_hint != live.hub.registry.find(name.replace("_", ".")).writes
    for name in ("clockwork_put", "clockwork_delete", "clockwork_fire", "job_submit", "task_call"):
        assert hints[name].destructive_hint
    assert hints["clockwork_pause"].destructive_hint is False


async def test_any_other_task_is_described_and_called(live):
    async with over_http(live) as chat:
        every = (await chat.task_describe())["result"]
        assert shaping.is_short(every)
        assert len(every["tasks"]) == len(list(live.hub.registry)) - 1
        assert list((await chat.task_describe(task="queue"))["result"]["tasks"]) == [
            "queue.list",
            "queue.put",
        ]
        about = (await chat.task_describe(task="queue_put"))["result"]
        await chat.task_call(task=about["task"], args=json.dumps(about["example"]))
    assert "backups" in [queue["name"] for queue in (await live.call("queue.list"))["items"]]


async def test_an_error_says_how_to_mend_the_call(live):
    async with over_http(live) as chat:
        for tool, args, advice in [
            ("clockwork_preview", {"rule": "0 25 * * *"}, "hour"),
            ("clockwork_preview", {"rule": "@daily", "zome": "UTC"}, "Did you mean 'zone'"),
            ("job_submit", {"command": "count", "args": "{'to': 1}"}, "double quotes"),
            ("clockwork_put", {"name": "B", "notify": True}, "Leave it out to tell all"),
            ("job_log", {"id": "latest"}, "'id'"),
            ("job_get", {}, "Use task_call"),
            ("task_call", {"task": "job.cancle"}, "Did you mean 'job.cancel'"),
            ("task_call", {"task": "job.get", "id": 1}, "go in task_call's `args`"),
            ("task_call", {"task": "job.get", "args": "[1]"}, "as a JSON object"),
            ("task_call", {"task": "job.submit", "offset": 1}, "only reads"),
            ("task_call", {}, "Give 'task'"),
        ]:
            assert advice in await chat.refused(tool, **args)
    assert (await live.call("job.list"))["items"] == []


async def test_the_role_is_operate_unless_header_and_token_both_give_more(live):
    more = {"Tockwork-Role": "admin"}
    async with over_http(live) as chat:
        assert "owner can approve" in await chat.refused("job_submit", **SCRIPT)
        assert "this call has operate" in await chat.refused("task_call", task="token.list")
    async with over_http(live, token=await live.token_of(OPERATOR), headers=more) as chat:
        assert "admin role" in await chat.refused("job_submit", **SCRIPT)
    async with over_http(live, token=await live.token_of(READER)) as chat:
        assert "`Tockwork-Role: operate`" in await chat.refused("job_submit", command="noop")
    async with over_http(live, headers=more) as chat:
        assert (await chat.job_submit(**SCRIPT))["result"]["id"] == 1


async def test_the_gate_stands_before_it(live):
    for headers, status in [
        ({"Accept": "application/json"}, 200),
        ({"Authorization": ""}, 401),
        ({"Origin": "https://example.org"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ]:
        assert (await live.post("/mcp", PING, headers=headers))[0] == status
    assert (await live.post("/mcp", b"{"))[0] == 400
    async with live.http.get("/mcp", headers={"Authorization": f"Bearer {live.token}"}) as stream:
        assert stream.status == 405


async def test_a_wait_always_returns(live, monkeypatch):
    monkeypatch.setattr(chat_call, "LONGEST_WAIT", 0.05)
    id = (await live.call("job.submit", command="nobody-offers"))["id"]
    plan = {"plan": [{"task": "job.wait", "args": {"id": id}}], "wait": 3600}
    async with over_http(live) as chat:
        for answer in [
            await chat.job_wait(id=id),
            await chat.job_wait(id=id, timeout="86400"),
            await chat.task_call(task="plan.run", args=json.dumps(plan)),
        ]:
            assert "It has not ended" in answer["notes"][0]


async def test_a_long_log_shows_its_end_and_can_be_read_whole(live):
    id = (await live.run("count", {"to": 3000}))["id"]
    async with over_http(live) as chat:
        answer = await chat.job_log(id=id)
        assert answer["result"]["text"].split() == [str(n) for n in range(2951, 3001)]
        assert "give an `offset`" in answer["notes"][0]
        text = ""
        while len(text) < answer["result"]["size"]:
            part = (await chat.job_log(id=id, offset=len(text), max_bytes=2**20))["result"]
            assert shaping.is_short(part)
            text += part["text"]
    assert text == await live.log_of(id)


async def test_a_long_list_comes_in_short_pages_that_skip_nothing(live):
    jobs = [{"command": "nobody-offers", "args": {"text": "x" * 10 * n}} for n in range(60)]
    ids = (await live.call("job.submit_many", jobs=jobs))["ids"]
    seen, page = [], {"next": None}
    async with over_http(live) as chat:
        while page["next"] or not seen:
            args = {"limit": 1000, "cursor": page["next"]}
            page = (await chat.task_call(task="job.list", args=args))["result"]
            assert shaping.is_short(page)
            seen += [job["id"] for job in page["items"]]
    assert seen == ids[::-1]


async def test_a_long_value_is_cut_and_can_be_read_whole(live):
    args = {"text": 'é"' * 5000, "list": list(range(1000))}
    job = await live.run("noop", args)
    async with over_http(live) as chat:
        answer = await chat.job_wait(id=job["id"])
        assert shaping.is_short(answer["result"])
        assert answer["result"]["state"] == "succeeded"
        assert answer["result"]["args"]["list"][-1] == "[cut: 900 more items]"
        assert "`offset` 0" in answer["notes"][0]
        text, offset = "", 0
        while offset is not None:
            piece = await chat.task_call(task="job.wait", args={"id": job["id"]}, offset=offset)
            text, offset = text + piece["result"]["text"], piece["result"]["next"]
    assert json.loads(text) == job
