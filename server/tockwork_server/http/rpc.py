"""JSON-RPC 2.0.

jsonrpcserver dispatches each request to the registry's method. It is handed one checked member of a
batch at a time, since it would reject a whole batch for one bad member, and run the members at once.
"""

import inspect
import math
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from aiohttp import web
from jsonrpcserver import Error, Result, Success
from jsonrpcserver.async_dispatcher import dispatch_request
from jsonrpcserver.dispatcher import create_request, to_response
from jsonrpcserver.response import to_serializable

from tockwork_server import openrpc
from tockwork_server.errors import Invalid, NotFound, TooLarge, UnknownTask
from tockwork_server.http.body import Unparsable, read_json
from tockwork_server.http.gate import CALLER, HUB, as_refusal, json_response
from tockwork_server.hub import Hub
from tockwork_server.registry import Task
from tockwork_server.roles import Caller

METHODS = web.AppKey("methods", dict[str, Any])
LARGEST_BATCH = 1000
_ANY_ARGUMENTS = inspect.signature(lambda *_, **__: None)


async def route(request: web.Request) -> web.Response:
    hub, methods, caller = request.app[HUB], request.app[METHODS], request[CALLER]
    try:
        body = await read_json(request)
    except Unparsable as error:
        return json_response(_protocol_error(-32700, "Parse error", error.message))
    answer: Any
    if isinstance(body, list) and body:
        if len(body) > LARGEST_BATCH:
            raise TooLarge(f"A batch holds at most {LARGEST_BATCH:,} calls. Split it.")
        answers = [await _answer(hub, methods, caller, member) for member in body]
        answer = [each for each in answers if each]
    else:
        answer = await _answer(hub, methods, caller, body)
    return json_response(answer) if answer else web.Response(status=204)


async def _answer(hub: Hub, methods: dict[str, Any], caller: Caller, member: Any) -> Any:
    if fault := _fault_in(member):
        return _protocol_error(-32600, "Invalid Request", fault)
    if (name := member["method"]) not in methods:
        return _no_such_method(hub, name, member["id"]) if "id" in member else None
    request, result = await dispatch_request(methods, caller, create_request(member))
    return to_serializable(to_response(request, result)) if "id" in member else None


def methods_of(hub: Hub) -> dict[str, Any]:
    return {task.name: _method(hub, task) for task in hub.registry}


def _method(hub: Hub, task: Task) -> Callable[..., Awaitable[Result]]:
    async def method(caller: Caller, /, *listed: Any, **named: Any) -> Result:
        try:
            return Success(await hub.call(caller, task.name, named or _by_name(task, listed)))
        except Exception as exception:  # jsonrpcserver would show the caller its text
            error = as_refusal(exception).as_json()
            if error["code"] == UnknownTask.code:  # a task named in the arguments
                error["code"] = NotFound.code
            return Error(**error)

    # It spares jsonrpcserver working out the signature at each call. The task's schema does the check.
    method.__signature__ = _ANY_ARGUMENTS  # type: ignore[attr-defined]
    return method


def _no_such_method(hub: Hub, name: str, id: Any) -> dict[str, Any]:
    error = hub.registry.unknown(name).as_json()
    hint, error["data"]["detail"] = error["data"]["hint"], error["message"]
    # The specification gives this error its words.
    error["message"] = f"Method not found. {hint}" if hint else "Method not found"
    return {"jsonrpc": "2.0", "error": error, "id": id}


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


def _by_name(task: Task, params: Sequence[Any]) -> dict[str, Any]:
    names = list(openrpc.arguments(task)) if params else []
    if len(params) > len(names):
        raise Invalid(f"{task.name} takes at most {len(names)} arguments. Give them by name.")
    return dict(zip(names, params, strict=False))


def _protocol_error(code: int, message: str, detail: str) -> dict[str, Any]:
    error = {"code": code, "message": message, "data": {"kind": "invalid", "detail": detail}}
    return {"jsonrpc": "2.0", "error": error, "id": None}
