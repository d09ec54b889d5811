"""job.list, with every filter."""

from itertools import combinations, product

import sqlalchemy as sa

from tests.support.hubs import ADMIN
from tockwork_server.jobs.model import NewJob
from tockwork_server.tables import jobs
from tockwork_tasks.job import queries

FILTERS = {
    "state": "failed",
    "command": "a",
    "queue": "a",
    "origin": "a",
    "owner": "a",
    "node": "a",
}


def fill(tx):
    rows = []
    for command, queue, origin, owner, node in product("ab", repeat=5):
        spec = {"command": command, "queue": queue, "node": "a" if node == "b" else None}
        row = NewJob(spec, ADMIN, origin, owner).as_row(tx.now) | {"node": node}
        rows += [row, *(row | {"state": state, "lane": None} for state in ("failed", "succeeded"))]
    tx.run(jobs.insert(), rows)


async def test_any_filters_give_the_matching_jobs_newest_first(live_on_each):
    live = live_on_each
    await live.hub.store.write(fill)
    every = (await live.call("job.list"))["items"]
    assert [job["id"] for job in every] == list(range(96, 0, -1))
    for keys in [*combinations(FILTERS, 1), *combinations(FILTERS, 2), FILTERS]:
        filters = {key: FILTERS[key] for key in keys}
        page = await live.hub.call(ADMIN, "job.list", filters | {"limit": 7})
        found = page["items"]
        while page["next"]:
            page = await live.hub.call(ADMIN, "job.list", filters | {"cursor": page["next"]})
            found += page["items"]
        assert found == [job for job in every if filters.items() <= job.items()]


async def test_filtering_reads_an_index_and_no_rows(live):
    def plan(db):
        steps = []

        @sa.event.listens_for(db.connection, "before_cursor_execute")
        def explain(connection, cursor, statement, params, *_):
            steps.extend(
                row[3] for row in cursor.execute(f"EXPLAIN QUERY PLAN {statement}", params)
            )

        queries.listing(db, {key: "a" for key in FILTERS if key != "state"} | {"limit": 100})
        return [step for step in steps if " jobs " in f"{step} "]

    lanes, by_id, queued, *by_state = await live.hub.store.read(plan)
    # The node that a queued job waits for is in its lane, so those rows alone are read.
    assert all(step.startswith("SEARCH jobs USING INDEX") for step in (lanes, queued))
    assert "INTEGER PRIMARY KEY" in by_id
    assert ["COVERING INDEX jobs_by_state" in step for step in by_state] == [True] * 5
