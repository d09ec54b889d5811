"""Following a process through its status file, which works whether or not the Hub started it.

The process holds a lock on the file. It writes `pid N` before the work, and `exit N` or
`outcome JSON` after it. So an outcome means finished, a held lock means running, a free lock with
only a pid means lost, and no pid means never begun, unless the machine has restarted since.
"""

import asyncio
import fcntl
import json
import os
import signal
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil

from tockwork_server.jobs import logs
from tockwork_server.jobs.attempt import Attempt
from tockwork_server.jobs.model import Outcome

SLOWEST_LOOK = 0.25
LAST_OUTPUT = 1.0  # how long the log may take to drain, where a child left behind holds it open


@dataclass(frozen=True)
class Status:
    held: bool = False
    pid: int | None = None
    outcome: Outcome | None = None


def read(path: Path) -> Status:
    try:
        file = path.open("rb", 0)
    except FileNotFoundError:
        return Status()
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            held = False
        except BlockingIOError:
            held = True
        whole_lines = file.read().decode(errors="replace").split("\n")[:-1]
        written = os.fstat(file.fileno()).st_mtime
    said = dict(line.split(" ", 1) for line in whole_lines if " " in line)
    outcome = None
    if "outcome" in said:
        outcome = Outcome(**json.loads(said["outcome"]), ended=written)
    elif "exit" in said:
        outcome = replace(_of_exit(int(said["exit"])), ended=written)
    return Status(held, int(said["pid"]) if "pid" in said else None, outcome)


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
            drained_by = drained_by or time.monotonic() + LAST_OUTPUT
            if not status.held or (exited and exited.done()) or time.monotonic() > drained_by:
                return status.outcome
        elif not status.held:
            vanished = "Its process vanished and left no exit status."
            return Outcome("lost", error=vanished) if status.pid else None
        elif attempt.stop.done() and status.pid:
            await end_group(status.pid, attempt.hub.node.settings["kill_grace"])
            last = read(attempt.status_path).outcome
            return replace(attempt.stop.result(), exit_code=last.exit_code if last else None)
        await pause(attempt, exited)


async def pause(attempt: Attempt, exited: asyncio.Future[Any] | None) -> None:
    """Wait a little for news of the attempt, and keep its log within the cap."""
    news = [future for future in (exited, attempt.stop) if future and not future.done()]
    if not news or attempt.stop.done():
        await asyncio.sleep(0.02)
    elif not (await asyncio.wait(news, timeout=SLOWEST_LOOK, return_when="FIRST_COMPLETED"))[0]:
        logs.punch(attempt.log_path)


def reason_not_to_begin(attempt: Attempt) -> Outcome | None:
    if attempt.resumed and (attempt.job.started or 0) < psutil.boot_time():
        # The file may not have reached the disk, so its silence proves nothing.
        return Outcome("lost", error="The machine restarted while the job was running.")
    return attempt.stop.result() if attempt.stop.done() else None


async def end_group(group: int, grace: float) -> None:
    """TERM a process group, then KILL what is left of it after the grace."""
    deadline = time.monotonic() + grace
    signal_group(group, signal.SIGTERM)
    signal_group(group, signal.SIGCONT)
    while _is_alive(group) and time.monotonic() < deadline:
        await asyncio.sleep(0.05)
    signal_group(group, signal.SIGKILL)


def signal_group(group: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def _is_alive(group: int) -> bool:
    # Signal 0 would count zombies, which in a container may never be reaped.
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getpgid(pid) == group and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                return True
    return False


def _of_exit(code: int) -> Outcome:
    if code == 0:
        return Outcome("succeeded", exit_code=0)
    hint = ""
    with suppress(ValueError):
        hint = f", as after {signal.Signals(code - 128).name}"
    return Outcome("failed", error=f"It exited with status {code}{hint}.", exit_code=code)
