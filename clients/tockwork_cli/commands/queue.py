"""tockwork queue"""

import click

from tockwork_cli.connecting import connect, fetch, print_page
from tockwork_cli.options import given, json_option, wants_json
from tockwork_cli.output import Columns, print_json, print_table

COLUMNS: Columns = {
    "name": "name",
    "limit": lambda queue: queue["limit"] or "none",
    "rate": lambda queue: f"{queue['rate']:g}/s" if queue["rate"] else "none",
    "running": "running",
    "queued": "queued",
}


@click.group("queue")
def command() -> None:
    """Limit how many jobs run at once, or start each second."""


@command.command("list")
@json_option
def list_queues() -> None:
    """List the queues that have a limit or unfinished jobs."""
    page = fetch(connect(), "queue.list")
    print_page(page, COLUMNS, empty="No queue has a limit or unfinished jobs.")


@command.command()
@click.argument("name")
@click.argument("limit", type=int, required=False)
@click.option("--rate", type=float, metavar="N", help="The most starts a second, such as 0.5.")
@json_option
def put(name: str, limit: int | None, rate: float | None) -> None:
    """Let at most LIMIT of a queue's jobs run at once.

    0 is no limit, and what is left out stays as it is.
    """
    queue = connect().queue.put(name=name, **given(limit=limit, rate=rate))
    if wants_json():
        print_json(queue)
    else:
        print_table([queue], COLUMNS)
