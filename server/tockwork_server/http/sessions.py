"""The page's sessions, and the one-time codes that start them.

Each is a small file in the base folder, named by its secret's digest. So it outlives a restart,
and a standby, which may not write to the store, can sign people in and out.
"""

import json
import secrets
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aiohttp import web

from tockwork_server.errors import Unauthenticated, Unavailable
from tockwork_server.home import publish
from tockwork_server.hub import Hub
from tockwork_server.roles import Caller
from tockwork_server.tokens import digest_of

# A browser sends a cookie to every port of a host, and so to other people's servers. A session's
# secret therefore has a second half, which the page keeps for its own port and sends as this header.
KEY_HEADER = "Tockwork-Session"
CODE_SECONDS = 10 * 60
SESSION_SECONDS = 30 * 86400
MOST_FOR_A_TOKEN = 100  # of each kind; the oldest then ends


class Grant(NamedTuple):
    token: str  # its digest
    role: str
    until: float


class Halves(NamedTuple):
    cookie: str
    key: str


def new_code(hub: Hub, token: str, role: str) -> str:
    code = secrets.token_urlsafe(24)
    _keep(hub, _path(hub, "code", code), Grant(digest_of(token), role, hub.clock() + CODE_SECONDS))
    return code


async def begin(hub: Hub, code: str) -> Halves:
    """Use a code up."""
    path = _path(hub, "code", code)
    grant = _read(hub, path)
    if grant is None or not _remove(path):
        raise Unauthenticated(
            "This sign-in link is used up or too old. 'tockwork open' makes a new one."
        )
    await hub.tokens.holder(grant.token)
    halves = Halves(secrets.token_urlsafe(32), secrets.token_urlsafe(32))
    lasting = grant._replace(until=hub.clock() + SESSION_SECONDS)
    _keep(hub, _path(hub, "session", ".".join(halves)), lasting)
    return halves


async def caller(hub: Hub, request: web.Request) -> Caller:
    grant = _read(hub, _path_of(hub, request))
    if grant is None:
        raise Unauthenticated("The session has ended. Sign in again.")
    return (await hub.tokens.holder(grant.token)).at_most(grant.role)


async def join(hub: Hub, request: web.Request) -> Halves:
    """The session that the browser has with another node of this base folder, on another port."""
    key = request.headers.get(KEY_HEADER, "")
    for name, cookie in request.cookies.items():
        halves = Halves(cookie, key)
        if name.startswith("tockwork") and (
            grant := _read(hub, _path(hub, "session", ".".join(halves)))
        ):
            await hub.tokens.holder(grant.token)
            return halves
    raise Unauthenticated("This node does not know the session. Sign in again.")


def end(hub: Hub, request: web.Request) -> None:
    _remove(_path_of(hub, request))


def cookie_name(request: web.Request) -> str:
    """One for each port, so that two Hubs on a machine leave each other's alone."""
    port = request.host.rpartition(":")[2]
    return f"tockwork_{port}" if port.isascii() and port.isdigit() else "tockwork"


def _path_of(hub: Hub, request: web.Request) -> Path:
    halves = request.cookies.get(cookie_name(request), ""), request.headers.get(KEY_HEADER, "")
    return _path(hub, "session", ".".join(halves))


def _path(hub: Hub, kind: str, secret: str) -> Path:
    return hub.home.root / "sessions" / f"{digest_of(secret)}.{kind}"


def _read(hub: Hub, path: Path) -> Grant | None:
    with suppress(FileNotFoundError):
        grant = Grant(*json.loads(path.read_bytes()))
        if grant.until > hub.clock():
            return grant
    return None


def _keep(hub: Hub, path: Path, grant: Grant) -> None:
    try:
        path.parent.mkdir(exist_ok=True)
        _make_room(hub, path, grant.token)
        publish(path, json.dumps(grant)).close()
    except OSError as error:
        raise Unavailable(f"The Hub cannot store a session: {error.strerror}.") from error


def _make_room(hub: Hub, new: Path, token: str) -> None:
    own = []
    for path in new.parent.glob(f"*{new.suffix}"):
        grant = _read(hub, path)
        if grant is None:
            _remove(path)
        elif grant.token == token:
            own.append((grant.until, path))
    for _, path in sorted(own, reverse=True)[MOST_FOR_A_TOKEN - 1 :]:
        _remove(path)


def _remove(path: Path) -> bool:
    """Of two nodes that try at once, one is told True."""
    with suppress(FileNotFoundError):
        path.unlink()
        return True
    return False
