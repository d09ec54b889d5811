"""Two nodes on PostgreSQL whose transactions are made to overlap, and jobs that end on request."""

import asyncio
import threading
from collections import Counter

import psycopg

from tests.support.waiting import PATIENCE, eventually
from tockwork_server.jobs.model import Cause, Outcome
from tockwork_server.namespace import Namespace
from tockwork_server.runners.job_type import JobType

SIDE_BY_SIDE, WAITED = "side by side", "waited for a lock"

_WAITING = """SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock'"""


def lock_waiters(url):
    with psycopg.connect(url) as connection:
        return connection.execute(_WAITING).fetchone()[0]


class Pause:
    """Keeps a node's next transaction open, just before its commit. A heartbeat passes."""

    def __init__(self, live):
        self.reached, self._over = threading.Event(), threading.Event()
        self._database = live.hub.store.database
        self._commit, self._database.commit = self._database.commit, self._commit_later

    def end(self):
        self._database.commit = self._commit
        self._over.set()

    def _commit_later(self, connection, appended, topics):
        if appended:
            self.reached.set()
            self._over.wait(PATIENCE)
        self._commit(connection, appended, topics)


async def race(first, second):
    """Each is a node and a coroutine that has it write. The second acts while the first has done
    all but commit. Gives how the second fared meanwhile, and both results.
    """
    pauses, url = [Pause(first[0]), Pause(second[0])], first[0].options["database"]
    try:
        acts = [asyncio.ensure_future(first[1])]
        await eventually(pauses[0].reached.is_set)
        acts.append(asyncio.ensure_future(second[1]))
        how = await eventually(
            lambda: SIDE_BY_SIDE if pauses[1].reached.is_set() else lock_waiters(url) and WAITED
        )
    finally:
        for pause in pauses:
            pause.end()
    return how, *await asyncio.gather(*acts)


class Held:
    """The job type `held`, for any number of nodes. A job runs until the test ends it."""

    def __init__(self):
        self.starts = Counter()  # by job and attempt
        self.peaks = Counter()  # the most jobs at once, by node and by queue
        self.running = {}  # jobs by id
        self._ends = {}
        job_type = JobType("held", "Runs until it is told to end.", self._run)
        self.namespace = Namespace("held", job_types=lambda hub: [job_type])

    async def end(self, id, cause=Cause.SUCCEEDED):
        await eventually(lambda: id in self._ends)
        self._ends.pop(id).set_result(Outcome(cause))

    async def runs(self, count):
        """The jobs that run, by their nodes, once there are so many."""
        await eventually(lambda: len(self._ends) >= count)
        return {job.node: id for id, job in self.running.items()}

    async def _run(self, attempt):
        job = self.running[attempt.job.id] = attempt.job
        self.starts[job.id, job.attempt] += 1
        self.peaks |= Counter(n for each in self.running.values() for n in (each.node, each.queue))
        end = self._ends[job.id] = asyncio.get_running_loop().create_future()
        try:
            await asyncio.wait([end, attempt.stop], return_when="FIRST_COMPLETED")
            return end.result() if end.done() else attempt.early_end
        finally:
            del self.running[job.id]
            self._ends.pop(job.id, None)
