"""Reading a request's JSON strictly, within the limits."""

import json
from typing import Any, NoReturn

from aiohttp import web

from tockwork_server.errors import Invalid, TooLarge
from tockwork_server.http.gate import CALLER, HUB
from tockwork_server.validation import MAX_NESTING

LARGEST = 4 * 2**20
LARGEST_WITH_FILES = 96 * 2**20  # 64 MiB in base64, and the rest of the call


class Unparsable(Invalid):
    pass


async def read_json(request: web.Request) -> Any:
    data = await _read(request, LARGEST_WITH_FILES if request[CALLER].may("admin") else LARGEST)
    if len(data) > LARGEST:
        return _parse_with_files(request, data)
    return _parse(data)


async def _read(request: web.Request, limit: int) -> bytearray:
    if (request.content_length or 0) > limit:
        raise _too_large()
    data = bytearray()
    try:
        while chunk := await request.content.readany():
            data += chunk
            if len(data) > limit:
                raise _too_large()
    except (web.RequestPayloadError, ConnectionError) as error:
        raise Unparsable("The request's body is cut short or wrongly encoded.") from error
    return data


def _parse_with_files(request: web.Request, data: bytearray) -> Any:
    """A large body is taken only as one call to a task that carries files."""
    names = [task.name for task in request.app[HUB].registry if task.schema.get("files")]
    if any(f'"{name}"'.encode() in data for name in names):
        call = _parse(data)
        if isinstance(call, dict) and call.get("task", call.get("method")) in names:
            return call
    raise _too_large()


def _parse(data: bytearray) -> Any:
    try:
        value = _DECODER.decode(data.decode("utf-8-sig"))
    except RecursionError:
        raise _too_deep() from None
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise _not_json(str(error)) from error
    except ValueError as error:  # from int()
        raise _not_json("a number has too many digits") from error
    if data.count(b"[") + data.count(b"{") > MAX_NESTING:
        _require_shallow(value)
    return value


def _require_shallow(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [
            child
            for item in containers
            for child in (item.values() if isinstance(item, dict) else item)
        ]
    raise _too_deep()


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise _not_json(f"the key {key[:80]!r} is repeated")
            seen.add(key)
    return found


def _refuse(constant: str) -> NoReturn:
    raise _not_json(f"{constant} is not a JSON value")


_DECODER = json.JSONDecoder(parse_constant=_refuse, object_pairs_hook=_object)


def _not_json(cause: str) -> Unparsable:
    return Unparsable(f"The body is not JSON: {cause}.")


def _too_deep() -> TooLarge:
    return TooLarge(f"The JSON is nested more than {MAX_NESTING} levels deep.")


def _too_large() -> TooLarge:
    return TooLarge(
        "The request is too large. The limit is 4 MiB, or 64 MiB of files in an admin's workflow. "
        "Split it into several calls."
    )
