"""Sending a request, and reading its answer within the limits.

Errors name a host and no more, since the rest of a URL may be a secret.
"""

import asyncio
import os
import socket
import ssl
import urllib.request
from collections.abc import Container
from typing import NamedTuple

import aiohttp
from yarl import URL

from tockwork_server.runners.http.request import Request

LARGEST_BODY = 10 * 2**20  # bytes that are read, once unpacked
MOST_REDIRECTS = 10
REDIRECTS = (301, 302, 303, 307, 308)


class NoAnswer(Exception):
    """Its text is a sentence for the job's `error`."""


class Response(NamedTuple):
    host: str
    status: int
    text: str
    is_whole: bool
    location: URL | None  # where it redirects to


async def fetch(request: Request, wanted: Container[int], seconds: float) -> Response:
    """A redirect is followed only for a request that reads, and only within its site."""
    try:
        async with (
            asyncio.timeout(seconds),
            aiohttp.ClientSession(
                timeout=aiohttp.ClientTimeout(), middlewares=[_only_once]
            ) as session,
        ):
            for _ in range(MOST_REDIRECTS + 1):
                answer = await _send(session, request)
                if answer.status in wanted or not (target := next_url(request, answer)):
                    return answer
                request = request._replace(url=target)
        fault = f"redirects over {MOST_REDIRECTS} times"
    except TimeoutError:
        fault = f"gave no whole answer within {seconds:g} s"
    except aiohttp.ClientError as error:
        fault = _fault(error)
    raise NoAnswer(f"{request.url.host_port_subcomponent} {fault}.")


async def _send(session: aiohttp.ClientSession, request: Request) -> Response:
    method, url, headers, body = request
    host = url.host_port_subcomponent or ""
    is_direct = urllib.request.proxy_bypass(host)
    proxy = None if is_direct else urllib.request.getproxies().get(url.scheme)
    async with session.request(
        method, url, headers=headers, data=body, proxy=proxy, allow_redirects=False
    ) as response:
        try:
            data = await response.content.readexactly(LARGEST_BODY + 1)
        except asyncio.IncompleteReadError as shorter:
            data = shorter.partial
    text = _decoded(data[:LARGEST_BODY], response.charset)
    return Response(
        host, response.status, text, len(data) <= LARGEST_BODY, _location(url, response)
    )


async def _only_once(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """On these errors aiohttp would send a PUT or a DELETE again. A job has its own retries."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError from error


def _decoded(data: bytes, charset: str | None) -> str:
    try:
        return data.decode(charset or "utf-8", errors="replace")
    except (LookupError, UnicodeError):  # a server may name anything
        return data.decode(errors="replace")


def _location(url: URL, response: aiohttp.ClientResponse) -> URL | None:
    if response.status not in REDIRECTS or "Location" not in response.headers:
        return None
    try:
        return url.join(URL(response.headers["Location"]))
    except ValueError:
        return None


def next_url(request: Request, answer: Response) -> URL | None:
    """No other site gets the headers, and none can point the Hub at a service of its own network."""
    old, new = request.url, answer.location
    if new is None or request.method not in ("GET", "HEAD"):
        return None
    is_same_port = (new.scheme, new.port) == (old.scheme, old.port)
    is_upgrade = (old.scheme, old.port, new.scheme, new.port) == ("http", 80, "https", 443)
    if _site(new) != _site(old) or not (is_same_port or is_upgrade):
        return None
    return new.with_user(old.user).with_password(old.password)


def _site(url: URL) -> str:
    return (url.host or "").removeprefix("www.")


def _fault(error: aiohttp.ClientError) -> str:
    match error:
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientHttpProxyError():
            return "cannot be reached through the proxy"
        case aiohttp.ClientConnectorCertificateError(
            certificate_error=ssl.SSLCertVerificationError() as cause
        ):
            return f"has a certificate that is not trusted: {cause.verify_message.rstrip('.')}"
        case aiohttp.ClientSSLError():
            return "made no TLS connection"
        case aiohttp.ClientConnectorError(os_error=socket.gaierror() as cause):
            return f"was not found: {cause.strerror}"
        case aiohttp.ClientConnectorError(errno=int(number)):
            return f"cannot be reached: {os.strerror(number)}"
        case aiohttp.ClientConnectorError() | aiohttp.InvalidURL():
            return "cannot be reached"
        case aiohttp.ClientResponseError():
            return "gave an answer that is not valid HTTP"
    return "broke off its answer"
