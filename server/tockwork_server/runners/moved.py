"""The files of a process whose base folder was moved by copying and deleting it.

It goes on writing to the deleted ones, which Linux shows under /proc for as long as they are open.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


@contextmanager
def held_by(pid: int, copy: Path) -> Iterator[Path | None]:
    """A path to the original of a file, which lasts even if the process and its children exit."""
    fd = _open_original(pid, copy.name)
    try:
        yield None if fd is None else Path(f"/proc/self/fd/{fd}")
    finally:
        if fd is not None:
            os.close(fd)


def catch_up(original: Path | None, copy: Path) -> None:
    """Add to a copy what the original has gained since."""
    if original:
        with suppress(OSError), original.open("rb") as source, copy.open("ab") as target:
            source.seek(target.tell())
            shutil.copyfileobj(source, target)


def _open_original(pid: int, name: str) -> int | None:
    with suppress(OSError, psutil.Error):
        for each in (pid, *(child.pid for child in psutil.Process(pid).children())):
            for link in Path(f"/proc/{each}/fd").glob("*"):
                with suppress(OSError):
                    if link.readlink().name.removesuffix(" (deleted)") == name:
                        return os.open(link, os.O_RDONLY)
    return None
