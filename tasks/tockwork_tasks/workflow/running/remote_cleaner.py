"""Deleting a run's folders on ssh hosts, once the run has been deleted here.

The node that installs one keeps a file about it, so the deletion waits out a crash or an outage.
"""

import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from shlex import quote
from typing import NamedTuple

from tockwork_server.home import drafting
from tockwork_server.parts import Parts
from tockwork_server.runners.transport.host import Address, Unreachable
from tockwork_server.store.signals import Watch
from tockwork_tasks.workflow.engine import queries

EVERY = 600  # seconds; for a host that was out of reach, or a run that another node has deleted

# A large folder takes long to delete, and must not hold up the connection.
_REMOVE = """\
cd {parent} || exit 0
for each in * .tockwork; do [[ $(readlink "./$each") == {name}/* ]] && rm -f "./$each"; done
set -m; (rm -rf ./{name}; cd; rmdir {parent}) </dev/null >/dev/null 2>&1 &"""


class RemoteInstall(NamedTuple):
    run: int
    here: str  # the run folder, from the base folder
    target: str
    there: str
    addresses: Sequence[Address]


class RemoteCleaner:
    def __init__(self, hub: Parts) -> None:
        self._hub = hub
        self._news = Watch()

    def remember(self, install: RemoteInstall) -> None:
        folder = self._hub.home.installs
        folder.mkdir(exist_ok=True)
        target = zlib.crc32(install.target.encode())
        with drafting(folder / f"{Path(install.here).name}.{target:08x}") as draft:
            draft.write_text(json.dumps(install), "utf-8")

    def wake(self) -> None:
        self._news.wake()

    async def run(self) -> None:
        while True:
            for path in sorted(self._hub.home.installs.glob("run*")):
                with suppress(FileNotFoundError, json.JSONDecodeError):  # as after a power cut
                    install = _read(path)
                    if await self._is_deleted(install) and await self._remove(install):
                        path.unlink()
            await self._news.wait(EVERY)

    async def _is_deleted(self, install: RemoteInstall) -> bool:
        """Either sign alone may come of an accident: a disk that is not mounted, or another store."""
        if (self._hub.home.root / install.here).exists():
            return False
        row = await self._hub.store.read(lambda db: queries.find_run(db, install.run))
        return row is None or row.folder != PurePosixPath(install.here)

    async def _remove(self, install: RemoteInstall) -> bool:
        there = PurePosixPath(install.there)
        script = _REMOVE.format(parent=quote(str(there.parent)), name=quote(there.name))
        for address in install.addresses:
            with suppress(Unreachable):
                await self._hub.hosts[address].run(script)
                return True
        return False


def _read(path: Path) -> RemoteInstall:
    install = RemoteInstall(*json.loads(path.read_text("utf-8")))
    return install._replace(addresses=[Address(*each) for each in install.addresses])
