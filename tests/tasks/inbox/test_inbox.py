"""The inbox and reminders, with no notifier."""

import pytest

from tests.support.cases import on_one_hub
from tests.support.hubs import OPERATOR, READER
from tests.support.waiting import eventually
from tockwork_server.errors import Forbidden, Invalid, NotFound
from tockwork_server.notices import inbox


async def post(live, subject, message="It failed."):
    notice = inbox.Notice("schedule.failed", subject, message)
    return await live.hub.store.write(lambda tx: live.hub.inbox.post(tx, notice))


async def test_repeats_fold_until_they_are_acknowledged(live_on_each):
    live = live_on_each
    first = await post(live, "Backup")
    other = await post(live, "Audit")
    assert await post(live, "Backup", "Again\0.") == first
    await live.restart()
    page = await live.call("inbox.list", by=READER, limit=1)
    [folded], [older] = page["items"], (await live.call("inbox.list", cursor=page["next"]))["items"]
    assert (page["unread"], older["id"]) == (2, other)
    assert (folded["count"], folded["message"]) == (2, "Again\ufffd.")

    acked = await live.call("inbox.ack", by=OPERATOR, ids=[first, first])
    assert acked == {"acknowledged": 1, "unread": 1, "changed": True}
    assert not (await live.call("inbox.ack", ids=[first]))["changed"]
    assert await post(live, "Backup") not in (first, other)
    assert (await live.call("inbox.ack", all=True))["acknowledged"] == 2
    assert (await live.call("inbox.list"))["items"] == []
    assert len((await live.call("inbox.list", all=True))["items"]) == 3


async def test_a_bad_ack_changes_nothing(live):
    id = await post(live, "Backup")
    with pytest.raises(NotFound, match="no notice 99"):
        await live.call("inbox.ack", ids=[id, 99])
    for args in ({}, {"ids": [id], "all": True}):
        with pytest.raises(Invalid, match="either"):
            await live.call("inbox.ack", **args)
    with pytest.raises(Forbidden):
        await live.call("inbox.ack", by=READER, all=True)
    assert (await live.call("inbox.ack", ids=[]))["unread"] == 1


async def test_reminders_need_no_notifier_and_different_ones_never_fold(live_on_each):
    live = live_on_each
    start = "Call the bank. " * 20
    for message in (start + "A", start + "B", start + "A"):
        job = await live.run("notify", {"message": message}, by=OPERATOR)
        assert (job["state"], job["result"]["deliveries"]) == ("succeeded", [])
    items = (await live.call("inbox.list"))["items"]
    assert [(each["message"][-1], each["count"]) for each in items] == [("A", 2), ("B", 1)]
    assert (items[0]["id"], items[0]["job"]) == (job["result"]["notice"], job["id"])


async def test_remind_me_in_twenty_minutes(live):
    tea = {"command": "notify", "args": {"message": "Tea."}}
    await live.call("clockwork.put", by=OPERATOR, name="Tea", rule="in 20 minutes", **tea)
    assert (await live.call("inbox.list"))["unread"] == 0
    live.clock.step(1201)

    async def unread():
        return (await live.call("inbox.list"))["items"]

    assert [
        (each["kind"], each["message"].splitlines()[0]) for each in await eventually(unread)
    ] == [("reminder", "Tea.")]


@on_one_hub(
    ("args", "field", "words"),
    [
        ({"message": " \n"}, "args.message", ""),
        ({"message": "x" * 10001}, "args.message", ""),
        ({"message": "Hi", "to": "ops"}, "args.to", "No notifier is named 'ops'"),
        ({"message": "Hi", "to": ["json://127.0.0.1/x"]}, "args.to", "never by a URL"),
    ],
)
async def test_a_bad_reminder_is_refused_when_it_is_stored(live, args, field, words):
    with pytest.raises(Invalid) as refusal:
        await live.call("job.submit", command="notify", args=args)
    assert refusal.value.field == field
    assert words in refusal.value.message
