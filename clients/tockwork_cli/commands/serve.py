"""tockwork serve"""

import sys

import click

from tockwork.errors import Invalid
from tockwork.location import NOT_ON_WINDOWS
from tockwork_cli.options import home_folder, port_option


@click.command("serve")
@port_option(help="The port to listen on; 0 for any free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--node", metavar="NAME", help="This node's name. By default the computer's.")
@click.option(
    "--database",
    metavar="URL",
    envvar="TOCKWORK_DATABASE",
    help="A PostgreSQL database. By default TOCKWORK_DATABASE, else SQLite in the base folder.",
)
def command(port: int, host: str, node: str | None, database: str | None) -> None:
    """Run the Hub.

    SIGTERM or Ctrl-C stops it once its Python jobs have ended; a second one skips that wait. Jobs
    that are processes go on, and the next start picks them up.
    """
    if sys.platform == "win32":
        raise Invalid(NOT_ON_WINDOWS)
    for option, value in {"--host": host, "--node": node, "--database": database}.items():
        if value is not None and not value.strip():  # an empty host would be every interface
            raise click.BadParameter("It is empty.", param_hint=option)

    from tockwork_cli.hosting import serve

    serve(home_folder(), host=host, port=port, node=node, database=database)
