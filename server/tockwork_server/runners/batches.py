"""The files that the jobs of a batch share: a status file, and one for the present job's output.

The worker moves the output aside after a job that has printed. So a job that prints nothing costs
no file of its own.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tockwork_server.home import Home
from tockwork_server.jobs import logs
from tockwork_server.jobs.model import End, Job
from tockwork_server.runners import status
from tockwork_server.runners.attempt import Attempt


def output_path(home: Home, job: Job) -> Path:
    """A lone job writes to its own log."""
    if job.batch is None:
        return logs.path_of(home, job.id, job.attempt)
    return logs.path_of(home, job.batch, 0).with_suffix(f".{job.started}.out")


def split(attempts: Sequence[Attempt]) -> tuple[list[End], Attempt | None]:
    """See that no more of a batch begins. Gives the last job that did, and the ends of the others."""
    first = attempts[0]
    if first.job.batch is None:
        return [], first
    _stop(first.status_path)
    found = status.read(first.status_path)
    ends, last = [], None
    for attempt in attempts:
        if attempt.job.id == found.job:
            last = attempt
            take_log(attempt, is_last=True)
        elif attempt.job.id in found.earlier:
            take_log(attempt, is_last=False)
            ends.append(End(attempt.job, found.earlier[attempt.job.id]))
        else:
            is_lost = attempt.resumed and not attempt.early_end
            ends.append(End(attempt.job, status.reason_not_to_begin(attempt) if is_lost else None))
    return ends, last


def _stop(status_path: Path) -> None:
    with suppress(FileNotFoundError):  # a worker makes none
        file = os.open(status_path, os.O_WRONLY | os.O_APPEND)
        try:
            os.write(file, status.STOP)
        finally:
            os.close(file)


def take_log(attempt: Attempt, *, is_last: bool) -> None:
    """Give a job of a batch its log. The last one begun may still be writing to the shared file."""
    if attempt.job.batch is None:
        return
    attempt.has_log = True
    shared = output_path(attempt.machine.home, attempt.job)
    own = shared.with_name(f"{shared.name}.{attempt.job.id}")
    with suppress(OSError):
        attempt.log_path.parent.mkdir(exist_ok=True)
        if is_last and not own.exists():
            attempt.log_path.hardlink_to(shared)
    with suppress(OSError):
        own.replace(attempt.log_path)
        own.unlink()  # `replace` leaves both names of one file
