"""The options that commands share, and reading the values that people type."""

import json
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from tockwork.errors import Invalid
from tockwork.location import base_folder

_HOME = "tockwork.home"
_JSON = "tockwork.json"

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _remember_home(ctx: click.Context, option: click.Parameter, value: str | None) -> None:
    if value is not None:
        ctx.meta[_HOME] = value


def _remember_json(ctx: click.Context, option: click.Parameter, value: bool) -> None:
    ctx.meta[_JSON] = value


home_option = click.option(  # main.py gives it to every command
    "--home",
    metavar="DIR",
    expose_value=False,
    is_eager=True,
    callback=_remember_home,
    help="The base folder. By default TOCKWORK_HOME, else your data folder.",
)
json_option = click.option(
    "--json",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_remember_json,
    help="Print JSON.",
)
port_option = partial(
    click.option,
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=8750,
    show_default=True,
)
limit_option = click.option(
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    default=100,
    show_default=True,
    help="The most to list; 0 for all.",
)


def stacked(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    """Several options as one decorator. The help lists them in this order."""

    def add(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def given_home() -> str | None:
    """The value of --home, wherever it stood."""
    context = click.get_current_context(silent=True)  # a job's `cylc` has none
    home: str | None = context.meta.get(_HOME) if context else None
    return home


def home_folder() -> Path:
    return base_folder(given_home())


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get(_JSON))


def given(**values: Any) -> dict[str, Any]:
    """The arguments for a call, less the options that were left out."""
    return {name: value for name, value in values.items() if value is not None and value != ()}


def json_object(text: str, what: str) -> dict[str, Any]:
    """The object in a JSON text, or on standard input if the text is `-`."""
    try:
        source = sys.stdin.buffer.read() if text == "-" else text
        value = json.loads(source, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{what} is not JSON: {error}.") from error
    if not isinstance(value, dict):
        raise Invalid(f"""{what} must be a JSON object, such as '{{"name": "Backup"}}'.""")
    return value


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    found = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key[:80]!r} is repeated")
        found[key] = value
    return found
