"""GET /events."""

import asyncio
import json

import aiohttp
import pytest

from tests.support.hubs import READER
from tockwork_server import events
from tockwork_server.http import event_stream
from tockwork_server.roles import Caller
from tockwork_server.tables import events as table


def listen(live, query="", token=None, **headers):
    headers["Authorization"] = f"Bearer {token or live.token}"
    return live.http.get(f"/events{query}", headers=headers)


async def take(response, count):
    found, fields = [], {}
    while len(found) < count:
        line = (await response.content.readline()).decode()
        assert line, f"the stream ended after {found}"
        if line != "\n":
            name, _, fields[name] = line.rstrip("\n").partition(": ")
        elif "data" in fields:
            found.append(json.loads(fields.pop("data")))
            assert (fields["id"], "event" in fields) == (str(found[-1]["id"]), False)
    return found


async def emit(live, numbers, kind="test.counted", **data):
    await live.hub.store.write(lambda tx: [events.emit(tx, kind, n=n, **data) for n in numbers])


def numbers(found):
    return [event["data"]["n"] for event in found]


async def test_a_listener_hears_a_jobs_life_and_resumes_after_a_restart(live_on_each):
    live = live_on_each
    async with listen(live, "?kinds=job") as response:
        assert response.content_type == "text/event-stream"
        job = await live.run("noop")
        heard = await take(response, 3)
    assert [each["kind"] for each in heard] == ["job.queued", "job.started", "job.ended"]
    assert heard[2]["data"] == {"id": job["id"], "state": "succeeded"}
    await live.restart()
    async with listen(live, f"?after={heard[0]['id']}") as response:
        assert await take(response, 2) == heard[1:]
    async with listen(live, "?after=0", **{"Last-Event-ID": str(heard[1]["id"])}) as response:
        assert await take(response, 1) == heard[2:]


async def test_kinds_choose_by_whole_name_or_by_noun(live):
    async with listen(live, "?kinds=a.one, B.*") as response:
        for n, kind in enumerate(["a.one", "a.two", "bb.one", "b.two"]):
            await emit(live, [n], kind, text="line\n\ndata: {}")
        assert numbers(await take(response, 2)) == [0, 3]


async def test_a_place_that_was_pruned_or_never_existed_gives_a_reset(live):
    await emit(live, range(5))
    last = await live.hub.store.read(events.newest)
    await live.hub.store.write(lambda tx: tx.run(table.delete().where(table.c.id < last - 1)))
    async with listen(live, "?after=1&kinds=test") as response:
        reset, *rest = await take(response, 3)
    assert (reset["kind"], reset["data"], numbers(rest)) == ("reset", {"reason": "pruned"}, [3, 4])
    async with listen(live, f"?after={last + 50}&kinds=test") as response:
        assert (await take(response, 1))[0]["data"] == {"reason": "unknown"}
        await emit(live, [5])
        assert numbers(await take(response, 1)) == [5]


async def test_many_listeners_share_one_read_of_the_store(live, monkeypatch):
    responses = [await listen(live, "?kinds=test") for _ in range(30)]
    await emit(live, [0])
    for response in responses:
        await take(response, 1)
    reads, read_after = [], events.read_after
    monkeypatch.setattr(events, "read_after", lambda db, id: reads.append(id) or read_after(db, id))
    await emit(live, [1])
    for response in responses:
        assert numbers(await take(response, 1)) == [1]
        response.close()
    assert len(reads) < 5


async def test_a_follower_that_falls_behind_misses_nothing_and_holds_no_one_up(live, monkeypatch):
    monkeypatch.setattr(events, "REMEMBERED", 8)
    monkeypatch.setattr(events, "BATCH", 5)
    feed, store = events.Feed(), live.hub.store
    start = await store.read(events.newest)
    slow, quick = feed.follow(store, start), feed.follow(store, start)
    await anext(slow)
    await anext(quick)
    await emit(live, range(100))
    for follower in (quick, slow):
        heard = []
        while len(heard) < 100:
            batch = await anext(follower)
            assert len(batch) <= 5
            heard += [json.loads(event.json) for event in batch if event.kind == "test.counted"]
        assert numbers(heard) == list(range(100))
        await follower.aclose()


async def test_a_quiet_stream_is_kept_alive(live, monkeypatch):
    monkeypatch.setattr(event_stream, "KEEP_ALIVE", 0)
    async with listen(live, "?kinds=none") as response:
        await response.content.readuntil(b": alive\n")


async def test_the_stream_ends_with_its_token_and_with_the_hub(live):
    async with listen(live, token=await live.token_of(READER)) as response:
        await live.hub.store.write(lambda tx: live.hub.tokens.revoke(tx, READER.name))
        await emit(live, [1])
        assert "test.counted" not in await response.text()
    headers = {"Authorization": f"Bearer {live.token}"}
    async with aiohttp.request("GET", f"{live.url}/events", headers=headers) as response:
        await asyncio.gather(live.stop(), response.read())


@pytest.mark.parametrize("path", ["/events", "/metrics"])
async def test_no_token_and_a_jobs_token_are_refused(live, path):
    scoped = await live.token_of(Caller("job of w", "admin", "w"))
    for headers, status in [({}, 401), ({"Authorization": f"Bearer {scoped}"}, 403)]:
        async with live.http.get(path, headers=headers) as response:
            assert response.status == status


async def test_a_bad_parameter_is_named(live):
    for query, field in [
        ("?after=-1", "after"),
        ("?after=" + "9" * 30, "after"),
        ("?kind=a", "kind"),
    ]:
        async with listen(live, query) as response:
            data = (await response.json())["error"]["data"]
            assert data == {"kind": "invalid", "code": "invalid", "actions": [], "field": field}
