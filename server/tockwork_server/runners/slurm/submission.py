"""Calling sbatch, once. It outlives the Hub, and leaves its answer in the job's folder."""

import asyncio
import os
import re
import signal
import subprocess
import time
from collections.abc import Sequence
from typing import NamedTuple

from tockwork_server.runners import children, claim_file, status
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.process_tree import signal_group
from tockwork_server.runners.slurm.folder import Folder

# Standard input is the locked status file.
_WRAPPER = 'echo "pid $$" >&0 || exit; "$@"; echo "exit $?" >&0'
_ID = re.compile(r"^(\d+)(?:;\S+)?$", re.MULTILINE)


class Answer(NamedTuple):
    id: str | None
    error: str | None = None


def has_begun(folder: Folder) -> bool:
    found = status.read(folder.submission)
    return found.held or found.pid is not None


def begin(attempt: Attempt, folder: Folder, options: Sequence[str]) -> None:
    log = str(attempt.log_path).replace("%", "%%")
    # Of two options the later wins. The first word is there for a directive that lacks its value.
    own = ["--parsable", "--parsable", "--no-requeue", f"--chdir={folder.path}"]
    own += [f"--output={log}", f"--error={log}", "--open-mode=append"]
    held = claim_file.take(folder.submission)
    if held is None:
        return
    try:
        with folder.answer.open("wb") as answer:
            child = subprocess.Popen(
                ["/bin/sh", "-c", _WRAPPER, "sh", "sbatch", *options, *own, folder.script],
                stdin=held,
                stdout=answer,
                stderr=answer,
                env=attempt.machine.environment,
                cwd=folder.path,
                start_new_session=True,
            )
    finally:
        os.close(held)
    children.reap(child)


async def wait(attempt: Attempt, folder: Folder, timeout: float) -> None:
    """Until sbatch has ended. One that overruns is killed, and so is that of a cancelled job."""
    deadline = time.monotonic() + timeout
    while (found := status.read(folder.submission)).held and not found.outcome:
        if found.pid and (time.monotonic() > deadline or attempt.stop.done()):
            signal_group(found.pid, signal.SIGKILL)
            return
        await asyncio.sleep(0.05)


def answer(folder: Folder) -> Answer:
    outcome = status.read(folder.submission).outcome
    said = folder.answer.read_text("utf-8", "replace").strip()
    if outcome is None:
        return Answer(
            None, "sbatch was killed before it answered, as after 'process pool timeout'."
        )
    if outcome.exit_code == 0 and (ids := _ID.findall(said)):
        return Answer(ids[-1])
    if outcome.exit_code == 127:
        return Answer(None, "sbatch was not found. Put Slurm's commands on the node's PATH.")
    return Answer(None, f"Slurm did not take the job. {said or outcome.error}")
