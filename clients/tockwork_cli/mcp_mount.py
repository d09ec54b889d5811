"""/mcp: the chat's gateway on the Hub's own port, behind its gate."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from typing import Any

from aiohttp import web

from tockwork.errors import from_json
from tockwork.wire import Result
from tockwork_mcp import USUAL_ROLE
from tockwork_mcp.catalog import TaskCatalog
from tockwork_mcp.gateway import Gateway
from tockwork_server import openrpc
from tockwork_server.http.body import read_json
from tockwork_server.http.gate import CALLER, HUB, as_refusal

_ALLOW = "give the assistant a token with that role, and the header `Tockwork-Role: {role}`."


def mount(app: web.Application) -> None:
    catalog = cache(lambda: TaskCatalog(openrpc.document(app[HUB].registry)))
    app.router.add_post("/mcp", partial(_route, catalog))


async def _route(catalog: Callable[[], TaskCatalog], request: web.Request) -> web.Response:
    caller = replace(request[CALLER], in_chat=True)
    caller.require_unscoped("/mcp")
    if "Tockwork-Role" not in request.headers:
        caller = caller.at_most(USUAL_ROLE)
    body = json.dumps(await read_json(request)).encode()

    async def call(task: str, args: dict[str, Any]) -> Result:
        try:
            return await request.app[HUB].call(caller, task, args)
        except Exception as error:
            raise from_json(as_refusal(error).as_json()) from None

    # The SDK is big and slow to import. Only a Hub that chats pays for it, and no timer waits.
    server = await asyncio.to_thread(import_module, "tockwork_mcp.server")
    gateway = Gateway(call, _ALLOW, fixed=catalog())
    answer = await server.answer_post(gateway, request.raw_headers, body)
    return web.Response(status=answer.status, headers=answer.headers, body=answer.body)
