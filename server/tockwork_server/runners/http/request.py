"""The request that an `http` job's arguments describe. No message here repeats a value."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from yarl import URL

from tockwork_server.errors import Invalid

_SECRET = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_ORIGIN = re.compile(r"^\s*(?:\w+://)?[^/?#]*")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_SET_BY_THE_BODY = ("content-length", "transfer-encoding")


class Request(NamedTuple):
    method: str
    url: URL
    headers: dict[str, str]  # by their names in lower case
    body: bytes | None


def check(args: Mapping[str, Any]) -> None:
    """As far as that can be done without the secrets."""
    texts = {"url": args["url"]} | {f"headers.{k}": v for k, v in args.get("headers", {}).items()}
    for field, text in texts.items():
        if _SECRET.search(text) and "env_file" not in args:
            raise Invalid("A secret such as ${NAME} needs an env_file that sets it.", field=field)
    if not _SECRET.search(args["url"]):
        _read_url(args["url"])
    _read_headers(args.get("headers", {}))
    if args.get("method") == "HEAD" and "text" in args.get("expect", {}):
        raise Invalid("The answer to HEAD has no text to expect. Use GET.", field="expect.text")


def read(args: Mapping[str, Any], secrets: Mapping[str, str]) -> Request:
    url = _read_url(_filled(args["url"], secrets))
    given = _read_headers({k: _filled(v, secrets) for k, v in args.get("headers", {}).items()})
    if "authorization" in given:
        url = url.with_user(None)
    headers, body = {"user-agent": "tockwork"}, args.get("body")
    if isinstance(body, str):
        headers["content-type"] = "text/plain; charset=utf-8"
    elif body is not None:
        headers["content-type"], body = "application/json", json.dumps(body)
    method = args.get("method", "GET" if body is None else "POST")
    return Request(method, url, headers | given, None if body is None else body.encode())


def secrets_as_sent(args: Mapping[str, Any], secrets: Mapping[str, str]) -> Iterator[str]:
    """The url's secrets as its site gets them, which an error page often repeats.

    Sending escapes some characters, and splits a secret that holds both the host and a path.
    """
    for secret in _SECRET.finditer(args["url"]):
        value = secrets.get(secret[1], "")
        is_in_origin = _ORIGIN.fullmatch(args["url"][: secret.start()])
        for place in [_ORIGIN.sub("", value)] if is_in_origin else [f"/{value}", f"/?{value}"]:
            url = URL(f"http://host{place}")
            yield from (url.raw_path[1:], url.path[1:], url.raw_query_string, url.query_string)


def _filled(text: str, secrets: Mapping[str, str]) -> str:
    for name in _SECRET.findall(text):
        if not secrets.get(name):
            raise Invalid(f"Its env_file has no value for {name}.")
    return _SECRET.sub(lambda match: secrets[match[1]], text)


def _read_url(text: str) -> URL:
    try:
        url = URL(text.strip())
        (url.raw_host or "").encode("idna")  # as the resolver will
    except ValueError:
        raise Invalid("The url has a host or a port that is not valid.", field="url") from None
    if url.scheme not in ("http", "https") or not url.host:
        raise Invalid("The url must begin with https:// or http:// and a host.", field="url")
    return url


def _read_headers(headers: Mapping[str, str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in headers.items():
        field = f"headers.{name}"
        if _CONTROL.search(name + value):
            raise Invalid(f"The header {name!r} has a line break or the like.", field=field)
        if name.lower() in found:
            raise Invalid(f"The header {name!r} is given twice.", field=field)
        if name.lower() in _SET_BY_THE_BODY:
            raise Invalid(f"Leave out {name!r}, which follows from the body.", field=field)
        found[name.lower()] = value.strip()
    return found
