"""tockwork queue"""

import click

from tockwork_cli.connecting import connect, fetch, print_page
from tockwork_cli.options import json_option, wants_json
from tockwork_cli.output import Columns, print_json, print_table

COLUMNS: Columns = {
    "name": "name",
    "limit": lambda queue: queue["limit"] or "none",
    "running": "running",
    "queued": "queued",
}


@click.group("queue")
def command() -> None:
    """Limit how many jobs run at once."""


@command.command("list")
@json_option
def list_queues() -> None:
    """List the queues that have a limit or unfinished jobs."""
    page = fetch(connect(), "queue.list")
    print_page(page, COLUMNS, empty="No queue has a limit or unfinished jobs.")


@command.command()
@click.argument("name")
@click.argument("limit", type=int)
@json_option
def put(name: str, limit: int) -> None:
    """Let at most LIMIT of a queue's jobs run at once; 0 is no limit."""
    queue = connect().queue.put(name=name, limit=limit)
    if wants_json():
        print_json(queue)
    else:
        print_table([queue], COLUMNS)
