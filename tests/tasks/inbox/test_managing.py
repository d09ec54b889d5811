"""Notifiers that an admin adds by a call. The URL stays in tockwork.toml alone."""

import asyncio
import logging
from dataclasses import replace

import pytest

from tests.support.cases import on_one_hub
from tests.support.hubs import OPERATOR
from tests.support.plans import step
from tests.support.receivers import PASSWORD, webhook
from tockwork_server.errors import Conflict, Forbidden, Invalid
from tockwork_tasks.inbox import managing

NOWHERE = f"json://127.0.0.1:9/{PASSWORD}"


def files_with_the_secret(live):
    files = [path for path in live.home.rglob("*") if path.is_file()]
    return [path.name for path in files if PASSWORD.encode() in path.read_bytes()]


async def names(live):
    return [each["name"] for each in (await live.call("notifier.list"))["items"]]


async def test_notifiers_are_added_tested_and_removed(start_hub, caplog, monkeypatch):
    monkeypatch.setattr(managing, "WAIT_UNTIL_TAKEN", 3600)  # no call may sit that out
    caplog.set_level(logging.INFO, "tockwork_server")
    live = await start_hub(settings="# Mine.\n")
    async with webhook() as hook:
        await asyncio.gather(*(live.call("notifier.add", name=n, url=hook.url) for n in "ab"))
        assert await names(live) == ["a", "b"]
        assert (await live.call("notifier.test", name="a"))["error"] is None
        assert hook.got[0]["message"] == "The notifier a works."
        hook.refusal = 404
        failed = await live.call("notifier.test", name="a")
        assert failed["error"] == "Its server answered with HTTP status 404."
    with pytest.raises(Conflict, match="already"):
        await live.call("notifier.add", name="a", url=NOWHERE)
    await live.call("notifier.remove", name="a")
    assert await names(live) == ["b"]
    audited = [each["task"] for each in (await live.call("audit.list"))["items"]]
    assert audited == ["notifier.remove", "notifier.add", "notifier.add"]
    assert (live.home / "tockwork.toml").read_text().startswith("# Mine.\n")
    assert files_with_the_secret(live) == ["tockwork.toml"]
    assert PASSWORD not in caplog.text


@pytest.mark.logs_errors  # pytest also hears Apprise's log, which the Hub shows nowhere
async def test_a_refused_url_is_neither_kept_nor_repeated(live):
    args = {"name": "phone", "url": NOWHERE}
    plan, job = [step("notifier.add", **args)], {"command": "notifier.add", "args": args}
    for task, given in [
        ("notifier.add", {"name": "phone", "url": f"pigeon://{PASSWORD}"}),
        ("notifier.add", {"name": NOWHERE, "url": NOWHERE}),
        ("job.submit", job),
        ("clockwork.put", {"name": "A", "rule": "0 2 * * *", **job}),
        ("plan.run", {"plan": plan}),
        ("plan.put", {"name": "A", "plan": plan}),
        ("plan.propose", {"plan": plan, "reason": "Please."}),
        ("plan.propose", {"plan": [step("job.submit", **job)], "reason": "Please."}),
    ]:
        with pytest.raises(Invalid) as refusal:
            await live.call(task, **given)
        assert PASSWORD not in str(refusal.value)
    assert files_with_the_secret(live) == []


@on_one_hub("task", ["notifier.add", "notifier.test", "notifier.remove"])
async def test_neither_an_operator_nor_a_chat_manages_notifiers(live, task):
    for caller in OPERATOR, replace(OPERATOR, role="admin", in_chat=True):
        with pytest.raises(Forbidden):
            await live.call(task, by=caller, name="desktop")
