"""Deleting this node's old logs and status files.

They are found from the folders, and not from the rows, which another node may have deleted.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from tockwork_server.home import Home
from tockwork_server.runners import status


def log_folders(home: Home) -> list[int]:
    return sorted(int(path.name) for path in home.logs.glob("*") if path.name.isdecimal())


def delete_logs(home: Home, folder: int, stored: Collection[int], before: float) -> bool:
    """Delete a folder's old logs whose jobs are gone, and say whether there were any."""
    path = home.logs / str(folder)
    old = _old_files(path, stored, before)
    for file in old:
        file.unlink(missing_ok=True)
    if not stored and folder < max(log_folders(home), default=0):  # so no job will want it again
        with suppress(OSError):
            path.rmdir()
    return bool(old)


def delete_status_files(home: Home, running: Collection[int], before: float) -> None:
    for file in _old_files(home.attempts, running, before):
        if not status.read(file).held:
            file.unlink(missing_ok=True)


def _old_files(folder: Path, wanted: Collection[int], before: float) -> list[Path]:
    old = []
    for file in folder.glob("*.*"):
        job = file.name.partition(".")[0]
        with suppress(FileNotFoundError):
            if job.isdecimal() and int(job) not in wanted and file.stat().st_mtime < before:
                old.append(file)
    return old
