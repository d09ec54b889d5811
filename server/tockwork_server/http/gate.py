"""The one gate before every route: Host, Origin, token, content type, and errors as JSON."""

import ipaddress
import json
import logging
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar
from urllib.parse import urlsplit

from aiohttp import web

from tockwork_server.errors import (
    Forbidden,
    Internal,
    Invalid,
    NotFound,
    Refusal,
    Unauthenticated,
    quoted,
)
from tockwork_server.http import sessions
from tockwork_server.hub import Hub
from tockwork_server.jobs import keys
from tockwork_server.roles import ROLES, Caller

log = logging.getLogger(__name__)

Endpoint = Callable[[web.Request], Awaitable[web.StreamResponse]]
R = TypeVar("R", bound=Endpoint)

HUB = web.AppKey("hub", Hub)
CALLER = web.RequestKey("caller", Caller)

_public: set[object] = set()
_compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class NotJson(Invalid):
    status = 415


def public(route: R) -> R:
    """Mark a route that needs no token."""
    _public.add(route)
    return route


def json_response(body: Any, status: int = 200) -> web.Response:
    return web.Response(
        body=_compact(body).encode(), status=status, content_type="application/json"
    )


def as_refusal(error: Exception) -> Refusal:
    """What a caller may see of an exception."""
    if isinstance(error, Refusal):
        return error
    log.error("A call failed", exc_info=error)
    return Internal()


@web.middleware
async def gate(request: web.Request, handler: Endpoint) -> web.StreamResponse:
    try:
        await _admit(request)
        return await handler(request)
    except web.HTTPClientError as error:
        message = f"{request.method} {quoted(request.path)}: {error.reason}. Calls are POST /task."
        return json_response({"error": NotFound(message).as_json()}, error.status)
    except web.HTTPException:
        raise
    except Exception as error:
        refusal = as_refusal(error)
        body: dict[str, Any] = {"error": refusal.as_json()}
        if request.path == "/rpc":
            body = {"jsonrpc": "2.0", **body, "id": None}
        response = json_response(body, refusal.status)
        if isinstance(refusal, Unauthenticated):
            response.headers["WWW-Authenticate"] = "Bearer"
        return response


async def _admit(request: web.Request) -> None:
    hub = request.app[HUB]
    _check_host_and_origin(hub, request)
    if request.match_info.handler not in _public:
        request[CALLER] = await authenticate(hub, request)
    is_routed = request.match_info.http_exception is None
    if is_routed and request.method == "POST" and request.content_type != "application/json":
        raise NotJson("Send JSON, with the header 'Content-Type: application/json'.")


def _check_host_and_origin(hub: Hub, request: web.Request) -> None:
    """Keep other web pages out, also those whose name has been pointed at this machine."""
    host = request.headers.get("Host", "").lower()
    extra = [name.lower() for name in hub.settings["http"]["hosts"]]
    if not _is_own_name(hub, _hostname(f"//{host}"), extra):
        raise Forbidden(
            f"This Hub does not answer to the Host {quoted(host)}. "
            "The owner can list its names under [http] hosts in tockwork.toml."
        )
    origin = request.headers.get("Origin")
    if origin is None or origin.lower() in (f"http://{host}", f"https://{host}"):
        return
    if origin.lower() not in (f"https://{name}" for name in extra):
        raise Forbidden(f"A page from {quoted(origin)} may not call this Hub.")


def _is_own_name(hub: Hub, name: str, extra: list[str]) -> bool:
    if name in ("127.0.0.1", "localhost", *extra):
        return True
    with suppress(ValueError):
        return bool(ipaddress.ip_address(name))
    return name in (socket.gethostname().lower(), _hostname(hub.node.url or ""))


@lru_cache(maxsize=16)
def _hostname(url: str) -> str:
    with suppress(ValueError):
        return urlsplit(url).hostname or "?"
    return "?"


def bearer_token(request: web.Request) -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return (secret.strip() or None) if scheme.lower() == "bearer" else None


async def authenticate(hub: Hub, request: web.Request) -> Caller:
    secret = bearer_token(request)
    if secret and secret.startswith(keys.PREFIX):
        caller_of = hub.job_types.caller_of
        caller = await hub.store.read(lambda db: hub.job_keys.caller(db, secret, caller_of))
    elif secret:
        caller = await hub.tokens.caller(secret)
    elif sessions.KEY_HEADER in request.headers:
        caller = await sessions.caller(hub, request)
    else:
        raise Unauthenticated(
            "Send the header 'Authorization: Bearer TOKEN'. "
            "The owner's token is in the file 'token' in the base folder."
        )
    role = request.headers.get("Tockwork-Role", caller.role)
    if role not in ROLES:
        raise Invalid(f"The header Tockwork-Role must be one of {', '.join(ROLES)}.")
    if via := request.headers.get("Tockwork-Via"):
        caller = replace(caller, in_chat=via == "chat", via_job=via == "job")
    return caller.at_most(role)
