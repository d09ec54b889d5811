"""A run's folder on a host that is reached with ssh: in ~/cylc-run/NAME, under its name here."""

import asyncio
import io
import tarfile
import time
import zlib
from collections.abc import Mapping
from pathlib import Path
from shlex import join, quote
from weakref import WeakValueDictionary

from tockwork_server.parts import Parts
from tockwork_server.runners.transport import files
from tockwork_server.runners.transport.host import Failed, Host
from tockwork_tasks.workflow import versions
from tockwork_tasks.workflow.job_file import login
from tockwork_tasks.workflow.job_file.context import REMOTE_SHIM
from tockwork_tasks.workflow.reader.bundle import Bundle, BundleFile
from tockwork_tasks.workflow.running import folders
from tockwork_tasks.workflow.running.remote_cleaner import RemoteCleaner, RemoteInstall
from tockwork_tasks.workflow.shim import remote

_SHIM = {f"{REMOTE_SHIM}/cylc": BundleFile(remote.SCRIPT.encode(), executable=True)}
_OWN = {**_SHIM, login.PLACE: BundleFile(login.PROGRAM.encode())}
_OWN_SUM = zlib.crc32(b"".join(file.data for file in _OWN.values()))
_STAMP, _PATHS = ".tockwork/installed", ".tockwork/paths"

# Scripts and Rose look in ~/cylc-run/NAME itself. Nothing of Cylc's there is replaced, and no link is
# named runN or run1, which Cylc would take for its own.
_LINKS = """\
ln -sfn .. _cylc-install/source
[[ -L ../log || ! -e ../log ]] && for each in * .tockwork; do
    [[ ! -e ../$each && ! -L ../$each || $(readlink "../$each") == run[0-9]*-*/* ]] &&
        ln -sfn "${PWD##*/}/$each" "../$each"
done
"""

_installing: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()


def _stamp(version: str) -> str:
    return f"{version}.{_OWN_SUM}"


def _is_installed(there: str, version: str) -> str:
    read = f"read -r stamp 2>/dev/null <{quote(f'{there}/{_STAMP}')}"
    return f"{read} && [[ $stamp == {_stamp(version)} ]]"


async def run_in(hub: Parts, host: Host, install: RemoteInstall, script: str) -> None:
    """Run a script in the folder there, once that has the version of the files that the one here has."""
    here, there = hub.home.root / install.here, install.there
    in_folder = f"set -e; cd {quote(there)}\n{script}"
    is_installed = _is_installed(there, str(folders.version_in(here)))
    if await host.run(f"{is_installed} || {{ printf no; exit; }}; {in_folder}") != b"no":
        return
    async with _installing.setdefault((install.target, there), asyncio.Lock()):
        version = str(folders.version_in(here))  # a reload may have come in between
        if await host.run(f"{_is_installed(there, version)} || printf no"):
            bundle = await hub.store.read(lambda db: versions.bundle(db, version))
            hub.service(RemoteCleaner).remember(install)
            await _install(host, there, bundle.files | _OWN, _stamp(version))
    await host.run(in_folder)


async def require_shared(host: Host, here: Path) -> None:
    """For `install target = localhost`, where the host has the run folder itself."""
    shim = here / REMOTE_SHIM / "cylc"
    if not (shim.exists() and shim.read_text("utf-8") == remote.SCRIPT):
        Bundle(_SHIM).write(here)
    if await host.run(f"[[ -e {quote(str(folders.marker_of(here)))} ]] || printf no"):
        raise Failed(
            f"The host {host.name!r} does not see the run folder at the same path, though its "
            "platform has 'install target = localhost'. Give that another name, or put the runs "
            "on a shared disk with [install][symlink dirs][localhost]run."
        )


async def _install(host: Host, there: str, wanted: Mapping[str, BundleFile], stamp: str) -> None:
    """The stamp is written last, so an install that was cut short is done again."""
    listed = await host.run(f"cat {quote(f'{there}/{_PATHS}')} 2>/dev/null; :")
    dropped = set(listed.decode(errors="replace").split("\0")).difference(wanted, [""])
    if dropped:
        await host.run(
            f"cd {quote(there)} && printf '%s\\0' {join(dropped)} | xargs -0 rm -f --; :"
        )
    paths = BundleFile("\0".join(wanted).encode())
    await files.unpack(host, await asyncio.to_thread(_archive, {**wanted, _PATHS: paths}), there)
    made = f"cd {quote(there)} && mkdir -p work share log/job log/scheduler _cylc-install || exit"
    await host.run(f"{made}\n{_LINKS}echo {stamp} >{_STAMP}")


def _archive(wanted: Mapping[str, BundleFile]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        for path, file in wanted.items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mtime = len(file.data), int(time.time())
            entry.mode = 0o755 if file.executable else 0o644
            archive.addfile(entry, io.BytesIO(file.data))
    return packed.getvalue()
