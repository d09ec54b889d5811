"""The `sh` around a job's program, which writes its status file and its log.

Starting it takes as long as a small job does. So while jobs come one at a time, a spare is started
ahead, on files that get their names when it is given its job.
"""

import asyncio
import fcntl
import os
import select
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tockwork_server.runners import children

if TYPE_CHECKING:
    from tockwork_server.jobs.attempt import Attempt

SPARE_WAITS = 1.0  # seconds

# File 9 is the locked status file, and standard output the log. The job writes to a pipe: given the
# file itself, `echo > /dev/stderr` would empty it. On a full disk cat drops what it holds and starts
# again, so the job lives and its log goes on when there is room. The wrapper sits out a TERM to the
# group, to record what the job makes of it. $1, unless empty, is a file for a copy of that.
# LC_ALL spares cat from loading a locale. The NUL tells the Hub that the log is whole.
_SCRIPT = """
exec %s
trap : TERM HUP INT
{ %s trap : TERM HUP INT; echo "pid $$" >&9 || exit
tockwork_copy=$1; shift; "$@"; set -- "exit $?"
[ -z "$tockwork_copy" ] || { echo "$1" >"$tockwork_copy"; } 2>/dev/null; echo "$1" >&9; } 2>&1 |
{ trap '' TERM HUP INT; export LC_ALL=C
until command -p cat; do command -p sleep 0.1 || exit; done 2>/dev/null; printf '\\0' >&2; }
"""
_AT_ONCE = _SCRIPT % ("9>&0 </dev/null", "")
# Its standard input sets the job's variables and arguments, or else just ends.
_ON_ORDER = _SCRIPT % ('9>>"$1"', "shift; . /dev/stdin; [ $# != 0 ] || exit; exec </dev/null;")


def start(
    argv: Sequence[str], env: Mapping[str, str], folder: Path, status: int, log: int
) -> subprocess.Popen[bytes]:
    return _shell(_AT_ONCE, argv, env=env, cwd=folder, stdin=status, stdout=log)


def _shell(script: str, argv: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        ["/bin/sh", "-c", script, "tockwork-job", *argv],
        bufsize=0,
        stderr=subprocess.PIPE,  # only the wrapper keeps this, so it closes at its exit
        start_new_session=True,
        **options,
    )


def order_for(argv: Sequence[str], variables: Mapping[str, str]) -> bytes | None:
    """What tells a spare its job. None if that might arrive in part, or mean more to `sh`."""
    if not all(n.startswith("TOCKWORK_") and n.isascii() and n.isidentifier() for n in variables):
        return None
    settings = shlex.join(f"{name}={value}" for name, value in variables.items())
    order = os.fsencode(f"export {settings}; set -- {shlex.join(argv)}\n")
    return order if len(order) <= select.PIPE_BUF and b"\0" not in order else None


class _Waiting:
    """A wrapper that waits for its order. Its files vanish with it unless they have been named."""

    def __init__(self, like: "Attempt", folder: Path) -> None:
        self._env, self._folder = like.hub.job_environment, folder.stat()
        with ExitStack() as files:
            self._log = os.open(like.log_path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
            files.callback(os.close, self._log)
            status = os.open(like.status_path.parent, os.O_TMPFILE | os.O_WRONLY, 0o600)
            files.callback(os.close, status)
            # This one holds the lock, so it must not be the 9 that the wrapper opens anew.
            self._status = fcntl.fcntl(status, fcntl.F_DUPFD_CLOEXEC, 10)
            files.callback(os.close, self._status)
            fcntl.flock(self._status, fcntl.LOCK_EX)
            os.write(self._status, b"\n")  # as `claim_file.take` does
            self.child = _shell(
                _ON_ORDER,
                [f"/proc/self/fd/{self._status}"],
                env=self._env,
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=self._log,
                pass_fds=[self._status],
            )
            assert self.child.stdin
            self._orders = files.enter_context(self.child.stdin)
            self.close = files.pop_all().close

    def take(self, attempt: "Attempt", order: bytes, folder: Path) -> bool:
        """Whether it has begun the attempt. A link replaces no file, so none begins twice."""
        with suppress(OSError):
            is_fit = self.child.poll() is None and self._env is attempt.hub.job_environment
            if is_fit and os.path.samestat(self._folder, folder.stat()):
                for fd, path in (self._log, attempt.log_path), (self._status, attempt.status_path):
                    # Only if it is given a folder's descriptor does `link` follow the source.
                    os.link(f"/proc/self/fd/{fd}", path, src_dir_fd=fd)
                self._orders.write(order)
                return True
        return False


class Spare:
    def __init__(self) -> None:
        self._waiting: tuple[_Waiting, asyncio.TimerHandle] | None = None

    def prepare(self, like: "Attempt", folder: Path) -> None:
        self.dismiss()
        with suppress(OSError, AttributeError):  # only Linux has files with no name
            waiting = _Waiting(like, folder)
            self._waiting = (
                waiting,
                asyncio.get_running_loop().call_later(SPARE_WAITS, self.dismiss),
            )

    def start(
        self, attempt: "Attempt", order: bytes, folder: Path
    ) -> subprocess.Popen[bytes] | None:
        """The attempt's wrapper, or None if no spare could begin it."""
        if self._waiting and self._waiting[0].take(attempt, order, folder):
            return self._release()
        self.dismiss()
        return None

    def dismiss(self) -> None:
        if self._waiting:
            child = self._release()
            assert child.stderr
            child.stderr.close()
            children.reap(child)

    def _release(self) -> subprocess.Popen[bytes]:
        assert self._waiting
        (waiting, timer), self._waiting = self._waiting, None
        timer.cancel()
        waiting.close()
        return waiting.child
