"""job.list by time and by text."""

from datetime import datetime, timedelta

import pytest

from tests.support.hubs import OPERATOR
from tockwork_server.errors import Invalid
from tockwork_server.times import iso
from tockwork_tasks.job import search


async def found(live, **args):
    return [job["id"] for job in (await live.call("job.list", **args))["items"]]


async def test_jobs_are_found_by_number_and_by_text(live_on_each):
    live = live_on_each
    specs = [
        {"command": "Nightly.backup"},
        {"command": "nobody", "queue": "100%"},
        {"command": "nobody", "args": {"path": 'Größe "20270101"'}},
        {"command": "shell", "args": {"script": "exit 7"}},
    ]
    backup, percent, path, failed = (await live.call("job.submit_many", jobs=specs))["ids"]
    await live.call("job.wait", id=failed)
    for text, ids in {
        "NIGHTLY.b": [backup],
        "%": [percent],
        'größe "2': [path],
        "20270101": [path],
        "status 7": [failed],
        f" {percent} ": [percent],
        f"#{path}": [path],
        "#20270101": [],
    }.items():
        assert await found(live, search=text) == ids, text


async def test_a_search_does_not_give_away_the_arguments_of_a_higher_role(live):
    job = await live.call("job.submit", command="shell", args={"script": ": hunter2"})
    assert await found(live, search="hunter") == [job["id"]]
    assert await found(live, search="hunter", by=OPERATOR) == []


async def test_a_long_search_goes_on_from_its_cursor_and_misses_nothing(live, monkeypatch):
    monkeypatch.setattr(search, "MOST_SEARCHED", 4)
    names = ["hit" if number in (0, 1, 2, 3, 13) else "other" for number in range(14)]
    ids = (await live.call("job.submit_many", jobs=[{"command": each} for each in names]))["ids"]
    pages, more = [], {}
    while more != {"cursor": None}:
        page = await live.call("job.list", search="hit", limit=1, **more)
        pages.append([ids.index(job["id"]) for job in page["items"]])
        more = {"cursor": page["next"]}
    assert pages == [[13], [], [3], [2], [1], [0]]


async def test_jobs_are_found_by_the_time_of_their_submission(live_on_each):
    live = live_on_each
    assert await found(live, since="yesterday", until="today") == []
    jobs = [await live.call("job.submit", command="nobody") for _ in range(2)]
    assert await found(live, since="yesterday", until="today") == [2, 1]
    assert await found(live, until="yesterday") == await found(live, since="2199-01-01") == []
    assert await found(live, until=jobs[1]["created"], limit=1) == [2]
    for field, args in {
        "since": {"since": "soon"},
        "until": {"since": "today", "until": "2020-01-01"},
    }.items():
        with pytest.raises(Invalid) as refused:
            await found(live, **args)
        assert refused.value.field == field


async def test_both_ends_of_a_time_span_count(live):
    start = int(live.hub.clock()) + 3600
    for hour in range(7):
        live.clock.freeze(start + hour * 3600)
        await live.call("job.submit", command="nobody")
    assert await found(live, since=iso(start + 3600), until=iso(start + 4 * 3600)) == [5, 4, 3, 2]


async def test_jobs_from_a_leap_of_the_clock_hide_no_others(live):
    start, day = int(live.hub.clock()) + 3600, 86400
    for days in (0, 365, 365, 365, 1, 2, 3):
        live.clock.freeze(start + days * day)
        await live.call("job.submit", command="nobody")
    assert await found(live, since=iso(start + 2 * day)) == [7, 6]
    assert await found(live, since=iso(start + day), until=iso(start + 2 * day)) == [6, 5, 4, 3, 2]


async def test_a_time_may_be_given_from_now(live):
    for day in (28, 31, 32, 34, 35):  # of May, so 35 is Friday, 4 June
        live.clock.freeze((datetime(2027, 5, 1, 12).astimezone() + timedelta(day - 1)).timestamp())
        await live.call("job.submit", command="nobody")
    for since, ids in {
        "This  Week": [5, 4, 3, 2],
        "this month": [5, 4, 3],
        "2 days ago": [5, 4],
        "an hour ago": [5],
        "2 weeks ago": [5, 4, 3, 2, 1],
        "May 31": [5, 4, 3, 2],
        "5 june": [5, 4, 3, 2, 1],  # of the year before
    }.items():
        assert await found(live, since=since) == ids, since
    assert await found(live, until="5 days ago") == [1]
