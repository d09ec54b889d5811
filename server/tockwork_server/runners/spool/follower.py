"""One attempt whose folder is filled, from its submission to its end."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from itertools import accumulate
from pathlib import Path

from tockwork_server.jobs import lifecycle, logs
from tockwork_server.jobs.model import Cause, Outcome, failed, lost, timed_out
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.command_pool import Limits
from tockwork_server.runners.spool import folder as job_folder
from tockwork_server.runners.spool.folder import State
from tockwork_server.runners.spool.poll import SOONEST_LISTING, Listing, Poll, Question, Sight
from tockwork_server.runners.spool.system import System
from tockwork_server.runners.spool.tickets import Ticket
from tockwork_server.runners.transport import files
from tockwork_server.runners.transport.host import Host, Unreachable

log = logging.getLogger(__name__)

AFTER_TROUBLE = 0.5  # seconds until another look; the host decides when to log in again
LATEST_LISTING = 30.0  # seconds between them, unless the route says


class Follower:
    def __init__(
        self, attempt: Attempt, system: System, ticket: Ticket, record: Path, polls: list[Poll]
    ) -> None:
        job, machine = attempt.job, attempt.machine
        self._attempt, self._machine, self._system = attempt, machine, system
        self._folder, self._route, self._record = ticket.folder, ticket.route, record
        self._polls, self._first = polls, polls[0]
        self._copies = {far: machine.home.root / near for far, near in ticket.copies.items()}
        self._copies[f"{ticket.folder}/log"] = attempt.log_path
        self._streams = ticket.streams
        self._files = list({*self._copies, *ticket.streams})
        self._over_cap: dict[str, int] = {}  # the sizes at which such files were last punched
        self._id, self._pending = job.external_id, job.pending
        self._began = None if job.pending else job.started
        self._refusal: str | None = None  # why its submission failed
        self._is_leaving = False  # it has ended or is to, and the system has yet to confirm that
        self._was_ended = False  # by a cancel that came before its own end
        self._deadline: float | None = None  # by time.monotonic, which does not leap
        self._listing = Listing({})
        self._changed = self._listed = time.monotonic()

    async def outcome(self) -> Outcome:
        self._attempt.stop.add_done_callback(lambda _: self._stir())
        while True:
            try:
                if self._id is None and not (self._refusal or self._attempt.early_end):
                    await self._submit()
                if outcome := await self._step():
                    for stream in self._over_cap.keys() & self._streams:
                        await self._polls[0].host.run(files.sealing(stream))
                    return outcome
            except Unreachable as trouble:
                if not self._record.exists():
                    return lost(f"It was given up, and may still be running. {trouble}")
                await note_trouble(self._attempt, str(trouble))
                await asyncio.sleep(AFTER_TROUBLE)

    async def _submit(self) -> None:
        """Until there is an id or a refusal. A submission that overruns is killed."""
        is_batch = self._system.is_batch
        async with (
            self._machine.commands.turn() if is_batch else nullcontext(Limits().timeout) as limit
        ):
            if not self._attempt.early_end:
                await self._start()
            deadline = time.monotonic() + limit
            while self._id is None and not (self._refusal or self._attempt.early_end):
                state = (await self._look(Question(self._folder, self._files))).state
                self._id = state.id or self._system.accepted_as(state)
                is_over = state.submit_status is not None or not state.exists
                if self._id is None and (is_over or time.monotonic() > deadline):
                    self._refusal = self._system.refusal(state)
        self._stir()

    async def _start(self) -> None:
        troubles = []
        for poll in self._polls:
            try:
                await poll.host.run(job_folder.starting(self._folder, "submit"))
            except Unreachable as trouble:
                troubles.append(trouble)
            else:
                poll.stir()
                return
        raise troubles[0]

    async def _step(self) -> Outcome | None:
        attempt, had_id = self._attempt, self._id is not None
        cancels = attempt.early_end is not None
        withdraws = (cancels or not had_id) and self._began is None
        if cancels or not had_id:
            self._expect_end()
        lists = self._is_listing_due()
        sight = await self._look(Question(self._folder, self._files, lists, withdraws, cancels))
        state, listing = sight.state, sight.listing
        if listing:
            self._listing, self._listed = listing, time.monotonic()
        self._id = self._id or state.id  # it may have got through, though its submission failed
        if self._id is None:
            return await self._unsubmitted(sight)
        entry = self._listing.entries.get(self._folder)
        is_over = bool(listing and not listing.trouble and (entry is None or entry.is_over))
        self._was_ended |= cancels and not state.outcome and bool(listing)
        await self._note_start(self._id, state, is_over=is_over)
        self._end_if_late(state)
        if not (is_over or self._is_known_by_files(state, listing)):
            return None
        outcome = self._system.outcome(self._id, state, entry, attempt.log_path)
        is_own_success = outcome.cause is Cause.SUCCEEDED and not self._was_ended
        if attempt.early_end and (state.has_overrun or (cancels and not is_own_success)):
            ended = outcome.ended if state.has_overrun else None  # the Hub may have been away
            return attempt.early_end._replace(exit_code=outcome.exit_code, ended=ended)
        return outcome

    def _end_if_late(self, state: State) -> None:
        if (limit := self._attempt.job.timeout) and self._began is not None:
            left = min(self._began + limit - self._machine.clock(), limit)
            self._deadline = self._deadline or time.monotonic() + left
            if state.has_overrun or (time.monotonic() > self._deadline and not state.outcome):
                self._attempt.end_early(timed_out(limit))

    def _is_known_by_files(self, state: State, listing: Listing | None) -> bool:
        """A batch system may know more: a script exits 0 though a child was killed for memory."""
        if state.outcome is None:
            return False
        self._expect_end()
        needs_listing = self._system.is_batch or self._attempt.early_end
        return not needs_listing or bool(listing and listing.trouble)

    async def _unsubmitted(self, sight: Sight) -> Outcome | None:
        """If it got through all the same it can no longer run, and a listing has had it cancelled."""
        state, listing = sight.state, sight.listing
        if listing is None or not (state.is_withdrawn or self._folder not in listing.entries):
            return None
        if state.submitter and state.submit_status is None:
            kill = job_folder.killing_the_submitter(self._folder, state.submitter[0])
            await self._polls[0].host.run(kill)
        if self._attempt.early_end:
            return self._attempt.early_end
        log.warning("Job %d was not submitted: %s", self._attempt.job.id, self._refusal)
        if not state.exists:
            return lost(f"Its folder, {self._folder}, is gone from its host.")
        return failed(self._refusal or "")

    async def _look(self, question: Question) -> Sight:
        """Through any host that sees the folder. Only a process's own machine can list or end it."""
        trouble, found = None, None
        for poll in list(self._polls):
            try:
                sight = await poll.look(question)
            except Unreachable as error:
                trouble = trouble or str(error)
                continue
            if not (sight.state.exists or poll is self._first):
                continue
            _, machine = sight.state.submitter or ("", sight.machine)
            if self._system.is_batch or machine == sight.machine:
                self._polls.sort(key=lambda each: each is not poll)
                trouble, found = None, (poll, sight)
                break
            found = found or (poll, sight._replace(listing=None))
            trouble = trouble or f"It runs on {machine!r}, but ssh now leads to {sight.machine!r}."
        if found is None:
            raise Unreachable(trouble)
        poll, sight = found
        await self._tend_files(poll.host, sight.sizes)
        if not self._system.is_batch and (unlisted := (sight.listing or self._listing).trouble):
            trouble = trouble or f"Its host's processes cannot be listed or ended: {unlisted}"
        await note_trouble(self._attempt, trouble)
        return sight

    async def _tend_files(self, host: Host, sizes: Mapping[str, int]) -> None:
        for path, copy in self._copies.items():
            await files.catch_up(host, path, sizes.get(path, 0), copy)
        for path in (f"{self._folder}/log", *self._streams):
            if (size := sizes.get(path, 0)) > self._over_cap.get(path, logs.CAP):
                await host.run(files.punching(path, size))
                self._over_cap[path] = size

    def _expect_end(self) -> None:
        if not self._is_leaving:
            self._is_leaving, self._changed = True, time.monotonic()
            self._stir()

    def _is_listing_due(self) -> bool:
        route, quiet_for = self._route, self._listed - self._changed
        intervals = route.submission_intervals if self._began is None else route.execution_intervals
        usual = min(max(quiet_for / 4, SOONEST_LISTING), LATEST_LISTING)
        since = time.monotonic() - max(self._listed, self._changed)
        if self._is_leaving:
            return quiet_for < 0 or since >= usual
        return since >= (_interval_at(intervals, quiet_for) if intervals else usual)

    def _stir(self) -> None:
        self._polls[0].stir()

    async def _note_start(self, id: str, state: State, *, is_over: bool) -> None:
        if self._began is not None:
            return
        job, store, jobs = self._attempt.job, self._machine.store, self._machine.jobs
        entry, trouble = self._listing.entries.get(self._folder), self._listing.trouble
        if state.began is not None or (entry and entry.has_succeeded):
            self._began = began = state.began or self._machine.clock()
            await store.insist(lambda tx: jobs.begin(tx, job, began, id))
            self._changed = time.monotonic()
            self._stir()
        elif not is_over and (why := self._system.why_pending(id, entry, trouble)) != self._pending:
            self._pending = why
            await store.insist(lambda tx: jobs.note_pending(tx, job, id, why))


async def note_trouble(attempt: Attempt, trouble: str | None) -> None:
    if trouble != attempt.job.error:
        job = attempt.job = attempt.job._replace(error=trouble)
        await attempt.machine.store.insist(lambda tx: lifecycle.note_trouble(tx, job, trouble))


def _interval_at(intervals: Sequence[float], elapsed: float) -> float:
    ends = zip(intervals, accumulate(intervals), strict=True)
    return next((interval for interval, end in ends if elapsed < end), intervals[-1])
