"""The `sh` around a job's program, which writes its status file and its log."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

# File 9 is the locked status file, and standard output the log. The job writes to a pipe: given the
# file itself, `echo > /dev/stderr` would empty it. On a full disk cat drops what it holds and starts
# again, so the job lives and its log goes on when there is room. The wrapper sits out a TERM to the
# group, to record what the job makes of it. $1, unless empty, is a file for a copy of that.
# LC_ALL spares cat from loading a locale. The NUL tells the Hub that the log is whole.
_START = "exec 9>&0 </dev/null; trap : TERM HUP INT"
_WORK = """trap : TERM HUP INT; echo "pid $$" >&9 || exit
tockwork_copy=$1; shift; "$@"; set -- "exit $?"
[ -z "$tockwork_copy" ] || { echo "$1" >"$tockwork_copy"; } 2>/dev/null; echo "$1" >&9"""
_RELAY = """trap '' TERM HUP INT; export LC_ALL=C
until command -p %s; do command -p sleep 0.1 || exit; %s done 2>/dev/null"""
_WHOLE = "printf '\\0' >&2"

_SCRIPT = f"{_START}\n{{ {_WORK}; }} 2>&1 | {{ {_RELAY % ('cat', '')}; {_WHOLE}; }}"

# This one first takes two more files, which get a copy of standard output and of standard error.
# A tee that cannot open its copy would fail every time, so that copy is given up.
_TEE = _RELAY % ('tee -a "$1"', 'true >>"$1" || set -- /dev/null;')
_SCRIPT_WITH_COPIES = f"""{_START}
{{ {{ trap : TERM HUP INT
{{ shift 2; {_WORK}; }} 2>&1 >&4 3>&- 4>&- | {{ shift; {_TEE}; }} >&3 4>&-
}} 4>&1 2>/dev/null | {{ {_TEE}; {_WHOLE}; }}; }} 3>&1"""


def start(
    argv: Sequence[str],
    env: Mapping[str, str],
    folder: Path,
    status: int,
    log: int,
    stream_copies: tuple[Path, Path] | None = None,
) -> subprocess.Popen[bytes]:
    script = _SCRIPT_WITH_COPIES if stream_copies else _SCRIPT
    return subprocess.Popen(
        ["/bin/sh", "-c", script, "tockwork-job", *(stream_copies or ()), *argv],
        bufsize=0,
        env=env,
        cwd=folder,
        stdin=status,
        stdout=log,
        stderr=subprocess.PIPE,  # only the wrapper keeps this, so it closes at its exit
        start_new_session=True,
    )
