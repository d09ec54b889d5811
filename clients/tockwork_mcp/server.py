"""A gateway as an MCP server, over standard input and output or for one HTTP request."""

import json
from collections.abc import Iterable, MutableMapping
from importlib.metadata import version
from typing import Any, NamedTuple

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from tockwork_mcp.gateway import Gateway
from tockwork_mcp.shaping import as_json
from tockwork_mcp.tools import INSTRUCTIONS

_VERSION = version("tockwork")


class Response(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


async def serve_stdio(gateway: Gateway) -> None:
    server = _server(gateway)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def answer_post(
    gateway: Gateway, headers: Iterable[tuple[bytes, bytes]], body: bytes
) -> Response:
    """No session is kept, so any node can answer, and a restart breaks no chat.

    The SDK checks no Host, Origin or token: the caller has.
    """
    sent: dict[str, Any] = {"body": b""}

    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    async def send(message: MutableMapping[str, Any]) -> None:
        sent.update(message, body=sent["body"] + message.get("body", b""))

    scope = {"type": "http", "method": "POST", "path": "/mcp", "query_string": b""}
    asked = [(name.lower(), value) for name, value in headers]
    manager = StreamableHTTPSessionManager(_server(gateway), json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request({**scope, "headers": asked}, receive, send)
    answered = {name.decode(): value.decode() for name, value in sent["headers"]}
    return Response(sent["status"], answered, sent["body"])


def _server(gateway: Gateway) -> Server[Any]:
    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": await gateway.tools()})

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        answer = await gateway.answer(params.name, params.arguments or {})
        text = as_json(answer)
        return types.CallToolResult(
            content=[types.TextContent(text=text)],
            structured_content=json.loads(text),
            is_error="error" in answer,
        )

    return Server(
        "tockwork",
        version=_VERSION,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
