"""Moving files to and from a host, with nothing there but the usual Unix tools."""

import base64
import os
import uuid
from collections.abc import Mapping
from pathlib import Path
from shlex import quote

from tockwork_server.jobs import logs
from tockwork_server.runners.transport.host import Host

PIECE = 2**20  # bytes in one request or answer


def writing(texts: Mapping[str, str]) -> str:
    """Bash that writes these files. printf is part of the shell, so no command line shows them."""
    return "\n".join(f"printf %s {quote(text)} >{quote(name)}" for name, text in texts.items())


async def unpack(host: Host, archive: bytes, folder: str) -> None:
    """Extract a .tar.gz into a folder, which is made if need be."""
    pieces, text = quote(f"{folder}/.{uuid.uuid4().hex}"), base64.b64encode(archive).decode()
    for at in range(0, len(text), PIECE):
        write = f"printf %s {text[at : at + PIECE]} | base64 -d >{pieces}/{at:012}"
        await host.run(f"mkdir -p {pieces} && {write}")
    await host.run(f"set -o pipefail; cat {pieces}/* | tar -xzof - -C {quote(folder)}")
    await host.run(f"rm -rf {pieces}")


async def catch_up(host: Host, source: str, size: int, copy: Path) -> None:
    """Bring the copy of a growing file to this size. As in any log, the middle of a long one goes."""
    at = copy.stat().st_size if copy.exists() else 0
    while at < size:
        at = max(at, size - logs.TAIL) if at >= logs.HEAD else at
        read = f"tail -c +{at + 1} {quote(source)} | head -c {min(size - at, PIECE)}"
        if not (data := await host.run(f"exec 2>/dev/null; {read}")):
            return
        copy.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(copy, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
            file.seek(at)
            at += file.write(data)
        logs.punch(copy)


def punching(log: str, size: int) -> str:
    """Bash for `logs.punch`, of a log that has reached this size."""
    hole = f"-o {logs.HEAD} -l {size - logs.TAIL - logs.HEAD}"
    return f"[[ -L {quote(log)} ]] || fallocate -p {hole} {quote(log)}; :"


def sealing(log: str) -> str:
    """Bash for `logs.seal`."""
    return f"""\
log={quote(log)}
[[ ! -L $log ]] && size=$(wc -c <"$log") && ((size > {logs.CAP})) && {{
    head -c {logs.HEAD} "$log" &&
        printf {quote(logs.MARK.decode())} $((size - {logs.HEAD + logs.TAIL})) &&
        tail -c {logs.TAIL} "$log"
}} >"$log.draft" && mv -f "$log.draft" "$log"
rm -f "$log.draft"; :"""
