"""How a Slurm job ended, from its own record, its log and whatever Slurm still knows."""

import re
from pathlib import Path

from tockwork_server.jobs import logs
from tockwork_server.jobs.model import Cause, Outcome, failed, lost
from tockwork_server.runners.spool.system import Entry

_LAST_WORDS = 2**20  # how much of the log's end is searched for Slurm's own line

_UNSEEN = " The compute nodes must see ~/.local/state, or else XDG_STATE_HOME, at the same path."

_CAUSES = {
    "CANCELLED": "It was cancelled in Slurm, and not through the Hub.",
    "TIMEOUT": "Timed out: Slurm ended it at its time limit.",
    "OUT_OF_MEMORY": "Slurm ended it, since it ran out of memory.",
    "NODE_FAIL": "Slurm ended it, since its compute node failed.",
    "BOOT_FAIL": "Slurm could not boot its compute node.",
    "DEADLINE": "Slurm ended it at its deadline.",
    "PREEMPTED": "Slurm ended it, to make room for another job.",
}
_STATES_IN_LOG = {"TIME LIMIT": "TIMEOUT", "PREEMPTION": "PREEMPTED", "NODE FAILURE": "NODE_FAIL"}


def state_in_log(log: Path, id: str) -> str | None:
    """Slurm writes a line into the log before it signals a job, and that line outlasts its memory."""
    text = logs.last_words(log, _LAST_WORDS)
    if re.search(rf"Detected \d+ oom.kill event\S* in StepId={id}\.batch", text):
        return "OUT_OF_MEMORY"
    line = re.search(rf"\*\*\* JOB {id} ON \S+ CANCELLED AT (.*)", text)
    if line is None:
        return None
    return next((state for words, state in _STATES_IN_LOG.items() if words in line[1]), "CANCELLED")


def outcome(
    id: str, own: Outcome | None, entry: Entry | None, log: Path, *, began: bool
) -> Outcome:
    """`own` is what the work left. One that Slurm ended has failed, whatever its exit status."""
    state = entry.state if entry and entry.state in _CAUSES else state_in_log(log, id)
    known_as = f"It was Slurm's job {id}."
    if state:
        error = f"{_CAUSES[state]} {known_as}"
        cause = Cause.TIMED_OUT if state == "TIMEOUT" else Cause.FAILED
        return (own or Outcome(cause))._replace(cause=cause, error=error)
    if own:
        return own
    if entry and entry.has_succeeded:  # a shared disk can be slow to show a new file
        return Outcome(Cause.SUCCEEDED, exit_code=0)
    if entry:
        hint = "" if began else _UNSEEN
        return failed(f"Slurm says it failed ({entry.reason}).{hint} {known_as}")
    if began:
        return lost(f"It left Slurm, and left no exit status. {known_as}")
    return failed(f"It left Slurm's queue without starting. {known_as}")
