"""The chat's gateway on standard input and output, with a Hub started for it if none runs."""

import asyncio
import sys
from contextlib import suppress

from tockwork.async_client import AsyncClient
from tockwork.errors import TockworkError
from tockwork_cli.options import given_home
from tockwork_cli.output import say
from tockwork_mcp.gateway import Gateway

_ALLOW = "change the assistant's settings to start `tockwork mcp --role {role}`."


class _ChatClient(AsyncClient):
    _more_headers = (("Tockwork-Via", "chat"),)


def serve(role: str, port: int) -> None:
    asyncio.run(_serve(_ChatClient(home=given_home(), role=role), port))


async def _serve(hub: AsyncClient, port: int) -> None:
    starter = None
    if not hub.location.url and sys.platform != "win32":
        from tockwork_cli.background import Starter

        starter = Starter(hub.location.folder, port)
    with suppress(TockworkError):  # the first answer tells it, where the user sees it
        if starter and starter.begin():
            say(f"No Hub runs in {hub.location.folder}. Starting one in the background.")

    from tockwork_mcp.server import serve_stdio  # slow, and the Hub starts meanwhile

    start_hub = starter.ensure if starter else None
    gateway = Gateway(lambda task, args: hub.call(task, **args), _ALLOW, start_hub)
    async with hub:
        await serve_stdio(gateway)
