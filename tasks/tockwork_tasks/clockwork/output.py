"""What a run has printed, for its notices.

Every role reads notices, so they have the log as the least role is shown it.
"""

import hashlib
import re
from contextlib import suppress
from typing import NamedTuple

from tockwork_server.jobs import logs
from tockwork_server.jobs import queries as job_table
from tockwork_server.jobs.model import Job
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader
from tockwork_tasks.job.log import open_log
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
    try:
        with open_log(hub, db, job, job.attempt) as log:
            part = logs.excerpt(
                log,
                offset=0,
                tail=amount.lines,
                most=amount.size,
                finished=job.is_final,
                hide_code=True,
            )
    except OSError:  # a Python job that prints nothing has no log
        return ""
    text = _CONTROLS.sub("", re.sub(r"\r\n?", "\n", part.text)).rstrip()
    heading = f"The end of {whose}" if part.start else whose.capitalize()
    return f"\n\n{heading}:\n{text}" if text else ""


def digest(hub: Parts, db: Reader, job: Job) -> str | None:
    with suppress(OSError), open_log(hub, db, job, job.attempt) as log:
        if log.size:
            ends = log.read(0, COMPARED) + log.read(max(log.size - COMPARED, 0), COMPARED)
            return f"{log.size}:{hashlib.sha256(ends).hexdigest()[:32]}"
    return None
