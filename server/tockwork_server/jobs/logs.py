"""An attempt's log: any bytes, capped so that its start and its end remain.

Offsets count all that the job wrote, so they stay true when the middle goes. While the job runs,
the middle is a hole in the file. When it ends, a line that counts the missing bytes replaces the hole.
"""

import asyncio
import codecs
import fcntl
import mmap
import os
import re
import struct
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from tockwork_server.home import Home, drafting
from tockwork_server.jobs import quoted_code

CAP = 64 * 2**20
HEAD = CAP // 2
PER_FOLDER = 1000  # jobs
_F_PUNCHHOLE = 99  # of macOS's fcntl.h, which Python does not name
MARK = b"\n[tockwork: %20d bytes of this log are left out]\n"
_MARK_SIZE = len(MARK % 0)
TAIL = CAP - HEAD - _MARK_SIZE


@dataclass(frozen=True)
class Excerpt:
    text: str
    start: int
    end: int
    size: int
    found: bool = True  # a Python job that prints nothing has no log, like one whose log is deleted


def path_of(home: Home, job: int, attempt: int) -> Path:
    return _folder(home.logs, job // PER_FOLDER) / f"{job}.{attempt}.log"


@lru_cache(maxsize=16)
def _folder(logs: Path, number: int) -> Path:
    return logs / str(number)


def create(path: Path) -> BinaryIO:
    """It is locked for as long as any process has it open: see `runners/open_logs.py`."""
    try:
        file = path.open("wb", 0)
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("wb", 0)
    with suppress(OSError):  # some shared file systems have no locks
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    return file


def is_over_cap(path: Path) -> bool:
    with suppress(OSError):
        return path.stat().st_size > CAP
    return False


def punch(path: Path) -> None:
    """Free the disk under the middle of a log that is still growing, if its file system can."""
    with suppress(OSError, AttributeError):
        end = (path.stat().st_size - TAIL) // mmap.PAGESIZE * mmap.PAGESIZE
        if end > HEAD:
            with path.open("r+b") as file:
                _punch_hole(file.fileno(), HEAD, end - HEAD)


def _punch_hole(fd: int, start: int, length: int) -> None:
    if sys.platform == "darwin":
        fcntl.fcntl(fd, _F_PUNCHHOLE, struct.pack("IIqq", 0, 0, start, length))  # a fpunchhole_t
    else:
        with mmap.mmap(fd, start + length) as view:
            view.madvise(mmap.MADV_REMOVE, start, length)


async def seal(path: Path) -> None:
    """Cut a finished log down to the cap."""
    with suppress(OSError):  # the hole serves, if there is no room for the copy
        size = path.stat().st_size
        if size > CAP:
            await asyncio.to_thread(_close_hole, path, size)


def last_words(path: Path, most: int) -> str:
    """The last `most` bytes of a log's file, if it has one."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        return excerpt(FileLog(file), offset=0, tail=most, most=most, finished=True).text
    return ""


def excerpt(
    log: "Log",
    *,
    offset: int,
    tail: int | None,
    most: int,
    finished: bool,
    exact: bool = False,
    hide_code: bool = False,
) -> Excerpt:
    """Up to `most` bytes as text: from an offset, or else the last `tail` lines.

    An `exact` text gives back the very bytes, if it is encoded with `surrogateescape`.
    """
    if tail is not None:
        offset = max(offset, log.start_of_last(tail, most))
    offset = min(offset, log.size)
    if log.gap.start <= offset < log.gap.stop:
        return Excerpt(_words(len(log.gap)), offset, log.gap.stop, log.size)
    data = log.read_without_code(offset, most) if hide_code else log.read(offset, most)
    # The last character may be cut short by `most`, or not be written in full yet.
    end = offset + len(data)
    is_end = (finished and end == log.size) or (bool(log.gap) and end == log.gap.start)
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape" if exact else "replace")
    text = decoder.decode(data, final=is_end)
    text = text if exact else text.replace("\0", "\ufffd")
    return Excerpt(text, offset, end - len(decoder.getstate()[0]), log.size)


class Log(ABC):
    size: int
    gap: range  # the offsets that are left out

    @abstractmethod
    def read(self, offset: int, most: int) -> bytes:
        """Bytes from an offset outside the gap, and none beyond the gap."""

    def read_without_code(self, offset: int, most: int) -> bytes:
        """It looks back, since the offset may lie within a quotation."""
        start = max(offset - quoted_code.LONGEST, self.gap.stop if offset >= self.gap.stop else 0)
        return quoted_code.starred(self.read(start, offset - start + most))[offset - start :]

    def start_of_last(self, lines: int, most: int) -> int:
        start = max(self.size - most, self.gap.stop)
        data = self.read(start, most).removesuffix(b"\n")
        before, *kept = data.rsplit(b"\n", lines)
        return start + len(before) + 1 if len(kept) == lines else start


class FileLog(Log):
    def __init__(self, file: BinaryIO) -> None:
        self._fd = file.fileno()
        stored = os.fstat(self._fd).st_size
        self._shift = 0  # how far the tail has moved towards the start of the file
        if stored == CAP:
            mark = os.pread(self._fd, _MARK_SIZE, HEAD)
            if match := re.match(rb"\n\[tockwork: +(\d+) bytes", mark):
                self._shift = int(match[1]) - _MARK_SIZE
        self.size = stored + self._shift
        self.gap = range(HEAD, self.size - TAIL) if self.size > CAP else range(0)

    def read(self, offset: int, most: int) -> bytes:
        if offset < self.gap.start:
            return os.pread(self._fd, min(most, self.gap.start - offset), offset)
        return os.pread(self._fd, min(most, self.size - offset), offset - self._shift)


def _words(missing: int) -> str:
    return f"\n[tockwork: {missing} bytes of this log are left out]\n"


def _close_hole(path: Path, size: int) -> None:
    # By its prefix, retention deletes a draft that a crash has left.
    with drafting(path, path.stem) as draft, path.open("rb") as whole, draft.open("wb") as capped:
        capped.write(whole.read(HEAD))
        capped.write(MARK % (size - HEAD - TAIL))
        whole.seek(size - TAIL)
        capped.write(whole.read(TAIL))
