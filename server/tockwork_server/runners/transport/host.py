"""A host, with the one connection that serves all of its jobs."""

import asyncio
import logging
import shlex
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tockwork_server.background import Background
from tockwork_server.errors import Invalid, quoted
from tockwork_server.notices.inbox import Inbox, Notice
from tockwork_server.runners.transport.connection import START, Broken, Connection
from tockwork_server.store.store import Store

log = logging.getLogger(__name__)

SSH = "ssh -oBatchMode=yes -oConnectTimeout=10"
SOONEST_LOGIN, LATEST_LOGIN = 1.0, 30.0  # seconds after a failure; each further one doubles it
TRIES = 3  # connections for one request

_OWN_OPTIONS = ("-T", "-oBatchMode=yes", "-oServerAliveInterval=15")
_NO_PROMPTS = {
    "SSH_ASKPASS": str(Path(__file__).with_name("askpass.sh")),
    "SSH_ASKPASS_REQUIRE": "force",
}
_GREETING = """printf '\\0%s' "$HOME" "${XDG_STATE_HOME:-$HOME/.local/state}/tockwork/jobs\""""


class Address(NamedTuple):
    name: str | None = None  # None is this machine
    ssh_command: str = SSH
    uses_login_shell: bool = True

    def argv(self) -> list[str]:
        """Raises Invalid if ssh could not be called so."""
        if self.name is None:
            return ["bash", "-c", START]
        if self.name.startswith("-") or self.name.split() != [self.name]:
            raise Invalid(f"{quoted(self.name)} is not the name of a host.")
        try:
            ssh = shlex.split(self.ssh_command)
        except ValueError as error:
            raise Invalid(f"The 'ssh command' cannot be read: {error}.") from error
        bash = ["bash", *(["--login"] if self.uses_login_shell else []), "-c", START]
        return [*ssh, *_OWN_OPTIONS, self.name, shlex.join(bash)]


class Unreachable(Exception):
    """Its text is a sentence, with ssh's own error."""


class Failed(Exception):
    """A script ran and failed. Its text is a sentence, with what that printed."""


class Host:
    home: str  # known once it has been reached
    spool: str  # where its jobs' folders are

    def __init__(
        self,
        address: Address,
        environment: Mapping[str, str],
        background: Background,
        tell: Callable[[str, str], None],
    ) -> None:
        self.name = address.name or "localhost"
        self._argv, self._environment = address.argv(), environment
        self._own_variables = _NO_PROMPTS if address.name else {}
        self._background, self._tell = background, tell
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()
        self._trouble: str | None = None
        self._failed = self._rest = 0.0

    def expanded(self, path: str) -> str:
        """With its home in place of a leading ~."""
        return self.home + path[1:] if path.partition("/")[0] == "~" else path

    async def run(self, script: str) -> bytes:
        """What the script prints. It is sent again if the connection breaks, so it must bear that."""
        for _ in range(TRIES):
            try:
                status, output = await (await self._connected()).ask(script)
            except Broken as error:
                cause = str(error)
                continue
            self._trouble, self._rest = None, 0
            if status:
                said = output.decode(errors="replace").strip()[-500:]
                raise Failed(f"On the host {self.name!r}: {said}")
            return output
        raise self._unreachable(cause)

    async def reach(self, *, insist: bool) -> None:
        """With `insist`, a failure of some time ago is not taken for the answer."""
        await self._connected(SOONEST_LOGIN if insist else None)

    async def _connected(self, rest: float | None = None) -> Connection:
        async with self._connecting:
            if self._connection and self._connection.is_open:
                return self._connection
            if self._trouble and time.monotonic() < self._failed + (rest or self._rest):
                raise Unreachable(self._trouble)
            connection = Connection(self._argv, {**self._environment, **self._own_variables})
            self._background.start(connection.run())
            try:
                greeting = (await connection.ask(_GREETING)).output
            except Broken as error:
                raise self._unreachable(str(error)) from error
            self.home, self.spool = greeting.decode(errors="surrogateescape").split("\0")[-2:]
            self._connection = connection
            return connection

    def _unreachable(self, cause: str) -> Unreachable:
        trouble, now = f"The host {self.name!r} cannot be reached: {cause}", time.monotonic()
        if self._trouble is None:
            self._tell(self.name, trouble)
        if now > self._failed + SOONEST_LOGIN:  # many requests can meet one failure
            self._rest = min(max(2 * self._rest, SOONEST_LOGIN), LATEST_LOGIN)
        self._trouble, self._failed = trouble, now
        return Unreachable(trouble)


class Hosts:
    def __init__(self, environment: Mapping[str, str], store: Store, inbox: Inbox) -> None:
        self._environment, self._store, self._inbox = environment, store, inbox
        self._known: dict[Address, Host] = {}
        self.background = Background()  # whatever uses the connections, and ends with them

    def __getitem__(self, address: Address) -> Host:
        if address not in self._known:
            self._known[address] = Host(address, self._environment, self.background, self._tell)
        return self._known[address]

    async def close(self) -> None:
        await self.background.end()

    def _tell(self, name: str, trouble: str) -> None:
        log.warning("%s", trouble)
        message = (
            f"{trouble}\nAny job that is there goes on, and is followed once the host is back."
        )
        post = partial(self._inbox.post, notice=Notice("host.unreachable", name, message))
        self.background.start(self._store.insist(post))
