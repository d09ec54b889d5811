"""The file in which jobs and callers write what they did. The order of its lines is that of events.

Python workers import this, so it imports little.
"""

import os
import time
from pathlib import Path
from typing import NamedTuple

FAILS, VANISHES = "fail", "vanish"  # what a job may be told to do in its first attempt

# The same as `work`, for bash. A script calls `begin`, and `finish` with its exit status.
SHELL = """
note() {
    echo "$EPOCHREALTIME $1 $LABEL $TOCKWORK_JOB_ID $TOCKWORK_ATTEMPT $CHAOS_NODE ${*:2}" \\
        >>"$CHAOS_LEDGER"
}
begin() { note start "$@"; sleep "${SPAN:-0.1}"; }
finish() {
    case "${FIRST:-}$TOCKWORK_ATTEMPT" in fail1) set -- 1 ;; vanish1) kill -9 0 ;; esac
    note end "$1"
    return "$1"
}
"""


class Entry(NamedTuple):
    """A job writes `start`, `say` and `end`; a caller, the task whose call was acknowledged."""

    kind: str
    label: str  # the piece of work, such as flow/3/2/merge
    id: int = 0
    attempt: int = 0
    node: str = "-"
    details: tuple[str, ...] = ()  # the broadcasts that a start saw, or an end's exit status


def write(path: Path, entry: Entry) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(" ".join(map(str, (time.time(), *entry[:-1], *entry.details))) + "\n")


def read(path: Path) -> list[Entry]:
    lines = (line.split() for line in path.read_text("utf-8").splitlines())
    return [
        Entry(kind, label, int(id), int(attempt), node, tuple(details))
        for _, kind, label, id, attempt, node, *details in lines
    ]


def work(label: str, span: float, first: str) -> None:
    """The Python job."""
    env = os.environ
    path, attempt = Path(env["CHAOS_LEDGER"]), int(env["TOCKWORK_ATTEMPT"])
    start = Entry("start", label, int(env["TOCKWORK_JOB_ID"]), attempt, env["CHAOS_NODE"])
    write(path, start)
    time.sleep(span)
    if (first, attempt) == (VANISHES, 1):
        os.killpg(0, 9)
    fails = (first, attempt) == (FAILS, 1)
    write(path, start._replace(kind="end", details=(str(int(fails)),)))
    if fails:
        raise RuntimeError("as it was told to")
