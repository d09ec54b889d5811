"""The live view of a run: a table on a terminal, and elsewhere a line for each change."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from tockwork.client import Client
from tockwork.wire import Result
from tockwork_cli.connecting import fetch
from tockwork_cli.output import Item, plain, say
from tockwork_cli.waiting import patiently
from tockwork_cli.workflow.words import summary, task_note

if TYPE_CHECKING:
    from rich.console import RenderableType

_COLOURS = {"running": "cyan", "submitted": "cyan", "failed": "red", "submit-failed": "red"}
_MOST_FETCHED = 300
_LINES_AROUND_TABLE = 5

Show = Callable[[Result], None]


@contextmanager
def live_view(hub: Client) -> Iterator[Show]:
    """What it yields takes the workflow as it stands."""
    if not sys.stderr.isatty():
        yield _line_by_line()
        return
    from rich.console import Console
    from rich.live import Live

    console = Console(stderr=True)
    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:

        def show(workflow: Result) -> None:
            name, room = workflow["name"], max(console.height - _LINES_AROUND_TABLE, 1)
            page = patiently(
                lambda: fetch(hub, "workflow.tasks", _MOST_FETCHED, name=name, active=True)
            )
            live.update(_picture(workflow, page["items"], room), refresh=True)

        yield show


def _line_by_line() -> Show:
    last = ""

    def show(workflow: Result) -> None:
        nonlocal last
        if summary(workflow) != last:
            say(last := summary(workflow))

    return show


def _picture(workflow: Item, tasks: list[Item], room: int) -> "RenderableType":
    from rich.console import Group
    from rich.table import Column, Table
    from rich.text import Text

    headings = ("TASK", "STATE", "TRY", "TIME", "NOTE")
    table = Table(*(Column(each, no_wrap=True) for each in headings), box=None, pad_edge=False)
    for task in sorted(tasks, key=lambda task: task["state"] == "waiting")[:room]:
        cells = task["id"], task["state"], str(task["try"] or ""), _time(task), task_note(task)
        table.add_row(*(Text(plain(cell)) for cell in cells), style=_COLOURS.get(task["state"]))
    reason = [Text(plain(workflow["reason"]))] if workflow["reason"] else []
    more = [Text("... and more", "dim")] if len(tasks) > room else []
    return Group(Text(plain(summary(workflow)), "bold"), *reason, table, *more)


def _time(task: Item) -> str:
    if task["state"] != "running" or not task["started"]:
        return ""
    passed = datetime.now(UTC) - datetime.fromisoformat(task["started"])
    return str(timedelta(seconds=max(int(passed.total_seconds()), 0)))
