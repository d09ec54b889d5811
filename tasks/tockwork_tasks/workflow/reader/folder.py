"""Makes a Bundle of a folder on disk, taking the files that `cylc install` would take."""

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.reader.bundle import FLOW_FILE, Bundle, BundleFile, check_size
from tockwork_tasks.workflow.reader.rendered import split_lines

IGNORE_FILE = ".cylcignore"
_NEVER_TAKEN = (".git", ".svn", ".hg", "__pycache__/", f"/{IGNORE_FILE}")
_OF_A_RUN = ("log", "share", "work", ".service", "_cylc-install")
_WILDCARD = re.compile(r"\*\*+|\*|\?|\[!?\w[\w.-]*\]|.")

# For each pattern in order: whether it takes a file or leaves it out, and what it matches.
Patterns = list[tuple[bool, re.Pattern[str]]]


def read_folder(path: Path, tell: Callable[[str], object] = lambda _: None) -> Bundle:
    """`path` is the workflow's folder, the flow.cylc in it, or another file that stands alone.

    Links are followed. `tell` gets a sentence for each that leads out of the folder.
    """
    try:
        if stands_alone(path):
            check_size(1, path.stat().st_size)
            return Bundle({FLOW_FILE: BundleFile(path.read_bytes())})
        root = _workflow_folder(path)
        files = _read(_walk(root, _patterns(root), "", (root,), tell))
    except OSError as error:
        raise Invalid(f"Cannot read {error.filename}: {error.strerror}.") from None
    if FLOW_FILE not in files:
        raise Invalid(f"{IGNORE_FILE} leaves out {FLOW_FILE} itself.")
    return Bundle(files)


def read_run_folder(root: Path) -> Bundle:
    """All but what belongs to the run. Links to folders are left out: some lead back to this one."""
    own = [f"/{name}" for name in (*_OF_A_RUN, ".tockwork")]
    links = [entry.name for entry in root.iterdir() if entry.is_symlink() and entry.is_dir()]
    patterns = [_pattern(line) for line in (*_NEVER_TAKEN, *own)]
    patterns += [(False, re.compile(f"^{re.escape(name)}/$")) for name in links]
    return Bundle(_read(_walk(root, patterns, "", (root.resolve(),), lambda _: None)))


def _read(entries: Iterable[tuple[str, Path]]) -> dict[str, BundleFile]:
    files, size = {}, 0
    for count, (name, real) in enumerate(entries, 1):
        status = real.stat()
        size += status.st_size if stat.S_ISREG(status.st_mode) else 0
        check_size(count, size)
        if stat.S_ISREG(status.st_mode):
            files[name] = BundleFile(real.read_bytes(), bool(status.st_mode & stat.S_IXUSR))
    return files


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
            f"Rename it to {FLOW_FILE}, and mark the outputs that are optional with '?'."
        )
    raise Invalid(f"{path} is neither a folder that holds a {FLOW_FILE}, nor such a file.")


def _walk(
    root: Path,
    patterns: Patterns,
    prefix: str,
    trail: tuple[Path, ...],
    tell: Callable[[str], object],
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
        real = Path(os.path.realpath(entry)) if entry.is_symlink() else entry
        if any(folder.is_relative_to(real) for folder in trail):
            raise Invalid(f"The link {quoted(name)} leads to a folder that holds it. Remove it.")
        if real != entry and not real.is_relative_to(root):
            fate = "is taken as a copy" if real.exists() else "is left out: nothing is there"
            tell(f"The link {name} leads out of the folder, to {real}. It {fate}.")
        if real.exists():
            yield name, real
        if real.is_dir():
            yield from _walk(root, patterns, name + "/", (*trail, real), tell)


def _is_taken(name: str, patterns: Patterns) -> bool:
    return next((takes for takes, pattern in patterns if pattern.search(name)), True)


def _patterns(root: Path) -> Patterns:
    lines = list(_NEVER_TAKEN)
    if (root / IGNORE_FILE).is_file():
        lines += split_lines((root / IGNORE_FILE).read_text("utf-8-sig", "replace"))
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
