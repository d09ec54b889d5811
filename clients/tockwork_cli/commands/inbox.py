"""tockwork inbox"""

import click

from tockwork_cli.connecting import connect, fetch, print_page
from tockwork_cli.options import json_option, limit_option
from tockwork_cli.output import Columns, Item, local_time, print_result, time_at


def _deliveries(notice: Item) -> str | None:
    states = (f"{each['notifier']}: {_standing(each)}" for each in notice["deliveries"])
    return ", ".join(states) or None


def _standing(delivery: Item) -> object:
    if delivery["error"]:
        return f"{delivery['state']} ({delivery['error']})"
    if delivery["sent"] and delivery["next_try"]:
        return f"sent, and again at {local_time(delivery['next_try'])}"
    return delivery["state"]


_COLUMNS: Columns = {
    "id": "id",
    "last": time_at("last"),
    "count": "count",
    "kind": "kind",
    "delivery": _deliveries,
    "message": "message",
}


@click.group("inbox")
def command() -> None:
    """Notices of failures, recoveries and reminders."""


@command.command("list")
@click.option("--all", "read_too", is_flag=True, help="Also those that were acknowledged.")
@limit_option
@json_option
def list_notices(read_too: bool, limit: int) -> None:
    """List the unread notices, newest first."""
    page = fetch(connect(), "inbox.list", limit, all=read_too)
    columns = {**_COLUMNS, "acknowledged": time_at("acknowledged")} if read_too else _COLUMNS
    print_page(page, columns, empty="No notices." if read_too else "No unread notices.")


@command.command()
@click.argument("ids", nargs=-1, type=int)
@click.option("--all", "every", is_flag=True, help="Every unread notice.")
@json_option
def ack(ids: tuple[int, ...], every: bool) -> None:
    """Mark notices as read."""
    if bool(ids) == every:
        raise click.UsageError("Give either the notices' ids or --all.")
    hub = connect()
    result = hub.call("inbox.ack", all=True) if every else hub.call("inbox.ack", ids=list(ids))
    print_result(result, f"Acknowledged {result['acknowledged']}; {result['unread']} unread.")


@command.command()
@limit_option
@json_option
def notifiers(limit: int) -> None:
    """List the notifiers that notices are sent to."""
    page = fetch(connect(), "notifier.list", limit)
    print_page(page, {"name": "name"}, empty="No notifiers. 'tockwork notifier add' adds one.")
