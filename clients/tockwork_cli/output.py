"""Printing for people and for programs. Users' text never reaches a terminal as an escape."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

import click

from tockwork_cli.options import given_home, wants_json
from tockwork_server import commands
from tockwork_server.advice import Action
from tockwork_server.privacy import HIDDEN

Item = Mapping[str, Any]
# By heading: the key of a column's value, or a function that makes it from the item.
Columns = Mapping[str, str | Callable[[Any], object]]

_UNSAFE = "\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_UNSAFE_IN_JSON = re.compile(f"[{_UNSAFE}]")
_UNSAFE_IN_LINE = re.compile(f"[\x00-\x1f{_UNSAFE}]")
_UNSAFE_IN_LINES = re.compile(f"[\x00-\x08\x0b-\x1f{_UNSAFE}]")


def plain(text: str, *, lines: bool = False) -> str:
    """Text with its control characters spelled out; with `lines`, all but line breaks and tabs."""
    unsafe = _UNSAFE_IN_LINES if lines else _UNSAFE_IN_LINE
    return unsafe.sub(lambda match: ascii(match[0])[1:-1], text)


def tell(text: str) -> None:
    """Print a result for people, on standard output."""
    click.echo(plain(text, lines=True))


def say(text: str) -> None:
    """Print a remark, on standard error."""
    click.echo(plain(text, lines=True), err=True)


def print_warnings(result: Item) -> None:
    actions = {each["message"]: each["actions"] for each in result.get("warning_details", ())}
    for warning in result.get("warnings", ()):
        say(with_commands(f"Warning: {warning}", actions.get(warning, ())))


def with_commands(text: str, actions: Iterable[Item]) -> str:
    """Sentences, and under them each action as a command to paste."""
    lines = commands.lines((Action(**each) for each in actions), given_home())
    return "\n".join([text, *(f"  {plain(line)}" for line in lines)])


def print_json(value: object) -> None:
    text = json.dumps(value, indent=2, ensure_ascii=False)
    click.echo(_UNSAFE_IN_JSON.sub(lambda match: json.dumps(match[0])[1:-1], text))


def print_result(result: Item, for_people: str) -> None:
    """As JSON if the command was given --json."""
    if wants_json():
        print_json(result)
    else:
        tell(for_people)


def print_why(why: Item) -> None:
    words = "\n".join(filter(None, (why["reason"], why["advice"])))
    print_result(why, with_commands(words, why["actions"]))


def local_time(time: str | None) -> str | None:
    """A time of the Hub's, on this computer's clock."""
    return time and f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M:%S}"


def time_at(key: str) -> Callable[[Item], str | None]:
    """A column of local times."""
    return lambda item: local_time(item[key])


def shown_arguments(item: Item) -> object:
    """A column for the arguments of a job or schedule, which the Hub may have hidden."""
    return HIDDEN if item.get("hidden") and not item["args"] else item["args"]


def print_table(items: Iterable[Item], columns: Columns, *, empty: str = "None.") -> None:
    """One line for each item, under headings."""
    rows = [[_cell(_value(item, column)) for column in columns.values()] for item in items]
    if rows:
        _print_aligned([[heading.upper() for heading in columns], *rows])
    else:
        tell(empty)


def print_fields(item: Item, fields: Columns) -> None:
    """One line for each field of an item that has a value."""
    values = {label: _value(item, field) for label, field in fields.items()}
    _print_aligned(
        [
            [label, _cell(value)]
            for label, value in values.items()
            if value not in (None, "", [], {})
        ]
    )


def _value(item: Item, column: str | Callable[[Any], object]) -> object:
    return item[column] if isinstance(column, str) else column(item)


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return plain(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _print_aligned(rows: Sequence[Sequence[str]]) -> None:
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row[:-1], widths, strict=False)
        click.echo(
            "".join(cell + " " * (width + 2 - cell_len(cell)) for cell, width in cells) + row[-1]
        )
