"""tockwork mcp"""

import asyncio
from contextlib import suppress

import click

from tockwork.async_client import AsyncClient
from tockwork.errors import TockworkError
from tockwork_cli.background import Starter
from tockwork_cli.options import given_home, port_option
from tockwork_cli.output import say
from tockwork_mcp.door import USUAL_ROLE, Door
from tockwork_server.roles import ROLES

_ALLOW = "change the assistant's settings to start `tockwork mcp --role {role}`."


@click.command("mcp")
@click.option(
    "--role",
    type=click.Choice(ROLES),
    default=USUAL_ROLE,
    show_default=True,
    help="The most that the assistant may do. With admin it can run any script.",
)
@port_option(help="The port of a Hub that this starts. If it is taken or 0, any free one.")
def command(role: str, port: int) -> None:
    """Serve a chat assistant: MCP over standard input and output.

    If no Hub runs, one is started in the background, and goes on after the chat.
    """
    asyncio.run(_serve(AsyncClient(home=given_home(), role=role), port))


async def _serve(hub: AsyncClient, port: int) -> None:
    starter = None if hub.location.url else Starter(hub.location.folder, port)
    with suppress(TockworkError):  # the first answer tells it, where the user sees it
        if starter and starter.begin():
            say(f"No Hub runs in {hub.location.folder}. Starting one in the background.")

    from tockwork_mcp.server import serve_stdio  # slow, and the Hub starts meanwhile

    start_hub = starter.ensure if starter else None
    door = Door(lambda task, args: hub.call(task, **args), _ALLOW, start_hub)
    async with hub:
        await serve_stdio(door)
