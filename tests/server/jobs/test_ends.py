"""Ends that are written together."""

import asyncio

from tockwork_server.jobs import lifecycle, queries, submit
from tockwork_server.jobs.ends import End, Ends
from tockwork_server.jobs.model import Outcome
from tockwork_server.roles import Caller


async def test_a_late_success_changes_nothing_and_spoils_none_beside_it(live_on_each):
    hub = live_on_each.hub
    hub.executor.leave_alone(3)

    def start_three(tx):
        rows = [submit.new_row(tx, Caller("me", "admin"), {"command": "by hand"})] * 3
        jobs = lifecycle.start(hub, tx, submit.enqueue_rows(hub, tx, rows), holds_slot=True)
        lifecycle.finish(hub, tx, jobs[1], Outcome("lost", error="It vanished."))
        return jobs

    jobs, ends = await hub.store.write(start_three), Ends(hub)
    await asyncio.gather(
        *(ends.record(End(job, Outcome("succeeded", job.id), lambda tx: None)) for job in jobs)
    )
    found = await hub.store.read(lambda db: [queries.get(db, job.id) for job in jobs])
    assert [(job.state, job.result) for job in found] == [
        ("succeeded", 1),
        ("lost", None),
        ("succeeded", 3),
    ]
    assert hub.jobs_ended == {"succeeded": 2, "lost": 1}
