"""The file in which jobs and callers write what they did. The order of its lines is that of events.

Python workers import this, so it imports little.
"""

import os
import time
from pathlib import Path
from typing import NamedTuple

# The same as `work`, for bash. A script calls `begin`, and `finish` with the state that it is to end in.
SHELL = """
note() {
    echo "$EPOCHREALTIME $1 $LABEL $TOCKWORK_JOB_ID $TOCKWORK_ATTEMPT $CHAOS_NODE ${*:2}" \\
        >>"$CHAOS_LEDGER"
}
begin() { note start "$@"; sleep "${SPAN:-0.1}"; }
finish() {
    [ "$TOCKWORK_ATTEMPT" != 1 ] || set -- "${FIRST:-$1}"
    note end "$1"
    case $1 in succeeded) ;; lost) kill -9 $PPID 0 ;; *) return 1 ;; esac
}
"""


class Entry(NamedTuple):
    """A job writes `start`, `say` and `end`; a caller, the task whose call was acknowledged."""

    kind: str
    label: str  # the piece of work, such as flow/3/2/merge
    id: int = 0
    attempt: int = 0
    node: str = "-"
    details: tuple[str, ...] = ()  # the broadcasts that a start saw, or the state of an end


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
    """The Python job. Its first attempt ends in the state `first`."""
    env = os.environ
    path, attempt = Path(env["CHAOS_LEDGER"]), int(env["TOCKWORK_ATTEMPT"])
    start = Entry("start", label, int(env["TOCKWORK_JOB_ID"]), attempt, env["CHAOS_NODE"])
    write(path, start)
    time.sleep(span)
    ending = first if attempt == 1 else "succeeded"
    write(path, start._replace(kind="end", details=(ending,)))
    if ending == "lost":
        os.killpg(0, 9)
    if ending == "failed":
        raise RuntimeError("as it was told to")
