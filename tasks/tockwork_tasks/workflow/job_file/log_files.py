"""The files of one try, in log/job/POINT/TASK/01, under Cylc's names."""

import os
import shlex
import time
from contextlib import suppress
from pathlib import Path

from tockwork_server.jobs.model import Cause, Job, Outcome
from tockwork_server.runners.transport import files

_ENDINGS = {Cause.SUCCEEDED: "SUCCEEDED", Cause.CANCELLED: "TERM", Cause.TIMED_OUT: "XCPU"}


def streams(folder: Path) -> tuple[Path, Path]:
    """The copies of the job's standard output and standard error."""
    return folder / "job.out", folder / "job.err"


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
    status = f"CYLC_JOB_RUNNER_NAME={runner}\nCYLC_JOB_ID={job.id}\n"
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
    """Bash that gives a far host what `begin` has written here."""
    texts = {name: (folder / name).read_bytes().decode() for name in ("job", "job.status")}
    enter = f"mkdir -p {shlex.quote(there)}; cd {shlex.quote(there)}"
    return f"{enter}; ln -sfn {folder.name} ../NN\n{files.writing(texts)}"


def end(folder: Path, outcome: Outcome, now: float) -> None:
    """Finish job.status, unless a task has removed it."""
    how = _ENDINGS.get(outcome.cause, "ERR")
    lines = f"CYLC_JOB_EXIT={how}\nCYLC_JOB_EXIT_TIME={_utc(outcome.ended or now)}\n"
    with suppress(OSError):
        file = os.open(folder / "job.status", os.O_WRONLY | os.O_APPEND)
        try:
            os.write(file, lines.encode())
        finally:
            os.close(file)


def _utc(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))
