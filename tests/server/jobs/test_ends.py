"""Ends that are written together."""

from tests.support.hubs import ADMIN
from tockwork_server.jobs import queries
from tockwork_server.jobs.fairness import Needs
from tockwork_server.jobs.model import Cause, End, NewJob, Outcome, failed, lost


async def test_each_end_of_a_list_has_its_own_effect_and_a_late_one_has_none(live_on_each):
    hub = live_on_each.hub
    hub.tenure.floor = 4

    def start_four(tx):
        ids = hub.jobs.enqueue(tx, [NewJob({"command": "by hand", "retries": 1}, ADMIN)] * 4)
        jobs = hub.jobs.start(tx, ids, hub.node.name, Needs())
        hub.jobs.finish(tx, [End(jobs[1], lost("It vanished.")._replace(hopeless=True))])
        return jobs

    jobs = await hub.store.write(start_four)
    outcomes = [Outcome(Cause.SUCCEEDED, 1), Outcome(Cause.SUCCEEDED, 2), failed("No."), None]
    await hub.store.write(lambda tx: hub.jobs.finish(tx, list(map(End, jobs, outcomes))))
    found = await hub.store.read(lambda db: queries.find_all(db, [job.id for job in jobs]))
    assert [(job.state, job.result, job.attempt, job.retried) for job in found] == [
        ("succeeded", 1, 1, 0),
        ("lost", None, 1, 0),
        ("queued", None, 1, 1),
        ("queued", None, 0, 0),
    ]
    assert hub.jobs.ended == {"succeeded": 1, "lost": 1}
