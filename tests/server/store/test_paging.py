"""A page is cut by its size as well as by its count, and the cursor misses nothing."""

import json
import tracemalloc

from tests.support.hubs import OPERATOR
from tockwork_server.store.paging import LARGEST_PAGE, page_of

LARGE = "x" * 900_000


async def pages(live, task, **args):
    cursor = {}
    while True:
        page = await live.call(task, **args, **cursor)
        assert len(json.dumps(page)) < LARGEST_PAGE * 1.1
        yield page["items"]
        if not page["next"]:
            return
        cursor = {"cursor": page["next"]}


async def test_large_items_come_a_few_at_a_time(live_on_each):
    live, job = live_on_each, {"command": "noop", "args": {"text": LARGE}}
    for name in "abcde":
        await live.call("job.submit", **job)
        await live.call("clockwork.put", name=name, rule="@yearly", **job)
    ids = [[each["id"] for each in page] async for page in pages(live, "job.list", by=OPERATOR)]
    assert ids == [[5, 4], [3, 2], [1]]
    names = [[each["name"] for each in page] async for page in pages(live, "clockwork.list")]
    assert names == [["a", "b"], ["c", "d"], ["e"]]


async def test_the_rows_beyond_a_page_are_not_read(live_on_each):
    live = live_on_each
    await live.call("job.submit_many", jobs=[{"command": "waits", "args": {"text": LARGE}}] * 40)
    tracemalloc.start()
    try:
        assert len((await live.call("job.list"))["items"]) == 2
        assert tracemalloc.get_traced_memory()[1] < 30 * len(LARGE)
    finally:
        tracemalloc.stop()


def test_an_item_that_is_larger_than_a_page_comes_alone():
    items = [{"name": name, "text": "x" * (LARGEST_PAGE + 1)} for name in "ab"]
    assert page_of(items, {"limit": 5}) == {"items": items[:1], "next": "a"}
    assert page_of(items, {"limit": 5, "cursor": "a"}) == {"items": items[1:], "next": None}
