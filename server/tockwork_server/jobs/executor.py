"""This node's part in the job table: it claims jobs, runs their attempts and records their ends."""

import asyncio
import errno
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from tockwork_server import nodes
from tockwork_server.cluster import orphans
from tockwork_server.cluster.lease import is_prompt
from tockwork_server.errors import Refusal, Unavailable
from tockwork_server.home import NO_ROOM
from tockwork_server.jobs import lifecycle, logs, queries
from tockwork_server.jobs.attempt import Attempt
from tockwork_server.jobs.choice import MOST_AT_ONCE, Chooser
from tockwork_server.jobs.ends import End, Ends
from tockwork_server.jobs.log_copier import LogCopier
from tockwork_server.jobs.model import Job, Outcome, timed_out
from tockwork_server.nodes import NodeRow
from tockwork_server.runners import status
from tockwork_server.runners.slurm import runner as slurm
from tockwork_server.store.store import LOOK_AGAIN
from tockwork_server.store.transaction import Row, Tx

if TYPE_CHECKING:
    from tockwork_server.hub import Hub

log = logging.getLogger(__name__)

# The machine is short of something. The job has not begun, and can wait until there is room.
_SHORTAGES = (*NO_ROOM, errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.ENOMEM)
_TAKEN = Outcome("lost")  # never recorded, since the attempt is over already
PEER_PATIENCE = 0.5  # seconds until another look at the jobs that were left to other nodes


