"""tockwork node"""

import json
from contextlib import suppress
from typing import Any

import click

from tockwork.wire import Result
from tockwork_cli.connecting import connect, fetch, print_page
from tockwork_cli.options import given, json_option, wants_json
from tockwork_cli.output import Columns, print_fields, print_json, print_table, time_at


def _state(node: Result) -> str:
    notes = {"silent": "lost_at", "overloaded": "overloaded", "condemned": "condemned"}
    return ", ".join([node["state"], *(word for word, key in notes.items() if node[key])])


COLUMNS: Columns = {
    "name": "name",
    "state": _state,
    "jobs": lambda node: f"{node['running']}/{node['slots']}",
    "fires": "fires",
    "master": "master",
    "url": "url",
    "started": time_at("started"),
}


@click.group("node")
def command() -> None:
    """Look at the Hub's nodes, and steer them."""


@command.command("list")
@json_option
def list_nodes() -> None:
    """List the nodes."""
    print_page(fetch(connect(), "node.list"), COLUMNS, empty="No nodes.")


@command.command()
@click.argument("name")
@click.option("--force", is_flag=True, help="Kill its running jobs, and record them as failed.")
@json_option
def stop(name: str, force: bool) -> None:
    """Stop a node. Its running jobs go on."""
    _show(connect().call("node.stop", name=name, force=force))


@command.command()
@click.argument("name")
@click.option("--force", is_flag=True, help="Stop its workflows, and start them nowhere else.")
@json_option
def condemn(name: str, force: bool) -> None:
    """Bar a node from running workflows."""
    _show(connect().call("node.condemn", name=name, force=force))


@command.command()
@click.argument("name")
@json_option
def restore(name: str) -> None:
    """Let a condemned node run workflows again."""
    _show(connect().call("node.restore", name=name))


@command.command()
@click.argument("name")
@json_option
def forget(name: str) -> None:
    """Give up a node that will never return. Its running jobs become lost."""
    _show(connect().call("node.forget", name=name))


@command.command()
@click.argument("name", required=False)
@click.option(
    "-s",
    "--set",
    "changes",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a setting, such as slots=8. KEY= gives it back to tockwork.toml.",
)
@json_option
def settings(name: str | None, changes: tuple[str, ...]) -> None:
    """Show or change a node's settings. By default the node is the one that is called."""
    found = connect().call("node.settings", **given(name=name), settings=dict(map(_pair, changes)))
    if wants_json():
        print_json(found)
    else:
        print_fields(found, {key: key for key in sorted(found)})


def _pair(text: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise click.BadParameter(f"{text!r} is not KEY=VALUE.", param_hint="--set")
    with suppress(ValueError):
        return key, json.loads(value.lower() or "null")
    return key, value


def _show(node: Result) -> None:
    if wants_json():
        print_json(node)
    else:
        print_table([node], COLUMNS)
