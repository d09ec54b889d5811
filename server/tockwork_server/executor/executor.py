"""This node's part in the job table: it claims jobs, hands them to runners and records their ends.

A claim is made at the end of any transaction that may have made work or room. So a job's submit and
its start share a commit, and so do a job's end and the start of the next.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, Protocol

from tockwork_server import nodes
from tockwork_server.background import cancel_all
from tockwork_server.errors import Unavailable
from tockwork_server.executor.log_copier import LogCopier
from tockwork_server.executor.slot import TAKEN, Slot
from tockwork_server.jobs import lifecycle, queries
from tockwork_server.jobs.claim import Claimant, Claims
from tockwork_server.jobs.model import End, Job, cancelled, failed
from tockwork_server.nodes import NodeRow
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.catalog import Catalog
from tockwork_server.runners.machine import Machine
from tockwork_server.runners.runner import Runner
from tockwork_server.store.store import LOOK_AGAIN
from tockwork_server.store.transaction import Reader, Tx

log = logging.getLogger(__name__)

PEER_PATIENCE = 0.5  # seconds until another look at the jobs that were left to other nodes


class Member(Protocol):
    """This node, among any others."""

    name: str
    id: str

    @property
    def slots(self) -> int: ...

    @property
    def holds_lease(self) -> bool: ...

    @property
    def may_have_standby(self) -> bool: ...

    def peers(self, db: Reader) -> Sequence[NodeRow]: ...

    def is_known(self, db: Reader) -> bool: ...


class _Report(NamedTuple):
    slot: Slot
    ends: list[End]
    log_copies: list[Callable[[Tx], None]]


class Executor:
    def __init__(
        self,
        machine: Machine,
        node: Member,
        job_types: Catalog,
        runners: Mapping[str | None, Runner],
        log_copier: LogCopier,
        doubt: Callable[[], float],  # as `Leaps.in_doubt`
    ) -> None:
        self._machine, self._store, self._jobs = machine, machine.store, machine.jobs
        self._node = node
        self._job_types = job_types
        self._runners = runners
        self._log_copier = log_copier
        self._doubt = doubt
        self._claims = Claims(machine.jobs)
        self._slots: dict[Slot, asyncio.Task[None]] = {}
        self._followed: dict[tuple[int, int], Slot] = {}  # by job and attempt
        self._accepting = True
        self.begun = asyncio.Event()  # until then it claims nothing
        self._has_let_go = False
        self._reminder: asyncio.TimerHandle | None = None
        self._pacer: asyncio.TimerHandle | None = None
        machine.jobs.claim = partial(self._claim, has_news=True)

    def attempts(self) -> Iterator[Attempt]:
        return (attempt for slot in self._slots for attempt in slot.attempts)

    async def run(self) -> None:
        """Keep the attempts here in step with the table, and release the jobs that wait for a time."""
        if not self.begun.is_set():
            await self._end_strays()
            await self._store.insist(self._review, concurrent=True)  # before any new job takes room
        self.begun.set()
        with self._store.signals.watch(lifecycle.TOPIC, nodes.TOPIC) as watch:
            while True:
                due = await self._store.insist(self._review, concurrent=True)
                await watch.wait(
                    min(due - self._machine.clock(), LOOK_AGAIN) if due else LOOK_AGAIN
                )

    async def claim_on_signal(self) -> None:
        with self._store.signals.watch(lifecycle.READY) as watch:
            while True:
                await watch.wait(None)
                await self._store.insist(lambda tx: tx.defer(self._claim), concurrent=True)

    async def copy_logs(self) -> None:
        await self._log_copier.run(self.attempts)

    async def stop(self, forced: asyncio.Event) -> None:
        """Claim no more, and give Python jobs time to end. Once forced, kill all that hold a slot.

        A standby is not kept waiting, since it picks up whatever still runs.
        """
        self._accepting = False
        settings, has_standby = self._machine.settings, self._machine.home.has_standby
        with suppress(Unavailable):
            await self._store.write(self._review)  # by its end, every earlier claim has begun
        deadline = time.monotonic() + settings.node["stop_grace"]
        while not (forced.is_set() or has_standby()) and time.monotonic() < deadline:
            if not (awaited := self._tasks(lambda slot: self._is_of_kind(slot.job, "python"))):
                break
            await asyncio.wait(awaited, timeout=0.1)
        if forced.is_set():
            killed = failed(f"Killed by a forced stop of the node {self._node.name!r}.")
            for attempt in self.attempts():
                if attempt.job.holds_slot:
                    attempt.end_early(killed)
        elif has_standby():
            return
        if ending := self._tasks(lambda slot: any(each.early_end for each in slot.attempts)):
            await asyncio.wait(ending, timeout=settings.node["kill_grace"] + 5)

    async def let_go(self) -> None:
        """Stop following the attempts. Their processes go on, for the next start to pick up."""
        self._accepting, self._has_let_go = False, True
        await cancel_all(self._slots.values())

    def _claim(self, tx: Tx, *, has_news: bool = False) -> None:
        """With `has_news`, the transaction has made work or room that other nodes do not know of."""
        node = self._node
        if not (self._accepting and self.begun.is_set()):
            tx.signal(lifecycle.READY, here=False)
            return
        needs, tenure = self._job_types.needs, self._jobs.tenure
        claimant = Claimant(
            node.name, node.id, node.slots, needs, node.peers, tenure.floor, tenure.shares_work
        )
        claim = self._claims.make(tx, claimant)
        for batch in claim.batches:
            tx.after_commit(partial(self._begin, batch, resumed=False))
        if claim.was_cut_short:
            tx.signal(lifecycle.READY)
        if claim.paces and (due := claim.next_due(tx.now)):
            tx.after_commit(partial(self._look_again_at, due))
        if claim.is_alone:
            tx.has_listeners = node.may_have_standby
        elif claim.left_some and (has_news or claim.batches):
            tx.signal(lifecycle.READY, here=False)
            tx.after_commit(self._look_again_soon)
        elif claim.passed:
            tx.after_commit(self._look_again_soon)

    def _begin(self, jobs: Sequence[Job], *, resumed: bool) -> None:
        followed = self._followed
        fresh = [job for job in jobs if (job.id, job.attempt) not in followed]
        if self._has_let_go or not fresh:
            return  # a write that was under way; the next start picks the jobs up
        attempts = [Attempt(self._machine, job, resumed=resumed) for job in fresh]
        slot = Slot(attempts, self._runners[fresh[0].runner], self._job_types, self._is_still_ours)
        self._slots[slot] = asyncio.create_task(self._see_through(slot))
        for attempt in attempts:
            job = attempt.job
            followed[job.id, job.attempt] = slot
            if job.cancelled_by:
                attempt.end_early(cancelled(job.cancelled_by))

    async def _see_through(self, slot: Slot) -> None:
        try:
            # An attempt that was taken from this node must be gone before the next one begins.
            earlier = (self._followed.get((a.job.id, a.job.attempt - 1)) for a in slot.attempts)
            if disowned := [self._slots[each] for each in set(earlier) if each]:
                await asyncio.wait(disowned)
            await slot.see_through(self._record)
        except Exception:
            log.exception("The end of job %d was not recorded; that is tried again", slot.job.id)
        finally:
            self._forget(slot, [attempt.job for attempt in slot.attempts])
            del self._slots[slot]

    async def _record(self, slot: Slot, ends: list[End]) -> None:
        ended = {end.job.id for end in ends}
        copies = []
        for attempt in slot.attempts:
            if attempt.has_log and attempt.job.id in ended:
                await self._machine.open_logs.close(attempt.log_path)
                copies += await self._log_copier.rest_of(attempt)
        report, store = _Report(slot, ends, copies), self._store
        await store.outlast(partial(store.write_item, self._finish, report, concurrent=True))

    def _finish(self, tx: Tx, reports: list[_Report]) -> list[None]:
        for slot, ends, _ in reports:
            tx.after_commit(partial(self._forget, slot, [end.job for end in ends]))
        self._jobs.finish(tx, [end for report in reports for end in report.ends])
        for report in reports:
            for copy in report.log_copies:
                copy(tx)
        return [None] * len(reports)

    def _forget(self, slot: Slot, jobs: Sequence[Job]) -> None:
        for job in jobs:
            if self._followed.get(key := (job.id, job.attempt)) is slot:
                del self._followed[key]
        ids = {job.id for job in jobs}
        slot.attempts = [attempt for attempt in slot.attempts if attempt.job.id not in ids]

    def _review(self, tx: Tx) -> float | None:
        """Says when the next delayed job is due. A leap of the clock starts none until it has lasted."""
        node = self._node
        running = queries.running_on(tx, node.name) if node.is_known(tx) else []
        self._adopt_blockers(tx, running)
        tx.after_commit(partial(self._match, running))
        doubt = self._doubt()
        lifecycle.release_delayed(tx, tx.now - doubt)
        self._jobs.look_for_work(tx)
        return (due := queries.first_delayed(tx)) and due + doubt

    def _adopt_blockers(self, tx: Tx, running: Sequence[Job]) -> None:
        """A job that is left alone would keep its place in a queue for ever, even once it is over."""
        tenure = self._jobs.tenure
        if left := [job for job in running if tenure.leaves_alone(job.id)]:
            heads = queries.heads(tx, floor=tenure.floor)
            needed = {it.lane.queue for it in heads if it.id and it.bounds and it.bounds.limit}
            tx.after_commit(partial(tenure.adopt, [job.id for job in left if job.queue in needed]))

    def _match(self, running: Sequence[Job]) -> None:
        """End what is cancelled or was taken from this node, and take up what nothing follows."""
        ours = {(job.id, job.attempt): job for job in running}
        for attempt in list(self.attempts()):
            job = ours.pop(key := (attempt.job.id, attempt.job.attempt), None)
            if job is None and self._is_of_kind(attempt.job, "task"):
                if slot := self._followed.pop(key, None):
                    self._slots[slot].cancel()  # its work goes on, for another node to follow
            elif job is None:
                attempt.end_early(TAKEN)
            elif job.cancelled_by:
                attempt.end_early(cancelled(job.cancelled_by))
        # The rest were claimed before a restart, or by a commit whose answer never came.
        batches: dict[object, list[Job]] = {}
        for job in ours.values():
            if job.cancelled_by or not self._jobs.tenure.leaves_alone(job.id):
                batches.setdefault((job.batch or job.id, job.started), []).append(job)
        for batch in batches.values():
            self._begin(batch, resumed=True)

    async def _end_strays(self) -> None:
        """End the work of attempts that were given up while this node was down, or by a restore."""
        running = await self._store.read(queries.all_running)
        for runner in self._runners.values():
            for job, attempt in await runner.end_strays(running):
                await self._log_copier.copy_whole(job, attempt)

    async def _is_still_ours(self, job: Job) -> bool:
        if self._node.holds_lease:
            return True
        return await self._store.write(lambda tx: lifecycle.current(tx, job)) is not None

    def _look_again_soon(self) -> None:
        self._reminder = self._look_again(PEER_PATIENCE, self._reminder)

    def _look_again_at(self, due: float) -> None:
        self._pacer = self._look_again(due - self._machine.clock(), self._pacer)

    def _look_again(self, delay: float, instead: asyncio.TimerHandle | None) -> asyncio.TimerHandle:
        if instead:
            instead.cancel()
        wake = partial(self._store.signals.wake, [lifecycle.READY])
        return asyncio.get_running_loop().call_later(delay, wake)

    def _tasks(self, is_wanted: Callable[[Slot], bool]) -> list[asyncio.Task[None]]:
        return [task for slot, task in self._slots.items() if is_wanted(slot)]

    def _is_of_kind(self, job: Job, kind: str) -> bool:
        job_type = self._job_types.get(job.command)
        return job_type is not None and job_type.kind == kind
