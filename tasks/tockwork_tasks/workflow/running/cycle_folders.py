"""The folders that a run has for each cycle, and deleting those of old cycles."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.cycling.cycling import Cycling

PLACES = ("work", "share/cycle", "log/job")  # each holds a folder for each cycle


class Cycle(NamedTuple):
    point: str
    folders: list[str]  # within the run folder
    files: int
    bytes: int


def before(run_folder: Path, cycling: Cycling, point: int) -> list[Cycle]:
    """Oldest first. What is not named just as a cycle point is spelled is no cycle's folder."""
    found: dict[int, list[str]] = {}
    for place in PLACES:
        names = [each.name for each in (run_folder / place).glob("*") if each.is_dir()]
        for name in names:
            with suppress(Invalid):
                if (its := cycling.parse(name)) < point and cycling.format(its) == name:
                    found.setdefault(its, []).append(f"{place}/{name}")
    cycles = []
    for its, folders in sorted(found.items()):
        sizes = [size for each in folders for size in _file_sizes(run_folder / each)]
        cycles.append(Cycle(cycling.format(its), folders, len(sizes), sum(sizes)))
    return cycles


def delete(run_folder: Path, folders: Iterable[str]) -> list[str]:
    """Gives those that could not be deleted whole. Of a link, only the link goes."""
    for name in (names := list(folders)):
        if (path := run_folder / name).is_symlink():
            with suppress(OSError):
                path.unlink()
        else:
            shutil.rmtree(path, ignore_errors=True)
    return [name for name in names if os.path.lexists(run_folder / name)]


def forget(run_folder: Path, instances: Sequence[tuple[str, str]]) -> None:
    """Delete the logs of these points and tasks, and whichever of their other folders are empty."""
    for cycle, name in instances:
        shutil.rmtree(run_folder / "log/job" / cycle / name, ignore_errors=True)
    own = [f"work/{cycle}/{name}" for cycle, name in instances]
    shared = {f"{place}/{cycle}" for cycle, _ in instances for place in PLACES}
    _remove_empty(run_folder / each for each in (*own, *shared))


def tidy_once(stamps: Mapping[Path, str]) -> None:
    """Remove the cycles' empty folders from each run folder, once for each stamp that it is given."""
    for run_folder, stamp in stamps.items():
        if not (done := run_folder / f".tockwork/tidied.{stamp}").exists():
            _remove_empty([*run_folder.glob("work/*"), *run_folder.glob("share/cycle/*")])
            with suppress(OSError):
                done.touch()


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def _file_sizes(folder: Path) -> list[int]:
    sizes = []
    for inside, _, names in () if folder.is_symlink() else os.walk(folder):
        for name in names:
            with suppress(OSError):
                sizes.append(Path(inside, name).lstat().st_size)
    return sizes