class Executor:
    def __init__(self, hub: "Hub") -> None:
        self._hub = hub
        self._floor = 0
        self._adopted: set[int] = set()
        self._chooser = Chooser(hub.node.name, 0)
        self._attempts: dict[tuple[int, int], tuple[Attempt, asyncio.Task[None]]] = {}
        self._held_back: set[str] = set()  # origins
        self._accepting = True
        self._has_begun = self._has_let_go = False
        self._reminder: asyncio.TimerHandle | None = None
        self._ends = Ends(hub)
        self.log_copier = LogCopier(hub)

    def leave_alone(self, floor: int) -> None:
        """Have nothing to do with the jobs up to this id, but to kill one that is cancelled."""
        self._floor = floor
        self._chooser = Chooser(self._hub.node.name, floor)

    def adopt(self, tx: Tx, ids: Sequence[int]) -> None:
        """Follow these running jobs, even if they were to be left alone."""
        tx.after_commit(partial(self._adopted.update, ids))
        tx.signal(lifecycle.TOPIC)

    def look_for_work(self, tx: Tx) -> None:
        """Claim what fits at the end of this transaction, and have the other nodes look too."""
        tx.defer(self._claim)
        tx.signal(lifecycle.TOPIC, here=False)

    def hold_back(self, origin: str) -> None:
        """Claim no job of this origin until it is released."""
        self._held_back.add(origin)

    def release(self, origin: str) -> None:
        if origin in self._held_back:
            self._held_back.remove(origin)
            self._hub.store.signals.wake([lifecycle.TOPIC])

    async def run(self) -> None:
        store = self._hub.store
        if not (self._has_begun or store.database.is_sqlite or self._hub.transient):
            await orphans.kill_strays(self._hub)
        self._has_begun = True
        with store.signals.watch(lifecycle.TOPIC, nodes.TOPIC) as watch:
            while True:
                due = await store.insist(self._tend)
                await watch.wait(min(due - self._hub.clock(), LOOK_AGAIN) if due else LOOK_AGAIN)

    async def stop(self, forced: asyncio.Event) -> None:
        """Claim no more, and give the jobs that want it time to end. Once forced, kill them all.

        A standby is not kept waiting, since it picks up whatever still runs.
        """
        self._accepting = False
        node, has_standby = self._hub.node, self._hub.home.has_standby
        with suppress(Unavailable):
            await self._hub.store.write(self._tend)  # by its end, every earlier claim has begun
        deadline = time.monotonic() + node.settings["stop_grace"]
        while not forced.is_set() and time.monotonic() < deadline and (awaited := self._awaited()):
            if has_standby():
                break
            await asyncio.wait(awaited, timeout=0.1)
        if forced.is_set():
            killed = Outcome("failed", error=f"Killed by a forced stop of the node {node.name!r}.")
            for attempt, _ in self._attempts.values():
                if attempt.job.holds_slot:
                    attempt.end_early(killed)
        elif has_standby():
            return
        if ending := [task for attempt, task in self._attempts.values() if attempt.stop.done()]:
            await asyncio.wait(ending, timeout=node.settings["kill_grace"] + 5)

    async def let_go(self) -> None:
        """Stop following the attempts. Their processes go on, for the next start to pick up."""
        self._accepting, self._has_let_go = False, True
        tasks = [task for _, task in self._attempts.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._ends.close()

    def _awaited(self) -> list[asyncio.Task[None]]:
        types = {name for name, each in self._hub.job_types.items() if each.awaited_at_stop}
        return [task for attempt, task in self._attempts.values() if attempt.job.command in types]

    def _tend(self, tx: Tx) -> float | None:
        """Match the attempts to the table, claim more, and say when the next retry is due."""
        hub = self._hub
        running = queries.running(tx)
        is_member = hub.store.database.is_sqlite or hub.node.own_row(nodes.read_all(tx))
        mine = [row for row in running if is_member and row.node == hub.node.name]
        tx.after_commit(partial(self._disown_all_but, {(row.id, row.attempt) for row in mine}))
        for row in mine:
            if row.id > self._floor or row.cancelled_by or row.id in self._adopted:
                self._match(tx, row)
        lifecycle.release_due_retries(tx)
        tx.defer(self._claim)
        return queries.next_retry(tx)

    def _disown_all_but(self, mine: set[tuple[int, int]]) -> None:
        """End the attempts that were taken from this node while it was silent."""
        for key in self._attempts.keys() - mine:
            attempt, task = self._attempts[key]
            if orphans.is_task(self._hub, attempt.job):
                task.cancel()  # its work goes on, for another node to follow
                del self._attempts[key]
            else:
                attempt.end_early(_TAKEN)

    def _match(self, tx: Tx, row: Row) -> None:
        key = row.id, row.attempt
        if key not in self._attempts:
            # Claimed before a restart, or by a commit whose answer never came.
            tx.after_commit(partial(self._begin, queries.get(tx, row.id), resumed=True))
        elif row.cancelled_by:
            attempt, _ = self._attempts[key]
            tx.after_commit(partial(attempt.end_early, lifecycle.cancelled(row.cancelled_by)))

    def _claim(self, tx: Tx) -> None:
        hub = self._hub
        if not (self._accepting and self._has_begun):
            return
        survey = queries.survey(tx, self._floor)
        if (peers := self._peers(tx, survey)) is None:
            return
        survey.heads[:] = [each for each in survey.heads if each.lane.origin not in self._held_back]
        slots = 0 if hub.node.strain else hub.node.settings["slots"]
        own_only = hub.transient and bool(peers)
        chosen = self._chooser.choose(tx, survey, hub.job_types, slots, peers, own_only=own_only)
        if self._chooser.left_some:
            tx.after_commit(self._look_again_soon)
        if chosen and peers:
            tx.signal(lifecycle.TOPIC, here=False)  # what they left to this node may now be theirs
        alike: dict[tuple[bool, bool], list[int]] = {}
        for id, job_type in chosen.items():
            alike.setdefault((job_type.holds_slot, job_type.begins_later), []).append(id)
        for (holds_slot, later), ids in alike.items():
            for job in lifecycle.start(hub, tx, ids, holds_slot=holds_slot, begins_later=later):
                tx.after_commit(partial(self._begin, job, resumed=False))
        if len(chosen) == MOST_AT_ONCE:
            tx.signal(lifecycle.TOPIC)

    def _peers(self, tx: Tx, survey: queries.Survey) -> list[NodeRow] | None:
        """The other nodes that jobs can be left to; or None if this one may claim none."""
        hub = self._hub
        if hub.store.database.is_sqlite:
            return []
        if survey.nodes == {hub.node.id: True}:
            tx.may_be_heard = hub.home.standby.exists()
            return []
        known, now = nodes.read_all(tx), hub.clock.of_database()
        own = hub.node.own_row(known)
        if own is None or own.state != "up":
            return None
        return [n for n in known if n is not own and not n.transient and is_prompt(n, now)]

    def _look_again_soon(self) -> None:
        if self._reminder:
            self._reminder.cancel()
        wake = self._hub.store.signals.wake
        self._reminder = asyncio.get_running_loop().call_later(
            PEER_PATIENCE, wake, [lifecycle.TOPIC]
        )

    def _begin(self, job: Job, *, resumed: bool) -> None:
        if self._has_let_go:
            return  # a write that was under way; the next start picks the job up
        key = job.id, job.attempt
        if key not in self._attempts:
            task = asyncio.create_task(
                self._see_through(attempt := Attempt(self._hub, job, resumed))
            )
            self._attempts[key] = attempt, task
        if job.cancelled_by:
            self._attempts[key][0].end_early(lifecycle.cancelled(job.cancelled_by))

    async def _see_through(self, attempt: Attempt) -> None:
        job = attempt.job
        key = job.id, job.attempt
        timer = self._time_limit(attempt)

        def wind_up(tx: Tx) -> None:
            copy_log(tx)
            tx.after_commit(partial(self._attempts.pop, key, None))

        try:
            if disowned := self._attempts.get((job.id, job.attempt - 1)):
                await asyncio.wait([disowned[1]])
            with self.log_copier.following(attempt):
                outcome = await self._outcome(attempt)
                await logs.seal(attempt.log_path)
                copy_log = await self.log_copier.rest_of(attempt)
            await self._ends.record(End(job, outcome, wind_up))
            attempt.status_path.unlink(missing_ok=True)
            if job.is_for_slurm:
                slurm.tidy(attempt)
        except Exception:
            log.exception("The end of job %d was not recorded; that will be tried again", job.id)
            self._attempts.pop(key, None)
        finally:
            if timer:
                timer.cancel()

    def _time_limit(self, attempt: Attempt) -> asyncio.TimerHandle | None:
        job = attempt.job
        if job.timeout is None or job.started is None or job.is_for_slurm:
            return None  # Slurm's runner counts from the true start
        outcome = timed_out(job.timeout)
        left = job.started + job.timeout - self._hub.clock() if attempt.resumed else job.timeout
        return asyncio.get_running_loop().call_later(left, attempt.end_early, outcome)

    async def _outcome(self, attempt: Attempt) -> Outcome | None:
        while True:
            try:
                return await self._run(attempt)
            except Unavailable as error:
                log.warning("Job %d must wait: %s", attempt.job.id, error)
            except Refusal as refusal:
                return Outcome("failed", error=refusal.message)
            except Exception as error:
                if not (isinstance(error, OSError) and error.errno in _SHORTAGES):
                    log.exception("The runner of job %d failed", attempt.job.id)
                    return Outcome("failed", error="Its runner failed. See the Hub's log.")
                log.warning("Job %d must wait: %s", attempt.job.id, error)
            attempt.resumed = True
            await asyncio.sleep(1)

    async def _run(self, attempt: Attempt) -> Outcome | None:
        """The attempt's outcome, or None if it never began and this node cannot begin it now."""
        job = attempt.job
        follow = slurm.resume if job.is_for_slurm else status.follow
        if attempt.resumed and (outcome := await follow(attempt)):
            return outcome
        if not self._hub.lease.is_held and not await self._is_still_ours(job):
            return _TAKEN
        job_type = self._hub.job_types.get(job.command)
        if job_type is None:
            return None
        try:
            attempt.args = job_type.admit(self._hub, job.caller, job.args)
        except Refusal as refusal:
            return Outcome("failed", error=f"Refused at its start: {refusal}", hopeless=True)
        return await job_type.run(attempt)

    async def _is_still_ours(self, job: Job) -> bool:
        return await self._hub.store.write(lambda tx: lifecycle.current(tx, job)) is not None
