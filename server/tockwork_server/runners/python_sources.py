"""Noticing that the code which a Python worker has loaded is no longer the code that is deployed."""

# pathlib would slow the start of a worker.
# ruff: noqa: PTH108, PTH114, PTH116, PTH120

import os
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import cache_from_source

Stamp = list[int]  # a file's device and inode, then perhaps the time of its last change
OUTDATED: Stamp = [-1]


def have_changed(stamps: Mapping[str, Stamp]) -> bool:
    return any(_stamp(path)[: len(stamp)] != stamp for path, stamp in stamps.items())


class Sources:
    """Watches the folders of `sys.path`, and the files imported, less those of other installed packages.

    It resolves the links in `sys.path`, so a job that outlasts a deployment stays within one release.
    """

    def __init__(self, package: str) -> None:
        self._package = package
        self._started = time.time_ns()
        self._seen = set(sys.modules)
        prefixes = map(os.path.realpath, (sys.prefix, sys.base_prefix))
        self._installed = tuple(f"{prefix}/lib" for prefix in prefixes)
        self.stamps: dict[str, Stamp] = {}
        for index, folder in enumerate(sys.path):
            sys.path[index] = real = os.path.realpath(folder)
            # An installer changes the folder of packages itself. Other folders may hold data too.
            self.stamps[folder] = _stamp(real)[: 3 if real.endswith("-packages") else 2]

    def drop_outdated_bytecode(self) -> None:
        for path, stamp in self.stamps.items():
            if have_changed({path: stamp}):
                _drop_bytecode(path)

    def note_imports(self) -> None:
        for name in sys.modules.keys() - self._seen:
            self._seen.add(name)
            # Asking a lazy module for an attribute would run its code.
            with suppress(AttributeError, KeyError):
                file = object.__getattribute__(sys.modules[name], "__dict__")["__file__"]
                if not file.startswith(self._installed) or name.partition(".")[0] == self._package:
                    self.stamps[file] = _stamp(file)  # first, so that no change falls in between
                    if self._is_newer(file):
                        self.stamps[file] = OUTDATED
                        _drop_bytecode(file)  # now, since the next job may go to another worker

    def _is_newer(self, path: str) -> bool:
        """Whether the file, or a link on the way to it, has changed since the worker started."""
        try:
            times = [os.stat(path).st_ctime_ns]
            while path != (parent := os.path.dirname(path)):
                if os.path.islink(path):
                    times.append(os.lstat(path).st_ctime_ns)
                path = parent
        except OSError:
            return True
        return max(times) > self._started


def _drop_bytecode(path: str) -> None:
    """Python would take it for a new file of the same size that is dated to the same second."""
    if path.endswith(".py"):
        with suppress(OSError):
            os.unlink(cache_from_source(path))


def _stamp(path: str) -> Stamp:
    try:
        found = os.stat(path)
    except OSError:
        return [0, 0, 0]
    return [found.st_dev, found.st_ino, found.st_ctime_ns]
