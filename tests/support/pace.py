"""A pytest plugin that keeps the cores busy with tests, and with little else."""

import gc
import os
import shutil
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pytest

MEMORY = Path("/dev/shm")
ROOM = 4 * 2**30  # bytes; a whole run writes about a quarter of that
LAST_START = {"system": 0.85, "hub": 0.97, "pure": 1}  # as shares of the run


def folder_in_memory():
    """Where files cost no disk, if a run has room there and may run its scripts. Or else None."""
    if os.access(MEMORY, os.W_OK) and shutil.disk_usage(MEMORY).free > ROOM:
        return None if os.statvfs(MEMORY).f_flag & os.ST_NOEXEC else MEMORY
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests():
    gc.disable()  # imports make no garbage


def pytest_configure():
    if folder := folder_in_memory():
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(folder))
    # A thread that is woken then waits for its turn. It would only find the GIL taken.
    with suppress(AttributeError, OSError):  # only Linux has this
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Mix the tiers, so that one worker computes while another waits, and end with short tests.

    A group runs on one worker, and xdist starts the groups first.
    """
    if not hasattr(config, "workerinput"):
        return
    tiers = defaultdict(list)
    for item in items:
        tiers[next(name for name in LAST_START if item.get_closest_marker(name))].append(item)
    start = {
        item: LAST_START[name] * place / len(tier)
        for name, tier in tiers.items()
        for place, item in enumerate(tier)
    }
    items.sort(key=start.get)


def pytest_collection_finish():
    gc.freeze()  # so that no collection walks all the modules and tests again
    gc.set_threshold(20_000)  # as `tockwork serve` does
    gc.enable()


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session, exitstatus):
    """Only a run that failed leaves its files."""
    config = session.config
    if exitstatus == pytest.ExitCode.OK and not config.option.basetemp:  # a worker is given one
        shutil.rmtree(config._tmp_path_factory.getbasetemp(), ignore_errors=True)
