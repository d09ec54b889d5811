"""JSON-RPC 2.0.

jsonrpcserver makes the envelopes. It is handed one checked member at a time, since it would reject
a whole batch for one bad member, run the members at once, and show callers an exception's text.
"""

import math
from typing import Any

from aiohttp import web
from jsonrpcserver import Error, Result, Success, async_dispatch_to_serializable

from tockwork_server import openrpc
from tockwork_server.errors import Invalid, NotFound, TooLarge, UnknownTask
from tockwork_server.http.body import Unparsable, read_json
from tockwork_server.http.gate import CALLER, HUB, as_refusal, json_response
from tockwork_server.hub import Hub
from tockwork_server.roles import Caller

LARGEST_BATCH = 1000


async def route(request: web.Request) -> web.Response:
    hub, caller = request.app[HUB], request[CALLER]
    try:
        body = await read_json(request)
    except Unparsable as error:
        return json_response(_protocol_error(-32700, "Parse error", error.message))
    answer: Any
    if isinstance(body, list) and body:
        if len(body) > LARGEST_BATCH:
            raise TooLarge(f"A batch holds at most {LARGEST_BATCH:,} calls. Split it.")
        answers = [await _answer(hub, caller, member) for member in body]
        answer = [each for each in answers if each]
    else:
        answer = await _answer(hub, caller, body)
    return json_response(answer) if answer else web.Response(status=204)


async def _answer(hub: Hub, caller: Caller, member: Any) -> Any:
    if fault := _fault_in(member):
        return _protocol_error(-32600, "Invalid Request", fault)
    name, params = member["method"], member.get("params", {})

    async def method(*_: Any, **__: Any) -> Result:
        try:
            return Success(await hub.call(caller, name, _by_name(hub, name, params)))
        except Exception as exception:
            error = as_refusal(exception).as_json()
            if name not in hub.registry:  # the specification gives this error its words
                hint, error["data"]["detail"] = error["data"]["hint"], error["message"]
                error["message"] = f"Method not found. {hint}" if hint else "Method not found"
            elif error["code"] == UnknownTask.code:  # a task named in the arguments
                error["code"] = NotFound.code
            return Error(**error)

    methods: Any = {name: method}
    return await async_dispatch_to_serializable(
        member, methods, deserializer=_as_it_is, validator=_as_it_is
    )


def _fault_in(member: Any) -> str | None:
    if not isinstance(member, dict):
        return 'A request is an object, as {"jsonrpc": "2.0", "method": "job.list", "id": 1}.'
    if member.get("jsonrpc") != "2.0":
        return 'A request needs "jsonrpc": "2.0".'
    if not isinstance(member.get("method"), str):
        return '"method" must be the name of a task.'
    if not isinstance(member.get("params", {}), dict | list):
        return '"params" must be an object or a list.'
    id = member.get("id")
    if isinstance(id, bool | dict | list) or (isinstance(id, float) and not math.isfinite(id)):
        return '"id" must be text, a number or null.'
    if member.keys() - {"jsonrpc", "method", "params", "id"}:
        return 'A request has no members but "jsonrpc", "method", "params" and "id".'
    return None


def _by_name(hub: Hub, task: str, params: dict[str, Any] | list[Any]) -> dict[str, Any]:
    if isinstance(params, dict):
        return params
    names = list(openrpc.arguments(hub.registry.find(task)))
    if len(params) > len(names):
        raise Invalid(f"{task} takes at most {len(names)} arguments. Give them by name.")
    return dict(zip(names, params, strict=False))


def _protocol_error(code: int, message: str, detail: str) -> dict[str, Any]:
    error = {"code": code, "message": message, "data": {"kind": "invalid", "detail": detail}}
    return {"jsonrpc": "2.0", "error": error, "id": None}


def _as_it_is(value: Any) -> Any:
    return value
