"""tockwork open"""

import os
import sys
import webbrowser
from contextlib import closing

import click

from tockwork import wire
from tockwork.connections import Connections
from tockwork.location import Location
from tockwork_cli.options import given_home
from tockwork_cli.output import say, tell


@click.command("open")
@click.option("--print", "only_print", is_flag=True, help="Print the link, and start no browser.")
@click.option(
    "--role",
    type=click.Choice(["read", "operate"]),
    help="Sign in with less than the token's role.",
)
def command(only_print: bool, role: str | None) -> None:
    """Open the Hub's web page, signed in.

    The link works once, within ten minutes.
    """
    url, token = Location(given_home()).find()
    with closing(Connections(wire.CONNECT_SECONDS)) as hub:
        answer = hub.post(url, "a sign-in", b"{}", wire.headers(token, role), route="/session/code")
    link = f"{url}/#code={wire.decode(url, *answer)['code']}"
    if not only_print and _has_screen() and webbrowser.open(link):
        say(f"Opened {url} in your browser.")
    else:
        say("Open this link in a browser. It works once, within ten minutes.")
        tell(link)


def _has_screen() -> bool:
    """Without one, Python would start a text browser, which uses the link up and shows nothing."""
    return sys.platform == "darwin" or any(
        map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    )
