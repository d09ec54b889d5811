"""Makes a Bundle of a folder on disk, taking the files that `cylc install` would take."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.reader.bundle import FLOW_FILE, Bundle, File, check_size
from tockwork_tasks.workflow.reader.rendered import split_lines

IGNORE_FILE = ".cylcignore"
_NEVER_TAKEN = (".git", ".svn", ".hg", "__pycache__/", f"/{IGNORE_FILE}")
_OF_A_RUN = ("log", "share", "work", ".service", "_cylc-install")
_WILDCARD = re.compile(r"\*\*+|\*|\?|\[!?\w[\w.-]*\]|.")

# For each pattern in order: whether it takes a file or leaves it out, and what it matches.
Patterns = list[tuple[bool, re.Pattern[str]]]


def read_folder(path: Path) -> Bundle:
    """`path` is the workflow's folder, the flow.cylc in it, or another file that stands alone."""
    files: dict[str, File] = {}
    size = 0
    try:
        if stands_alone(path):
            check_size(1, path.stat().st_size)
            return Bundle({FLOW_FILE: File(path.read_bytes())})
        root = _workflow_folder(path)
        for count, (name, real) in enumerate(_walk(root, _patterns(root), "", (root,)), 1):
            status = real.stat()
            size += status.st_size if stat.S_ISREG(status.st_mode) else 0
            check_size(count, size)
            if stat.S_ISREG(status.st_mode):
                files[name] = File(real.read_bytes(), bool(status.st_mode & stat.S_IXUSR))
    except OSError as error:
        raise Invalid(f"Cannot read {error.filename}: {error.strerror}.") from None
    if FLOW_FILE not in files:
        raise Invalid(f"{IGNORE_FILE} leaves out {FLOW_FILE} itself.")
    return Bundle(files)


def stands_alone(path: Path) -> bool:
    return path.is_file() and path.name not in (FLOW_FILE, "suite.rc")


def _workflow_folder(path: Path) -> Path:
    if not path.exists():
        raise Invalid(f"There is no folder {path}.")
    folder = path.parent if path.name in (FLOW_FILE, "suite.rc") else path
    if (folder / FLOW_FILE).is_file():
        return folder.resolve()
    if (folder / "suite.rc").exists():
        raise Invalid(
            f"{folder} holds a Cylc 7 suite.rc, whose graph means something else in Cylc 8. "
            f"Rename it to {FLOW_FILE}, and mark the outputs that are optional with `?`."
        )
    raise Invalid(f"{path} is neither a folder that holds a {FLOW_FILE}, nor such a file.")


def _walk(
    root: Path, patterns: Patterns, prefix: str, trail: tuple[Path, ...]
) -> Iterator[tuple[str, Path]]:
    """The name and real path of all that is taken. `trail` holds the real folders on the way."""
    for entry in sorted(trail[-1].iterdir()):
        name = prefix + entry.name
        if not _is_taken(name + "/" * entry.is_dir(), patterns):
            continue
        if name in _OF_A_RUN:
            raise Invalid(
                f"The name {name!r} is kept for the run folder. Rename it, or add /{name} to "
                f"{IGNORE_FILE}."
            )
        real = _followed(entry, name, root) if entry.is_symlink() else entry
        if real in trail:
            raise Invalid(f"The link {quoted(name)} leads to a folder that holds it. Remove it.")
        if real.exists():
            yield name, real
        if real.is_dir():
            yield from _walk(root, patterns, name + "/", (*trail, real))


def _followed(link: Path, name: str, root: Path) -> Path:
    real = Path(os.path.realpath(link))
    if not real.is_relative_to(root):
        raise Invalid(
            f"The link {quoted(name)} leads out of the workflow's folder. Put a copy in its "
            f"place, or name it in {IGNORE_FILE}."
        )
    return real


def _is_taken(name: str, patterns: Patterns) -> bool:
    return next((takes for takes, pattern in patterns if pattern.search(name)), True)


def _patterns(root: Path) -> Patterns:
    lines = list(_NEVER_TAKEN)
    if (root / IGNORE_FILE).is_file():
        ignore_file = _followed(root / IGNORE_FILE, IGNORE_FILE, root)
        lines += split_lines(ignore_file.read_text("utf-8-sig", "replace"))
    return [_pattern(line.rstrip()) for line in lines if line.strip() and line[0] not in "#;"]


def _pattern(line: str) -> tuple[bool, re.Pattern[str]]:
    """A line of rsync's --exclude-from, to be searched for in a path; a folder's ends in `/`."""
    glob = line[2:] if line.startswith(("+ ", "- ")) else line
    start = "^" if glob.startswith("/") else "(?:^|/)"
    end = "/$" if glob.endswith("/") else "(?<!/)/?$"
    middle = "".join(map(_as_regex, _WILDCARD.findall(glob.strip("/"))))
    try:
        return line.startswith("+ "), re.compile(start + middle + end)
    except re.error:
        raise Invalid(f"{IGNORE_FILE}: {quoted(line)} is not a valid pattern.") from None


def _as_regex(piece: str) -> str:
    if piece.startswith("**"):
        return ".*"
    if len(piece) > 1:
        return piece.replace("[!", "[^")
    return {"*": "[^/]*", "?": "[^/]"}.get(piece, re.escape(piece))
