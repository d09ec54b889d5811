"""tockwork mcp"""

import click

from tockwork_cli.options import port_option
from tockwork_mcp import USUAL_ROLE
from tockwork_server.roles import ROLES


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
    from tockwork_cli.mcp_stdio import serve

    serve(role, port)
