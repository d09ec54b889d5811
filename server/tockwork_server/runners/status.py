"""Following a process through its status file, which works whether or not the Hub started it.

The process holds a lock on the file. It writes `pid N` before the work, and `exit N`, `unstarted ERRNO`
or `outcome JSON` after it. So an outcome means finished, a held lock means running, a free lock with
only a pid means lost, and no pid means never begun, unless the machine has restarted since.

A Python worker writes `next ID` before each job of a batch. The Hub may append `STOP` at any moment,
and then no job begins whose line was not whole.
"""

import asyncio
import errno
import fcntl
import json
import os
import signal
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from tockwork_server.jobs import logs
from tockwork_server.jobs.model import Cause, Outcome, failed, lost
from tockwork_server.runners import moved
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.python_link import WorkerOutcome

STOP = b"\0"  # one byte, which a full disk cannot cut short, nor spoil a line with
SLOWEST_LOOK = 0.25
LAST_OUTPUT = 1.0  # how long the log may take to drain, where a child left behind holds it open
SLOWEST_START = 30  # seconds from a claim to the start of the process that serves it


@dataclass
class Status:
    held: bool = False
    pid: int | None = None
    job: int | None = None  # the last that a worker began
    outcome: Outcome | None = None
    earlier: dict[int, Outcome | None] = field(default_factory=dict)  # the jobs before it


def read(path: Path) -> Status:
    try:
        file = path.open("rb", 0)
    except FileNotFoundError:
        return Status()
    with file:
        status = Status()
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            status.held = True
        content = file.read()
        written = os.fstat(file.fileno()).st_mtime
    whole_lines = content.replace(STOP, b"").decode(errors="replace").split("\n")[:-1]
    before_stop = content.partition(STOP)[0].count(b"\n")
    for number, line in enumerate(whole_lines):
        (word, _, rest), is_stopped = line.partition(" "), number >= before_stop
        if word == "pid" and not is_stopped:
            status.pid = int(rest)
        elif word == "next" and not is_stopped:
            if status.job:
                status.earlier[status.job] = status.outcome
            status.job, status.outcome = int(rest), None
        elif word == "exit":
            status.outcome = of_exit(int(rest))._replace(ended=written)
        elif word == "unstarted":
            code = 127 if int(rest) == errno.ENOENT else 126  # as a shell gives
            error = f"It could not be started: {os.strerror(int(rest))}."
            status.outcome = Outcome(Cause.UNRUNNABLE, error=error, exit_code=code)
        elif word == "outcome":
            with suppress(ValueError):  # a power cut can spoil it
                status.outcome = of_worker(json.loads(rest), written)
    return status


def of_worker(said: WorkerOutcome, ended: float) -> Outcome:
    if said["state"] == "succeeded":
        return Outcome(Cause.SUCCEEDED, said["result"], None, None, ended)
    return Outcome(Cause.FAILED, said.get("result"), said["error"], None, ended, said["hopeless"])


async def follow(attempt: Attempt, exited: asyncio.Future[Any] | None = None) -> Outcome | None:
    """Wait for the outcome, or return None if the attempt never began.

    `exited` saves the wait for the next look, where the process is the Hub's own child.
    """
    drained_by = None
    if exited and not exited.done():
        await pause(attempt, exited)  # a look before any news would seldom find an end
    while True:
        status = read(attempt.status_path)
        if status.outcome:
            if attempt.resumed and _was_being_ended(attempt, status.outcome):
                await end_processes(attempt, None)
            drained_by = drained_by or time.monotonic() + LAST_OUTPUT
            if not status.held or (exited and exited.done()) or time.monotonic() > drained_by:
                return status.outcome
        elif not status.held:
            return await _outlive(attempt, status.pid) if status.pid else None
        elif attempt.early_end and status.pid:
            await end_processes(attempt, status.pid)
            last = read(attempt.status_path).outcome
            return attempt.early_end._replace(exit_code=last.exit_code if last else None)
        await pause(attempt, exited)


async def pause(attempt: Attempt, exited: asyncio.Future[Any] | None) -> None:
    """Wait a little for news of the attempt, and keep its log within the cap."""
    news = [future for future in (exited, attempt.stop) if future and not future.done()]
    if attempt.early_end:
        await asyncio.sleep(0.02)
    elif not (await asyncio.wait(news, timeout=SLOWEST_LOOK, return_when="FIRST_COMPLETED"))[0]:
        logs.punch(attempt.log_path)


def reason_not_to_begin(attempt: Attempt) -> Outcome | None:
    if attempt.resumed and (attempt.job.started or 0) < psutil.boot_time():
        # The file may not have reached the disk, so its silence proves nothing.
        return lost("The machine restarted while the job was running.")
    return attempt.early_end


async def end_processes(attempt: Attempt, session: int | None) -> None:
    machine = attempt.machine
    grace, files = machine.settings.node["kill_grace"], (attempt.status_path, attempt.log_path)
    await machine.processes.end(session, attempt.mark, grace, files)


def _was_being_ended(attempt: Attempt, outcome: Outcome) -> bool:
    """An earlier Hub may have died after its TERM, and before the KILL for those that sat it out."""
    job = attempt.job
    ran_for = (outcome.ended or 0) - (job.started or 0)
    return bool(job.cancelled_by or (job.timeout and ran_for >= job.timeout))


async def _outlive(attempt: Attempt, pid: int) -> Outcome:
    """For an attempt that has lost its file. No retry may overlap what is left of it.

    Its first process lives on if the base folder was copied away from under it, and is waited for.
    """
    with (
        moved.held_by(pid, attempt.status_path) as status_file,
        moved.held_by(pid, attempt.log_path) as log,
    ):
        while True:
            is_alive = _is_its_process(attempt, pid)
            found = read(status_file) if status_file else Status()
            if found.outcome and is_alive:
                await asyncio.sleep(SLOWEST_LOOK)  # for its last output
            await asyncio.to_thread(moved.catch_up, log, attempt.log_path)
            if found.outcome and found.job in (None, attempt.job.id):
                return found.outcome
            if attempt.early_end or not is_alive:
                break
            await pause(attempt, None)
    await end_processes(attempt, pid if is_alive else None)
    if is_alive and attempt.early_end:
        return attempt.early_end
    return lost("Its process vanished and left no exit status.")


def _is_its_process(attempt: Attempt, pid: int) -> bool:
    """False also for a later process that has got the same pid."""
    claimed = attempt.job.started or 0
    with suppress(OSError, psutil.Error):
        process = psutil.Process(pid)
        is_leader = os.getsid(pid) == pid and process.status() != psutil.STATUS_ZOMBIE
        is_as_old = psutil.boot_time() <= claimed > process.create_time() - SLOWEST_START
        mark, family = attempt.mark.as_variables().items(), (process, *process.children())
        return is_leader and (is_as_old or any(mark <= it.environ().items() for it in family))
    return False


def of_exit(code: int) -> Outcome:
    if code == 0:
        return Outcome(Cause.SUCCEEDED, exit_code=0)
    hint = ""
    with suppress(ValueError):
        hint = f", as after {signal.Signals(code - 128).name}"
    return failed(f"It exited with status {code}{hint}.", code)
