"""token.* and audit.list."""

import json

import pytest

from tests.support.hubs import OPERATOR
from tockwork_server.errors import Conflict, Forbidden, Invalid, NotFound


async def status_with(live, token, task="job.list", **args):
    return (await live.post("/task", {"task": task, "args": args}, token=token))[0]


async def test_a_token_works_in_its_role_until_it_is_revoked(live_on_each):
    live = live_on_each
    token = (await live.call("token.create", name="chat", role="operate"))["token"]
    assert await status_with(live, token, "job.submit", command="noop") == 200
    assert await status_with(live, token, "token.create", name="more", role="read") == 403
    with pytest.raises(Conflict, match="already"):
        await live.call("token.create", name="chat", role="admin")
    assert await status_with(live, token) == 200
    listed = await live.call("token.list")
    assert [(each["name"], each["role"]) for each in listed["items"][1:]] == [("chat", "operate")]
    assert token not in json.dumps([listed, await live.call("audit.list")])

    assert (await live.call("token.revoke", name="chat"))["changed"]
    assert not (await live.call("token.revoke", name="chat"))["changed"]
    assert len((await live.call("token.list"))["items"]) == 1
    again = (await live.call("token.create", name="chat", role="read"))["token"]
    assert [await status_with(live, each) for each in (token, again)] == [401, 200]
    with pytest.raises(NotFound, match="Did you mean 'chat'"):
        await live.call("token.revoke", name="chta")


async def test_the_owner_cannot_be_locked_out_but_can_replace_the_token(live_on_each):
    live = live_on_each
    [owner] = (await live.call("token.list"))["items"]
    with pytest.raises(Conflict, match="locked out"):
        await live.call("token.revoke", name=owner["name"])
    for name in ("admin", "admin@later", "flow//1/a"):
        with pytest.raises(Conflict, match="kept for"):
            await live.call("token.create", name=name, role="read")
    old = live.token
    (live.home / "token").unlink()
    await live.restart()
    assert [await status_with(live, each) for each in (old, live.token)] == [401, 200]


async def test_work_outlives_the_token_that_stored_it(live):
    token = (await live.call("token.create", name="chat", role="operate"))["token"]
    assert await status_with(live, token, "job.submit", command="later") == 200
    await live.call("token.revoke", name="chat")
    [change] = (await live.call("audit.list", caller="chat"))["items"]
    live.configure('[job_types.later]\nargv = ["true"]')
    assert (await live.ended(int(change["subject"])))["state"] == "succeeded"


async def test_making_a_token_cannot_be_a_job(live):
    with pytest.raises(Invalid, match="cannot be a job"):
        await live.call("job.submit", command="token.create", args={"name": "x", "role": "read"})


async def test_the_audit_list_has_each_change_and_is_for_admins(live_on_each):
    live = live_on_each
    for limit in (1, 1, 2):
        await live.call("queue.put", name="slow", limit=limit)
    await live.call("job.submit", by=OPERATOR, command="noop")
    await live.call("job.list")
    items = (await live.call("audit.list"))["items"]
    assert [(each["caller"], each["task"]) for each in items] == [
        ("olga", "job.submit"),
        ("admin", "queue.put"),
        ("admin", "queue.put"),
    ]
    page = await live.call("audit.list", subject="slow", task="queue.put", limit=1)
    assert json.loads(page["items"][0]["args"]) == {"name": "slow", "limit": 2}
    assert (await live.call("audit.list", cursor=page["next"]))["items"] == items[2:]
    with pytest.raises(Forbidden):
        await live.call("audit.list", by=OPERATOR)
