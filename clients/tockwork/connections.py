"""The blocking client's HTTP connections, kept open between calls."""

import os
import selectors
import time
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import NamedTuple
from urllib.parse import urlsplit

from tockwork import wire

# Windows has no poll(), and elsewhere select() fails in a process with many open files.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class _Idle(NamedTuple):
    connection: HTTPConnection
    url: str
    pid: int
    since: float

    def serves(self, url: str) -> bool:
        if (self.url, self.pid) != (url, os.getpid()):
            return False
        hang_up = _Selector()
        hang_up.register(self.connection.sock, selectors.EVENT_READ)
        return time.monotonic() - self.since < wire.IDLE_SECONDS and not hang_up.select(0)


class Connections:
    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._idle: list[_Idle] = []

    def post(
        self, url: str, task: str, body: bytes, headers: dict[str, str], route: str = wire.ROUTE
    ) -> tuple[int, bytes]:
        """The status and body of the answer to a call."""
        connection = self._take(url) or self._open(url)
        try:
            connection.request("POST", urlsplit(url).path + route, body, headers)
            with connection.getresponse() as response:
                answer = response.read()
        except BaseException as error:
            connection.close()
            if isinstance(error, OSError | HTTPException):
                raise wire.broken_off(url, task, error) from error
            raise
        if connection.sock is not None:
            self._idle.append(_Idle(connection, url, os.getpid(), time.monotonic()))
        return response.status, answer

    def close(self) -> None:
        self._take("")

    __del__ = close

    def _take(self, url: str) -> HTTPConnection | None:
        """An open connection to the URL. Those that do not serve are closed on the way."""
        with suppress(IndexError):
            while not (idle := self._idle.pop()).serves(url):
                idle.connection.close()
            return idle.connection
        return None

    def _open(self, url: str) -> HTTPConnection:
        parts = urlsplit(url)
        kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        connection = kind(parts.netloc, timeout=wire.CONNECT_SECONDS)
        try:
            connection.connect()
        except (OSError, UnicodeError) as error:
            connection.close()
            raise wire.unreachable(url, error) from error
        connection.sock.settimeout(self._timeout)
        return connection
