"""The `sh` around a job's program, which writes its status file and its log."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

# File 9 is the locked status file, and standard output the log. The job writes to a pipe: given the
# file itself, `echo > /dev/stderr` would empty it. On a full disk cat drops what it holds and starts
# again, so the job lives and its log goes on when there is room. The wrapper sits out a TERM to the
# group, to record what the job makes of it. $1, unless empty, is a file for a copy of that.
# LC_ALL spares cat from loading a locale. The NUL tells the Hub that the log is whole.
_SCRIPT = """
exec 9>&0 </dev/null
trap : TERM HUP INT
{ trap : TERM HUP INT; echo "pid $$" >&9 || exit
tockwork_copy=$1; shift; "$@"; set -- "exit $?"
[ -z "$tockwork_copy" ] || { echo "$1" >"$tockwork_copy"; } 2>/dev/null; echo "$1" >&9; } 2>&1 |
{ trap '' TERM HUP INT; export LC_ALL=C
until command -p cat; do command -p sleep 0.1 || exit; done 2>/dev/null; printf '\\0' >&2; }
"""


def start(
    argv: Sequence[str], env: Mapping[str, str], folder: Path, status: int, log: int
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        ["/bin/sh", "-c", _SCRIPT, "tockwork-job", *argv],
        bufsize=0,
        env=env,
        cwd=folder,
        stdin=status,
        stdout=log,
        stderr=subprocess.PIPE,  # only the wrapper keeps this, so it closes at its exit
        start_new_session=True,
    )
