"""One attempt in Slurm, from its submission to its end."""

import asyncio
import logging
import math
import shutil
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from tockwork_server.jobs import logs
from tockwork_server.jobs.model import Cause, End, Job, Outcome, timed_out
from tockwork_server.runners import status
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.machine import Machine
from tockwork_server.runners.runner import Runner
from tockwork_server.runners.slurm import copies, directives, ending, submission
from tockwork_server.runners.slurm.folder import Folder
from tockwork_server.runners.slurm.queue import Entry, Queue

log = logging.getLogger(__name__)

QUICKEST_LOOK, SLOWEST_LOOK = 0.1, 2.0  # seconds between looks at the job's files
SLOWEST_CANCEL = 60  # seconds; twice Slurm's usual KillWait


class Slurm(Runner):
    name = "Slurm"

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._queue = Queue(machine)

    async def run(self) -> None:
        await self._queue.run()

    async def submit(
        self,
        attempt: Attempt,
        options: list[str],
        argv: Sequence[str],
        env: Mapping[str, str],
        cwd: Path,
        exit_copy: Path | None = None,
    ) -> Outcome:
        """Submit the program, with options from `directives.as_words`, and wait for its end."""
        job, folder = attempt.job, self._folder(attempt.job)
        usual = [f"--job-name=tockwork.{job.id}"]
        if job.timeout and not directives.has_time_limit(options):
            minutes, seconds = divmod(math.ceil(job.timeout), 60)
            usual.append(f"--time={minutes}:{seconds:02}")
        async with self._machine.commands.turn() as timeout:
            if not submission.has_begun(folder):
                if outcome := status.reason_not_to_begin(attempt):
                    return outcome
                variables = {**env, **attempt.variables()}
                folder.fill(argv, variables, cwd, exit_copy, copies.redirections(options))
                logs.create(attempt.log_path).close()
                submission.begin(attempt, folder, [*usual, *options])
            await submission.wait(attempt, folder, timeout)
        return await self._follow(attempt, folder)

    async def resume(self, attempts: Sequence[Attempt]) -> list[End] | None:
        [attempt] = attempts
        if not submission.has_begun(folder := self._folder(attempt.job)):
            return None
        if status.read(folder.submission).held:
            async with self._machine.commands.turn() as timeout:
                await submission.wait(attempt, folder, timeout)
        return [End(attempt.job, await self._follow(attempt, folder))]

    def has_begun(self, job: Job) -> bool:
        return submission.has_begun(self._folder(job))

    def tidy(self, job: Job) -> None:
        shutil.rmtree(self._folder(job).path, ignore_errors=True)

    async def end_strays(self, running: Sequence[Job]) -> list[tuple[int, int]]:
        """A poll cancels a job whose folder is gone. This waits for its end, unless squeue fails."""
        found = set(self._machine.home.slurm.glob("[0-9]*.[0-9]*.*"))
        strays = found - {self._folder(job).path for job in running}
        for path in strays:
            shutil.rmtree(path, ignore_errors=True)
        queue, deadline = self._queue, time.monotonic() + SLOWEST_CANCEL
        since = queue.stir() if strays else 0
        while strays and time.monotonic() < deadline:
            queue.want()
            await asyncio.sleep(QUICKEST_LOOK)
            if queue.tried > since:
                alive = (path for path, entry in queue.entries.items() if not entry.is_over)
                strays.intersection_update(() if queue.trouble else alive)
        return []

    def _folder(self, job: Job) -> Folder:
        return Folder.of(self._machine.home, job)

    async def _follow(self, attempt: Attempt, folder: Folder) -> Outcome:
        answer, queue = submission.answer(folder), self._queue
        if id := answer.id or attempt.job.external_id:
            return await _Follower(attempt, queue, folder, id).outcome()
        if not folder.withdraw():  # it got through, and is running
            while (start := folder.start()) is None:
                await asyncio.sleep(QUICKEST_LOOK)
            return await _Follower(attempt, queue, folder, start[0]).outcome()
        # It may have got through all the same. If so it can no longer run, and a poll cancels it.
        log.warning("Job %d was not submitted: %s", attempt.job.id, answer.error)
        folder.ask_to_end()
        since = queue.stir()
        while queue.tried < since:
            queue.want()
            await asyncio.sleep(QUICKEST_LOOK)
        return attempt.early_end or Outcome(Cause.FAILED, error=answer.error)


class _Follower:
    def __init__(self, attempt: Attempt, queue: Queue, folder: Folder, id: str) -> None:
        self._attempt, self._folder, self._id = attempt, folder, id
        self._machine, self._queue = attempt.machine, queue
        self._since = self._queue.stir()  # an earlier poll proves nothing
        self._began = None if attempt.job.pending else attempt.job.started
        self._pending = attempt.job.pending
        self._own: Outcome | None = None  # what the work left
        self._is_ending = False
        self._deadline: float | None = None  # by time.monotonic, which does not leap

    async def outcome(self) -> Outcome:
        while (outcome := await self._look()) is None:
            self._queue.want()
            logs.punch(self._attempt.log_path)
            quiet_for = time.monotonic() - self._since
            await asyncio.sleep(min(max(quiet_for / 10, QUICKEST_LOOK), SLOWEST_LOOK))
        if self._is_ending:
            return self._attempt.stop.result()._replace(exit_code=outcome.exit_code)
        return outcome

    async def _look(self) -> Outcome | None:
        # Slurm's word is taken before the files are read, since a job writes them before it leaves.
        queue = self._queue
        entry = queue.entries.get(self._folder.path)
        is_over = entry.is_over if entry else queue.listed > self._since
        is_unheard = bool(queue.trouble) and queue.tried > self._since
        own = status.read(self._folder.ended).outcome
        await self._note_start(entry, is_over=is_over)
        if own and not self._own:
            self._own, self._since, is_unheard = own, queue.stir(), False
        # Slurm may know more: a script exits 0 though one of its children was killed for memory.
        if is_over or (own and is_unheard):
            log_path, began = self._attempt.log_path, self._began is not None
            return ending.outcome(self._id, own, entry, log_path, began=began)
        if not (own or self._is_ending):
            self._end_if_due()
        return None

    async def _note_start(self, entry: Entry | None, *, is_over: bool) -> None:
        if self._began is not None:
            return
        job, store, jobs = self._attempt.job, self._machine.store, self._machine.jobs
        start = self._folder.start()
        if start or (entry and entry.state == "COMPLETED"):
            self._began = began = start[1] if start else self._machine.clock()
            await store.insist(lambda tx: jobs.begin(tx, job, began, self._id))
            self._since = time.monotonic()
        elif not is_over and (pending := self._why_pending(entry)) != self._pending:
            self._pending = pending
            await store.insist(lambda tx: jobs.note_pending(tx, job, self._id, pending))

    def _why_pending(self, entry: Entry | None) -> str:
        waits = f"It waits in Slurm's queue, as job {self._id}."
        if self._queue.trouble:
            return f"{waits} squeue is failing, so the reason is not known: {self._queue.trouble}"
        if entry and entry.reason != "None":
            return f"{waits} Slurm's reason: {entry.reason}."
        return waits

    def _end_if_due(self) -> None:
        attempt, limit = self._attempt, self._attempt.job.timeout
        if limit and self._began is not None:
            left = min(self._began + limit - self._machine.clock(), limit)
            self._deadline = self._deadline or time.monotonic() + left
            if time.monotonic() > self._deadline:
                attempt.end_early(timed_out(limit))
        if attempt.stop.done():
            self._folder.ask_to_end()
            self._is_ending, self._since = True, self._queue.stir()
