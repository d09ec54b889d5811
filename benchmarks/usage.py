"""What processes use, together with all that they started."""

from collections.abc import Iterable
from contextlib import suppress

import psutil


def cpu_seconds(pids: Iterable[int]) -> float:
    total = 0.0
    for process in {each for pid in pids for each in _family(pid)}:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # its own, and that of children who have ended
    return total


def megabytes(pid: int) -> float:
    """Resident memory of the process alone."""
    return psutil.Process(pid).memory_info().rss / 1e6


def _family(pid: int) -> list[psutil.Process]:
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]
