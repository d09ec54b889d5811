"""One attempt in Slurm, from its submission to its end."""

import asyncio
import logging
import math
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from tockwork_server.jobs import lifecycle, logs
from tockwork_server.jobs.attempt import Attempt
from tockwork_server.jobs.model import Outcome, timed_out
from tockwork_server.runners import status
from tockwork_server.runners.slurm import copies, directives, ending, submission
from tockwork_server.runners.slurm.folder import Folder
from tockwork_server.runners.slurm.queue import Entry

log = logging.getLogger(__name__)

QUICKEST_LOOK, SLOWEST_LOOK = 0.1, 2.0  # seconds between looks at the job's files


async def run(
    attempt: Attempt,
    options: list[str],
    argv: Sequence[str],
    env: Mapping[str, str],
    cwd: Path,
    exit_copy: Path | None = None,
) -> Outcome:
    """Submit the program, with options from `directives.as_words`, and wait for its end."""
    job = attempt.job
    folder = Folder.of(attempt.hub.home, job)
    usual = [f"--job-name=tockwork.{job.id}"]
    if job.timeout and not directives.has_time_limit(options):
        minutes, seconds = divmod(math.ceil(job.timeout), 60)
        usual.append(f"--time={minutes}:{seconds:02}")
    async with attempt.hub.commands.turn() as timeout:
        if not submission.has_begun(folder):
            if outcome := status.reason_not_to_begin(attempt):
                return outcome
            variables = {**env, **attempt.variables()}
            folder.fill(argv, variables, cwd, exit_copy, copies.redirections(options))
            logs.create(attempt.log_path).close()
            submission.begin(attempt, folder, [*usual, *options])
        await submission.wait(attempt, folder, timeout)
    return await _follow(attempt, folder)


async def resume(attempt: Attempt) -> Outcome | None:
    """Wait for the outcome, or return None if sbatch was never called."""
    folder = Folder.of(attempt.hub.home, attempt.job)
    if not submission.has_begun(folder):
        return None
    if status.read(folder.submission).held:
        async with attempt.hub.commands.turn() as timeout:
            await submission.wait(attempt, folder, timeout)
    return await _follow(attempt, folder)


def tidy(attempt: Attempt) -> None:
    """Only once the end is recorded, or else a restart would submit the job again."""
    shutil.rmtree(Folder.of(attempt.hub.home, attempt.job).path, ignore_errors=True)


async def _follow(attempt: Attempt, folder: Folder) -> Outcome:
    answer = submission.answer(folder)
    if id := answer.id or attempt.job.slurm_id:
        return await _Follower(attempt, folder, id).outcome()
    if not folder.withdraw():  # it got through, and is running
        while (start := folder.start()) is None:
            await asyncio.sleep(QUICKEST_LOOK)
        return await _Follower(attempt, folder, start[0]).outcome()
    # It may have got through all the same. If so it can no longer run, and a poll cancels it.
    log.warning("Job %d was not submitted: %s", attempt.job.id, answer.error)
    folder.ask_to_end()
    queue = attempt.hub.slurm
    since = queue.stir()
    while queue.tried < since:
        queue.want()
        await asyncio.sleep(QUICKEST_LOOK)
    return attempt.stop.result() if attempt.stop.done() else Outcome("failed", error=answer.error)


class _Follower:
    def __init__(self, attempt: Attempt, folder: Folder, id: str) -> None:
        self._attempt, self._folder, self._id = attempt, folder, id
        self._hub, self._queue = attempt.hub, attempt.hub.slurm
        self._since = self._queue.stir()  # an earlier poll proves nothing
        self._began = None if attempt.job.pending else attempt.job.started
        self._pending = attempt.job.pending
        self._own: Outcome | None = None  # what the work left
        self._is_ending = False

    async def outcome(self) -> Outcome:
        job_type = self._hub.job_types.get(self._attempt.job.command)
        if not (job_type and job_type.listen):
            return await self._outcome()
        listening = asyncio.create_task(job_type.listen(self._attempt))
        try:
            return await self._outcome()
        finally:
            listening.cancel()

    async def _outcome(self) -> Outcome:
        while (outcome := await self._look()) is None:
            self._queue.want()
            logs.punch(self._attempt.log_path)
            quiet_for = time.monotonic() - self._since
            await asyncio.sleep(min(max(quiet_for / 10, QUICKEST_LOOK), SLOWEST_LOOK))
        if self._is_ending:
            return replace(self._attempt.stop.result(), exit_code=outcome.exit_code)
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
        # After a failure, Slurm may know more of the cause.
        if is_over or (own and (own.exit_code == 0 or is_unheard)):
            log_path, began = self._attempt.log_path, self._began is not None
            return ending.outcome(self._id, own, entry, log_path, began=began)
        if not (own or self._is_ending):
            self._end_if_due()
        return None

    async def _note_start(self, entry: Entry | None, *, is_over: bool) -> None:
        if self._began is not None:
            return
        job, store = self._attempt.job, self._hub.store
        start = self._folder.start()
        if start or (entry and entry.state == "COMPLETED"):
            self._began = began = start[1] if start else self._hub.clock()
            await store.insist(lambda tx: lifecycle.begin(self._hub, tx, job, began, self._id))
            self._since = time.monotonic()
        elif not is_over and (pending := self._why_pending(entry)) != self._pending:
            self._pending = pending
            await store.insist(partial(lifecycle.wait_in_slurm, self._hub, job, self._id, pending))

    def _why_pending(self, entry: Entry | None) -> str:
        waits = f"It waits in Slurm's queue, as job {self._id}."
        if self._queue.trouble:
            return f"{waits} squeue is failing, so the reason is not known: {self._queue.trouble}"
        if entry and entry.reason != "None":
            return f"{waits} Slurm's reason: {entry.reason}."
        return waits

    def _end_if_due(self) -> None:
        attempt, limit = self._attempt, self._attempt.job.timeout
        if limit and self._began is not None and self._hub.clock() > self._began + limit:
            attempt.end_early(timed_out(limit))
        if attempt.stop.done():
            self._folder.ask_to_end()
            self._is_ending, self._since = True, self._queue.stir()
