"""An assistant's side of a chat, through the MCP SDK's own client.

The SDK takes a second to import, so only a worker that chats does so.
"""

import json
import ssl
from contextlib import asynccontextmanager

from tests.support.processes import NO_DESKTOP, TOCKWORK
from tests.support.waiting import PATIENCE

REVISIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}  # by the client's mode
_NO_TRUST = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # the usual certificates are slow to load


class Chat:
    """Any tool is a method, which gives the whole answer."""

    def __init__(self, client):
        self.client = client

    def __getattr__(self, tool):
        return lambda **args: self._use(tool, args, fails=False)

    async def refused(self, tool, /, **args):
        return (await self._use(tool, args, fails=True))["error"]["message"]

    async def _use(self, tool, args, fails):
        answer = await self.client.call_tool(tool, args)
        [text] = answer.content
        assert json.loads(text.text) == answer.structured_content
        assert answer.is_error == fails, text.text
        assert "unread_notices" in answer.structured_content
        return answer.structured_content


@asynccontextmanager
async def over_http(live, *, mode="auto", token=None, headers=None):
    import httpx2
    import mcp
    from mcp.client.streamable_http import streamable_http_client

    sent = {"Authorization": f"Bearer {token or live.token}", **(headers or {})}
    async with (
        httpx2.AsyncClient(
            headers=sent, timeout=PATIENCE, trust_env=False, verify=_NO_TRUST
        ) as http,
        mcp.Client(
            streamable_http_client(f"{live.url}/mcp", http_client=http), mode=mode
        ) as client,
    ):
        yield Chat(client)


@asynccontextmanager
async def over_stdio(home, *args, mode="auto", port=0, env=None):
    """A `home` of None is the default one."""
    import mcp

    words = map(str, ["mcp", *(["--home", home] if home else []), "--port", port, *args])
    env = NO_DESKTOP | (env or {})
    command = mcp.StdioServerParameters(command=str(TOCKWORK), args=list(words), env=env)
    async with mcp.Client(command, mode=mode) as client:
        yield Chat(client)
