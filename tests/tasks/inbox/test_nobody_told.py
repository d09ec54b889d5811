"""Where a reminder reaches nobody, the Hub says so."""

import pytest

from tests.support.desktop import Desktop
from tests.support.waiting import eventually

TEA = {"name": "Tea", "rule": "@yearly", "command": "notify", "args": {"message": "Tea"}}


async def put_and_fire(live, **changes):
    """The put's warnings, and both answers to why."""
    stored = await live.call("clockwork.put", **TEA | changes)
    job = await live.ended((await live.call("clockwork.fire", name="Tea"))["job"])
    whys = await live.call("clockwork.why", name="Tea"), await live.call("job.why", id=job["id"])
    return stored["warnings"], whys


def check_nobody_was_told(warnings, whys):
    [warning] = warnings
    assert "Nobody will be told" in warning
    assert "tockwork notifier add" in warning
    for why in whys:
        assert (why["code"], "Nobody was told" in why["reason"]) == ("nobody_told", True)
        assert "tockwork notifier" in why["advice"]


async def test_on_a_server(live):
    check_nobody_was_told(*await put_and_fire(live))


async def test_in_a_session_until_its_desktop_is_there(whole_system, start_hub, monkeypatch):
    async def notifiers():
        return (await live.call("notifier.list"))["items"]

    async def has_none():
        return not await notifiers()

    with Desktop() as desktop:
        for name, value in desktop.env.items():
            monkeypatch.setenv(name, value)
        live = await start_hub()
        await eventually(has_none)
        check_nobody_was_told(*await put_and_fire(live))
        desktop.start_daemon()
        await eventually(notifiers)
        warnings, whys = await put_and_fire(live)
        assert (warnings, [why["code"] for why in whys]) == ([], ["succeeded"] * 2)


async def test_a_message_for_the_inbox_alone_is_no_fault(live):
    warnings, whys = await put_and_fire(live, args={"message": "Tea", "to": []})
    assert (warnings, [why["code"] for why in whys]) == ([], ["succeeded"] * 2)


@pytest.mark.parametrize(("notify", "is_said"), [({}, True), ({"notify": []}, False)])
async def test_why_says_that_nobody_hears_of_a_failure(live, notify, is_said):
    _, (why, _) = await put_and_fire(live, command="shell", args={"script": "exit 1"}, **notify)
    assert (why["code"], "tockwork notifier add" in why["advice"]) == ("failed", is_said)
