"""tockwork audit"""

import click

from tockwork_cli.connecting import connect, fetch, print_page
from tockwork_cli.options import json_option, limit_option
from tockwork_cli.output import Columns, time_at


@click.command("audit")
@click.option("--caller", metavar="NAME", help="Only the calls by this token.")
@click.option("--task", metavar="TASK", help="Only the calls to this task.")
@click.option("--subject", metavar="NAME", help="Only the calls about this name or id.")
@limit_option
@json_option
def command(limit: int, **filters: str | None) -> None:
    """List who changed what, newest first."""
    columns: Columns = {"time": time_at("time")} | {
        key: key for key in ("caller", "task", "subject", "args")
    }
    print_page(fetch(connect(), "audit.list", limit, **filters), columns, empty="No changes.")
