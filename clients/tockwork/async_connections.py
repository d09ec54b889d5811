"""The asyncio client's HTTP connections, kept open between calls.

The standard library has no HTTP client for asyncio, and this package depends on nothing else.
"""

import asyncio
import ssl
import time
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlsplit

from tockwork import wire


class _Connection(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    url: str
    used: float

    def serves(self, url: str) -> bool:
        is_open = not (self.reader.at_eof() or self.writer.is_closing())
        return is_open and self.url == url and time.monotonic() - self.used < wire.IDLE_SECONDS


class AsyncConnections:
    """They have no limit, or long waits would hold up the call that ends them."""

    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._idle: list[_Connection] = []

    async def post(
        self, url: str, task: str, body: bytes, headers: dict[str, str]
    ) -> tuple[int, bytes]:
        """The status and body of the answer to a call."""
        head = _head(url, headers, len(body))
        reader, writer, *_ = self._take(url) or await self._open(url)
        try:
            async with asyncio.timeout(self._timeout):
                writer.write(head + body)
                status, answer, is_reusable = await _read_response(reader)
        except BaseException as error:
            writer.transport.abort()
            if isinstance(error, OSError | EOFError | ValueError | asyncio.LimitOverrunError):
                raise await asyncio.to_thread(wire.broken_off, url, task, error) from error
            raise
        # A refusal, such as of a body that is too large, may come before all of it is sent.
        if is_reusable and not writer.transport.get_write_buffer_size():
            self._idle.append(_Connection(reader, writer, url, time.monotonic()))
        else:
            writer.transport.abort()
        return status, answer

    async def close(self) -> None:
        idle, self._idle = self._idle, []
        for connection in idle:
            connection.writer.transport.abort()
        for connection in idle:
            with suppress(OSError):
                await connection.writer.wait_closed()

    def _take(self, url: str) -> _Connection | None:
        """An open connection to the URL. Those that do not serve are closed on the way."""
        while self._idle:
            if (connection := self._idle.pop()).serves(url):
                return connection
            connection.writer.transport.abort()
        return None

    async def _open(self, url: str) -> _Connection:
        parts = urlsplit(url)
        port, trust = (443, self._trust) if parts.scheme == "https" else (80, None)
        try:
            async with asyncio.timeout(wire.CONNECT_SECONDS):
                ends = await asyncio.open_connection(parts.hostname, parts.port or port, ssl=trust)
        except (OSError, UnicodeError) as error:
            raise wire.unreachable(url, error) from error
        return _Connection(*ends, url, time.monotonic())

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        return ssl.create_default_context()


def _head(url: str, headers: dict[str, str], length: int) -> bytes:
    parts = urlsplit(url)
    fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    start = f"POST {parts.path}{wire.ROUTE} HTTP/1.1\r\nHost: {parts.netloc}\r\n"
    return f"{start}{fields}Content-Length: {length}\r\n\r\n".encode()


async def _read_response(reader: asyncio.StreamReader) -> tuple[int, bytes, bool]:
    """The status, the body, and whether the connection can take another call (RFC 9112)."""
    status = 100
    while status < 200:
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).lower().splitlines()
        version, status = first[:8], int(first[9:12])
    fields = {name: value.strip() for name, _, value in (line.partition(b":") for line in lines)}
    if fields.get(b"transfer-encoding") == b"chunked":
        body = await _read_chunks(reader)
    elif b"content-length" in fields:
        body = await reader.readexactly(int(fields[b"content-length"]))
    else:
        return status, b"" if status in (204, 304) else await reader.read(), False
    return status, body, version == b"http/1.1" and b"close" not in fields.get(b"connection", b"")


async def _read_chunks(reader: asyncio.StreamReader) -> bytes:
    chunks = []
    while size := int((await reader.readline()).partition(b";")[0], 16):
        chunks.append(await reader.readexactly(size))
        await reader.readline()
    while (await reader.readline()).strip():  # trailers
        pass
    return b"".join(chunks)
