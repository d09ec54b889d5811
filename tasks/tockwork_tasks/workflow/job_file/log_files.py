"""The files of one try, in log/job/POINT/TASK/01, under Cylc's names."""

import asyncio
import os
import shlex
import signal
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from tockwork_server.jobs import logs
from tockwork_server.jobs.model import Cause, Job, Outcome
from tockwork_server.runners.transport import files

_LOOK_EVERY = 1.0  # seconds
_ENDINGS = {Cause.SUCCEEDED: "SUCCEEDED", Cause.CANCELLED: "TERM", Cause.TIMED_OUT: "XCPU"}
SIGNALLED = {128 + signal.SIGTERM: "TERM", 128 + signal.SIGXCPU: "XCPU"}  # by exit status


def streams(folder: Path) -> tuple[Path, Path]:
    """The copies of the job's standard output and standard error."""
    return folder / "job.out", folder / "job.err"


@asynccontextmanager
async def capped(folder: Path, log: Path) -> AsyncIterator[None]:
    """Around a job. Keeps its streams within the cap of its log, which has both and so is larger."""
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def too_large() -> list[Path]:
        candidates = streams(folder) if logs.is_over_cap(log) else ()
        return [each for each in candidates if logs.is_over_cap(each) and not each.is_symlink()]

    def look() -> None:
        nonlocal timer
        timer = loop.call_later(_LOOK_EVERY, look)
        for stream in too_large():
            logs.punch(stream)

    timer = loop.call_later(_LOOK_EVERY, look)
    try:
        yield
    finally:
        timer.cancel()
    for stream in too_large():
        await logs.seal(stream)


def begin(folder: Path, job_file: str, job: Job, runner: str, *, resumed: bool) -> None:
    """Write the job file and the start of job.status, and make this try NN."""
    try:
        folder.mkdir(parents=True)
    except FileExistsError:
        if resumed and (folder / "job.status").exists():
            return
        for stale in () if resumed else streams(folder):  # as from before a backup was restored
            stale.unlink(missing_ok=True)
    (folder / "job").write_bytes(job_file.encode())
    status = f"CYLC_JOB_RUNNER_NAME={runner}\n"
    status += f"CYLC_JOB_RUNNER_SUBMIT_TIME={_utc(job.created)}\n"
    (folder / "job.status").write_bytes(status.encode())
    latest = folder.with_name("NN")
    with suppress(OSError):
        try:
            latest.symlink_to(folder.name)
        except FileExistsError:
            latest.unlink()
            latest.symlink_to(folder.name)


def beginning(folder: Path, there: str) -> str:
    """Bash that gives a remote host what `begin` has written here."""
    texts = {name: (folder / name).read_bytes().decode() for name in ("job", "job.status")}
    enter = f"mkdir -p {shlex.quote(there)}; cd {shlex.quote(there)}"
    return f"{enter}; ln -sfn {folder.name} ../NN\n{files.writing(texts)}"


def end(folder: Path, outcome: Outcome, now: float) -> None:
    """Finish job.status, unless a task has removed it."""
    how = _ENDINGS.get(outcome.cause) or SIGNALLED.get(outcome.exit_code or 0, "ERR")
    lines = f"CYLC_JOB_EXIT={how}\nCYLC_JOB_EXIT_TIME={_utc(outcome.ended or now)}\n"
    with suppress(OSError):
        file = os.open(folder / "job.status", os.O_WRONLY | os.O_APPEND)
        try:
            os.write(file, lines.encode())
        finally:
            os.close(file)


def has_ended(folder: Path) -> bool:
    with suppress(OSError):
        return b"\nCYLC_JOB_EXIT_TIME=" in (folder / "job.status").read_bytes()
    return False


def _utc(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))
