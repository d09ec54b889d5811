"""Calling the Hub from a command."""

from pathlib import Path
from typing import Any

import click

from tockwork.client import Client
from tockwork.errors import Invalid
from tockwork.location import Location, advertised
from tockwork.wire import Result
from tockwork_cli.one_folder import share_with_chats
from tockwork_cli.options import given, given_home, wants_json
from tockwork_cli.output import Columns, print_json, print_table, say

_LARGEST_PAGE = 1000


def connect() -> Client:
    """A client of the Hub that --home or the environment names, until the command ends."""
    client = click.get_current_context().with_resource(Client(home=given_home()))
    if not client.location.url:
        share_with_chats(client.location.folder)
    return client


def local_folder() -> Path:
    """The base folder, for a command that must run on the Hub's own computer."""
    location = Location(given_home())
    if location.url:
        raise Invalid(
            "This command works on a base folder, but TOCKWORK_URL names a Hub. Run it on the Hub's "
            "computer, and name the folder with --home."
        )
    return location.folder


def is_temporary(client: Client) -> bool:
    address = None if client.location.url else advertised(client.location.folder)
    return address is not None and bool(address["transient"])


def fetch(hub: Client, task: str, most: int = 0, /, **args: Any) -> Result:
    """The first `most` items of a task that lists, or with 0 all of them, as one page."""
    items: list[Any] = []
    while True:
        limit = min(most - len(items), _LARGEST_PAGE) if most else _LARGEST_PAGE
        page = hub.call(task, **given(**args), limit=limit)
        items += page["items"]
        if not page["next"] or 0 < most <= len(items):
            return page | {"items": items}
        args["cursor"] = page["next"]


def print_page(page: Result, columns: Columns, *, empty: str) -> None:
    """What `fetch` gave, as a table, or as JSON if the command was given --json."""
    if wants_json():
        print_json(page)
        return
    print_table(page["items"], columns, empty=empty)
    if page["next"]:
        say("There are more. --limit 0 lists them all.")
