"""Starting a program with the variables of an `env_file`, and its output masked.

This runs in the job's own process, here or on a compute node, so the values are written nowhere.
"""

import errno
import os
import signal
import sys
from collections.abc import Mapping, Sequence

from tockwork_server.runners import env_file, masking

# Whatever PYTHON* variables the job has, and wherever tockwork is installed.
_START = (
    f"import sys; sys.path.append(sys.argv[1]); from {__name__} import main; main(*sys.argv[2:])"
)


def command(path: str, argv: Sequence[str], environment: Mapping[str, str]) -> list[str]:
    """What to run in place of `argv`, in that environment."""
    packages, locale = __file__.rsplit("/", 3)[0], environment.get("LC_CTYPE", "")
    return [sys.executable, "-I", "-S", "-c", _START, packages, path, locale, *argv]


def main(path: str, locale: str, *argv: str) -> None:
    try:
        variables = env_file.read(path)
    except env_file.BadEnvFile as error:
        sys.exit(str(error))
    _mask_output(masking.Mask(variables.values()))
    _undo_start_of_python(locale)
    _become(argv, os.environ | variables)


def _become(argv: Sequence[str], environment: Mapping[str, str]) -> None:
    try:
        os.execvpe(os.path.expanduser(argv[0]), list(argv), environment)  # noqa: PTH111
    except OSError as error:
        from pathlib import Path  # these would slow every start

        from tockwork_server.runners import programs

        program = programs.find(argv[0], Path(), environment.get("PATH", os.defpath))
        if program and error.errno == errno.ENOEXEC:  # a script without a #! line, as in a shell
            _become(["/bin/sh", program, *argv[1:]], environment)
        cause = program and programs.obstacle(program, Path())
        print(cause or f"The program {argv[0]!r} cannot be run: {error.strerror}.", file=sys.stderr)
        sys.exit(127)


def _mask_output(mask: masking.Mask) -> None:
    """Streams that go to one place share a filter, which keeps their order."""
    for streams in [(1, 2)] if os.path.sameopenfile(1, 2) else [(1,), (2,)]:
        sink, _ = masking.start_filter(mask, streams[0])
        for stream in streams:
            os.dup2(sink, stream)


def _undo_start_of_python(locale: str) -> None:
    """It ignores two signals, and in the C locale sets LC_CTYPE."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.environ["LC_CTYPE"] = locale
    if not locale:
        del os.environ["LC_CTYPE"]
