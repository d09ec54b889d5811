"""tockwork inbox, token and audit."""

import asyncio
from functools import partial


async def test_a_reminder_is_listed_as_text_and_acknowledged(live, cli):
    cli = partial(asyncio.to_thread, cli)
    await live.run("notify", {"message": "Tea \x1b[31mtime"})
    assert "Tea \\x1b[31mtime" in (await cli("inbox", "list")).stdout
    assert (await cli("inbox", "ack", "1")).stdout == "Acknowledged 1; 0 unread.\n"
    assert "--all" in (await cli("inbox", "ack", status=2)).stderr
    assert "No notifiers" in (await cli("inbox", "notifiers")).stdout


async def test_a_token_is_made_used_revoked_and_audited(live, cli):
    cli = partial(asyncio.to_thread, cli)
    token = (await cli("token", "create", "chat", "--role", "read")).stdout.strip()
    assert (await live.post("/task", {"task": "inbox.list"}, token=token))[0] == 200
    assert "chat " in (await cli("token", "list")).stdout
    assert "Revoked" in (await cli("token", "revoke", "chat")).stdout
    lines = (await cli("audit", "--subject", "chat")).stdout.splitlines()
    assert [line.split()[3] for line in lines[1:]] == ["token.revoke", "token.create"]
