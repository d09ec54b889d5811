"""Finding a job's program, and why it would not start. It imports only the standard library."""

import os
import re
import shutil
from pathlib import Path


def find(name: str, folder: Path, search_path: str) -> str | None:
    if "/" in name:
        return shutil.which(str(folder / os.path.expanduser(name)))  # noqa: PTH111
    return shutil.which(name, path=search_path)


def obstacle(program: str, folder: Path) -> str | None:
    """What kept a program from starting. The system's error does not say which file it is about."""
    if not os.access(folder, os.X_OK):
        return f"Its working folder, {folder}, cannot be entered."
    try:
        with (folder / program).open("rb") as file:
            first_line = re.match(rb"#![ \t]*([^ \t\n\0]+)", file.read(256))
    except OSError:
        return None
    if not first_line or shutil.which(folder / os.fsdecode(first_line[1])):
        return None
    if first_line[1].endswith(b"\r"):
        return f"The program {program!r} has Windows line ends (CRLF). Save it with LF."
    interpreter = first_line[1].decode(errors="replace")
    return f"The program {program!r} needs {interpreter!r}, which was not found, or may not be run."
