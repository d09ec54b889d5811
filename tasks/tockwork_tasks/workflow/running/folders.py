"""Run folders. One is filled from the database at a play or a reload, or else when it is needed."""

import asyncio
import fcntl
import json
import shutil
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any
from weakref import WeakValueDictionary

from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader
from tockwork_tasks.workflow import versions
from tockwork_tasks.workflow.engine import queries
from tockwork_tasks.workflow.job_file import login
from tockwork_tasks.workflow.job_file.context import SHIM
from tockwork_tasks.workflow.reader.bundle import Bundle
from tockwork_tasks.workflow.running import cylc_run
from tockwork_tasks.workflow.shim.install import install

_OWN = ".tockwork"

_filling: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()


async def prepare(hub: Parts, run: int, folder: Path, version: str) -> None:
    """See that the folder has this version's files, or a later one's, and this node's shim."""
    filled = folder / _OWN / f"filled.{version}.{hub.node.id}"
    if filled.exists():
        return

    async with _filling.setdefault(folder, asyncio.Lock()):
        if not filled.exists() and await _fill_from_store(hub, run, folder):
            await asyncio.to_thread(install, folder / SHIM)
            await asyncio.to_thread(login.install, folder)
            if row := await hub.store.read(lambda db: queries.find_run(db, run)):
                await cylc_run.link(hub, row.name)
            filled.touch()


async def fill(hub: Parts, run: int, folder: Path, version: str) -> None:
    """See that the folder has this version's files, or a later one's."""
    async with _filling.setdefault(folder, asyncio.Lock()):
        if version_in(folder) != version:
            await _fill_from_store(hub, run, folder)


async def _fill_from_store(hub: Parts, run: int, folder: Path) -> bool:
    """False if the run has been deleted."""

    def in_force(db: Reader) -> tuple[str, Bundle] | None:
        row = queries.find_run(db, run)
        return (row.version, versions.bundle(db, row.version)) if row else None

    if found := await hub.store.read(in_force):
        await asyncio.to_thread(_fill, folder, *found)
    return found is not None


def version_in(folder: Path) -> str | None:
    """The version whose files were last written there."""
    version: str | None = _record(folder)["version"]
    return version


def marker_of(folder: PurePath) -> PurePath:
    """A node that sees this file sees the run's folder."""
    return folder / _OWN / "marker"


def mark(folder: Path) -> None:
    with suppress(OSError):  # the run's first job says what is wrong
        (folder / _OWN).mkdir(parents=True, exist_ok=True)
        Path(marker_of(folder)).touch()


def last_words(errors: str, folder: Path) -> str:
    """The last line that a command printed, for callers, who must not see where the folder is."""
    return errors.strip().rpartition("\n")[2].replace(str(folder), ".")[:500]


def remove(folder: Path) -> None:
    """It goes, and so does the folder above it if that is left empty."""
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.parent.rmdir()


def _fill(folder: Path, version: str, bundle: Bundle) -> None:
    for name in ("work", "share", "log/job", "log/scheduler", "_cylc-install"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # it is there, or the file system has no links
        (folder / "_cylc-install/source").symlink_to("..")  # which has all the source's files
    mark(folder)
    with (folder / _OWN / "lock").open("w") as lock:
        with suppress(OSError):  # some shared file systems have no locks
            fcntl.flock(lock, fcntl.LOCK_EX)
        before = _record(folder)
        if before["version"] == version:
            return
        for path in set(before["paths"]).difference(bundle.files):
            with suppress(OSError):
                (folder / path).unlink()
        bundle.write(folder)
        record = {"version": version, "paths": list(bundle.files)}
        (folder / _OWN / "files.json").write_text(json.dumps(record), "utf-8")


def _record(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / _OWN / "files.json").read_text("utf-8")))
    except (OSError, ValueError):
        return {"version": None, "paths": []}
