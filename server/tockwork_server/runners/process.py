"""Running a program in a session of its own, so that it outlives the Hub."""

import asyncio
import errno
import json
import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tockwork_server.errors import TooLarge
from tockwork_server.jobs import logs
from tockwork_server.jobs.attempt import Attempt
from tockwork_server.jobs.model import Outcome
from tockwork_server.roles import Caller
from tockwork_server.runners import claim_file, status

if TYPE_CHECKING:
    from tockwork_server.hub import Hub

LARGEST_ARGS = 120_000  # bytes; Linux takes 128 KiB in one argument or variable

# Standard input is the locked status file, and standard output the log. The job writes to a pipe:
# given the file itself, `echo > /dev/stderr` would empty it. On a full disk cat drops what it holds
# and starts again, so the job lives and its log goes on when there is room. The wrapper sits out a
# TERM to the group, to record what the job makes of it. $1, unless empty, is a file for a copy of that.
# LC_ALL spares cat from loading a locale.
_WRAPPER = """
exec 9>&0 </dev/null
trap : TERM HUP INT
echo "pid $$" >&9 || exit
{ trap : TERM HUP INT; tockwork_copy=$1; shift; "$@"; set -- "exit $?"
[ -z "$tockwork_copy" ] || { echo "$1" >"$tockwork_copy"; } 2>/dev/null; echo "$1" >&9; } 2>&1 |
{ trap '' TERM HUP INT; export LC_ALL=C
until command -p cat; do command -p sleep 0.1 || exit; done; } 2>/dev/null
"""


def require_args_to_fit(hub: "Hub", author: Caller, args: dict[str, Any]) -> None:
    if len(json.dumps(args, ensure_ascii=False).encode()) > LARGEST_ARGS:
        raise TooLarge(f"A process takes {LARGEST_ARGS:,} bytes of arguments. Pass a file's name.")


async def run(
    attempt: Attempt,
    argv: Sequence[str],
    env: Mapping[str, str],
    cwd: str | Path | None,
    exit_copy: Path | None = None,
) -> Outcome:
    """Run the program unless this attempt has begun already, and wait for its end."""
    if outcome := status.reason_not_to_begin(attempt):
        return outcome
    environment = {**attempt.hub.job_environment, **env, **attempt.variables()}
    folder = working_folder(cwd)
    if not folder.is_dir():
        return no_folder(cwd)
    paths = (each.get("PATH", os.defpath) for each in (environment, attempt.hub.job_environment))
    program = _find(argv[0], folder, os.pathsep.join(paths))
    if program is None:
        missing = f"The program {argv[0]!r} was not found, or may not be run."
        if " " in argv[0]:
            missing += " In argv, each argument is an item of its own."
        return Outcome("failed", error=missing, exit_code=127)
    try:
        exited = _spawn(attempt, [str(exit_copy or ""), program, *argv[1:]], environment, folder)
    except OSError as error:
        if error.errno not in (errno.E2BIG, errno.EACCES):
            raise
        return Outcome("failed", error=f"It could not be started: {error.strerror}.")
    if outcome := await status.follow(attempt, exited):
        return outcome
    raise OSError(errno.EAGAIN, "the job's wrapper ended before it began")


def working_folder(cwd: str | Path | None) -> Path:
    if isinstance(cwd, Path) and cwd.is_absolute():
        return cwd
    return Path.home() / os.path.expanduser(cwd or "")  # noqa: PTH111  (Path raises on ~nobody)


def no_folder(cwd: str | Path | None) -> Outcome:
    return Outcome("failed", error=f"Its working folder, {cwd or 'the home'}, does not exist.")


def _find(name: str, folder: Path, search_path: str) -> str | None:
    """The program's full path, so that the wrapper cannot take it for a word of the shell's."""
    if "/" in name:
        return shutil.which(folder / os.path.expanduser(name))  # noqa: PTH111
    return shutil.which(name, path=search_path)


def _spawn(
    attempt: Attempt, argv: list[str], env: dict[str, str], folder: Path
) -> asyncio.Future[None] | None:
    held = claim_file.take(attempt.status_path)
    if held is None:
        return None
    try:
        with logs.create(attempt.log_path) as log:
            child = subprocess.Popen(
                ["/bin/sh", "-c", _WRAPPER, "tockwork-job", *argv],
                bufsize=0,
                stdin=held,
                stdout=log,
                stderr=subprocess.PIPE,  # only the wrapper keeps this, so it closes at its exit
                env=env,
                cwd=folder,
                start_new_session=True,
            )
    finally:
        os.close(held)
    return attempt.hub.children.watch(child)
