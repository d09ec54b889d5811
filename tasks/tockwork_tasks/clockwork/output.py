"""What a run has printed, for its notices.

Every role reads notices, so they have the log as the least role is shown it.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tockwork_server.jobs import logs
from tockwork_server.jobs import queries as job_table
from tockwork_server.jobs.log_copies import Copy
from tockwork_server.jobs.model import Job
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader
from tockwork_tasks.job.why import progress_of

COMPARED = 2**20  # bytes at each end of a log

_CONTROLS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Amount(NamedTuple):
    lines: int
    size: int


LAST_LINES = Amount(10, 1500)
WHOLE = Amount(200, 16_000)


def section(hub: Parts, db: Reader, job: Job, amount: Amount) -> str:
    """A paragraph to end a message with, or nothing if the job has printed nothing.

    A plan prints nothing itself, so this is the output of the job at which it stands.
    """
    progress, whose = progress_of(hub, db, job), "its output"
    if progress and progress.job and (awaited := job_table.find(db, progress.job)):
        job, whose = awaited, f"the output of job {awaited.id}"
    with _log_of(hub, db, job) as log:
        if log is None:
            return ""
        part = logs.excerpt(
            log,
            offset=0,
            tail=amount.lines,
            most=amount.size,
            finished=job.is_final,
            hide_code=True,
        )
    text = _CONTROLS.sub("", re.sub(r"\r\n?", "\n", part.text)).rstrip()
    heading = f"The end of {whose}" if part.start else whose.capitalize()
    return f"\n\n{heading}:\n{text}" if text else ""


def digest(hub: Parts, db: Reader, job: Job) -> str | None:
    with _log_of(hub, db, job) as log:
        if log is None or not log.size:
            return None
        ends = log.read(0, COMPARED) + log.read(max(log.size - COMPARED, 0), COMPARED)
        return f"{log.size}:{hashlib.sha256(ends).hexdigest()[:32]}"


@contextmanager
def _log_of(hub: Parts, db: Reader, job: Job) -> Iterator[logs.Log | None]:
    if job.node != hub.node.name:
        yield Copy(db, job.id, job.attempt)
        return
    try:
        file = logs.path_of(hub.home, job.id, job.attempt).open("rb")
    except OSError:  # a Python job that prints nothing has no log
        yield None
        return
    with file:
        yield logs.FileLog(file)
