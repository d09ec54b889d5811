"""tockwork workflow config"""

from collections.abc import Iterator
from pathlib import Path

import click

from tockwork.errors import Invalid, NoHub, NotFound
from tockwork_cli.connecting import connect
from tockwork_cli.options import given, json_option
from tockwork_cli.output import print_result
from tockwork_cli.workflow.source import initial_option, read_source, variable_options
from tockwork_tasks.workflow.definition.config import Config, path_of, resolved

_INDENT = "    "


@click.command()
@click.argument("workflow", metavar="NAME|PATH")
@click.argument("item", default="")
@variable_options
@initial_option
@json_option
def config(
    workflow: str, item: str, assignments: list[str], files: list[str], initial: str | None
) -> None:
    """Print a definition as it is rendered, with inheritance resolved. A PATH needs no Hub.

    A NAME gives what its run uses, so a later 'put' shows only after 'reload' or 'play'.
    Where a workflow on the Hub and a folder have one name, write the folder as ./NAME.

    \b
    tockwork workflow config forecast '[runtime][model]script'
    """
    is_local = is_path(workflow) or assignments or files or initial
    value = None if is_local else _from_hub(workflow, item)
    if value is None:
        source = read_source(Path(workflow), assignments, files).starting(initial)
        value = resolved(source.load(), item)
    print_result({"value": value}, as_text(value, len(path_of(item))))


def is_path(text: str) -> bool:
    """No workflow's name begins so."""
    return text.startswith((".", "/"))


def as_text(value: Config, depth: int) -> str:
    """A setting's value as it is, or a section at this depth as flow.cylc would have it."""
    return value if isinstance(value, str) else "\n".join(_lines(value, depth))


def _from_hub(name: str, item: str) -> Config | None:
    """None if it is a folder's name instead."""
    args = given(name=name, item=item or None)
    try:
        value: Config = connect().call("workflow.config", **args)["value"]
    except (NoHub, NotFound, Invalid) as error:
        if error.field == "item" or not Path(name).exists():
            raise
        return None
    return value


def _lines(section: dict[str, Config], depth: int) -> Iterator[str]:
    for name, value in section.items():
        if isinstance(value, str) and ("\n" in value or "#" in value):
            quotes = "'''" if '"""' in value else '"""'
            yield f"{name} = {quotes}"
            yield from (_INDENT + line for line in value.split("\n"))
            yield quotes
        elif isinstance(value, str):
            yield f"{name} = {value}"
    for name, value in section.items():
        if isinstance(value, dict):
            yield f"{'[' * (depth + 1)}{name}{']' * (depth + 1)}"
            yield from (_INDENT + line for line in _lines(value, depth + 1))
