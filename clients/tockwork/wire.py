"""A call as JSON-RPC, for both clients."""

import json
import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from tockwork.errors import AnswerLost, Invalid, NoHub, Unavailable, from_json

Result = dict[str, Any]

ROUTE = "/rpc"
CONNECT_SECONDS = 10
# A connection that the far end drops just as a call goes out leaves that call's fate unknown,
# so one is given up well before a server or a proxy would.
IDLE_SECONDS = 4

# JSON-RPC fixes the words of these errors, so the Hub's own are in `data.detail`.
_PROTOCOL_ERRORS = (-32700, -32600, -32601)


def headers(token: str, role: str | None) -> dict[str, str]:
    if role is not None and not role.isprintable():
        raise Invalid("The role holds a character that no role has.", field="role")
    usual = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    if "TOCKWORK_JOB_ID" in os.environ:
        usual["Tockwork-Via"] = "job"
    return usual if role is None else usual | {"Tockwork-Role": role}


def encode(task: str, args: Mapping[str, Any]) -> bytes:
    """The id never changes, since a connection carries one call at a time."""
    try:
        return _ENCODER.encode({"jsonrpc": "2.0", "id": 1, "method": task, "params": args}).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise Invalid(f"The arguments of {task} are not JSON: {error}.") from error


def decode(url: str, status: int, body: bytes) -> Result:
    """The result in an answer. An error in it is raised."""
    try:
        answer = json.loads(body)
        if status == 200 and "result" in answer:
            result: Result = answer["result"]
            return result
        fault = answer["error"]
        if fault["code"] in _PROTOCOL_ERRORS and "detail" in fault["data"]:
            fault["message"] = fault["data"]["detail"]
        error = from_json(fault)
    except (ValueError, TypeError, KeyError):
        # A proxy may have passed the call on before it failed.
        kind = AnswerLost if status >= 500 else Unavailable
        raise kind(f"The answer from {url} (HTTP {status}) is not a Hub's.") from None
    raise error


def unreachable(url: str, cause: BaseException) -> NoHub:
    import ssl  # slow, so not with the package

    hint = "Check the address, or start one with 'tockwork serve'."
    if isinstance(cause, ssl.SSLCertVerificationError):
        hint = "Use the name in its certificate, and set SSL_CERT_FILE if your own authority made that."
    return NoHub(f"Cannot reach the Hub at {url}: {_words(cause)}.", hint=hint)


def broken_off(url: str, task: str, cause: BaseException) -> AnswerLost | NoHub:
    """A TLS port hangs up on plain HTTP just as a Hub that dies does, so this asks it which."""
    if url.startswith("http:") and not isinstance(cause, TimeoutError) and _speaks_tls(url):
        return NoHub(
            f"The server at {url} speaks only HTTPS, so it has not read the call.",
            hint=f"Use https{url.removeprefix('http')}.",
        )
    return AnswerLost(
        f"The Hub at {url} did not answer {task}: {_words(cause)}. It may have taken effect.",
        hint="Look before you repeat it, or give it an idempotency_key.",
    )


def _speaks_tls(url: str) -> bool:
    import socket
    import ssl

    parts, context = urlsplit(url), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        with socket.create_connection((parts.hostname, parts.port or 80), timeout=2) as plain:
            context.wrap_socket(plain, server_hostname=parts.hostname).close()
    except OSError as error:
        return isinstance(error, ssl.SSLCertVerificationError)  # the context trusts nobody
    return True


def _words(cause: BaseException) -> str:
    if isinstance(cause, EOFError):
        return "it closed the connection"
    return getattr(cause, "strerror", None) or str(cause) or "timed out"


def _plain(value: object) -> dict[Any, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a value is of the type {type(value).__name__}")


_ENCODER = json.JSONEncoder(allow_nan=False, default=_plain)
