"""Reads JSON and JSON Lines, and notes the line of each key and item."""

import json
import re

from tockwork_cli.plans.parsed import Parsed, Unreadable, require_shallow
from tockwork_tasks.plan.references import JsonPath

_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[][{},:\n]|[^][{},:"\s]+')
_BLANK = re.compile(r"\s*")


def read_json(text: str) -> Parsed:
    parsed, decoder, at = Parsed(), json.JSONDecoder(), 0
    try:
        while (at := _after_blanks(text, at)) < len(text):
            value, at = decoder.raw_decode(text, at)
            parsed.values.append(value)
    except json.JSONDecodeError as error:
        path = _note_lines(text[: error.pos], Parsed())
        message = f"This is not JSON: {error.msg} (column {error.colno}).{_advice(text, error.pos)}"
        raise Unreadable(message, error.lineno, path) from None
    except RecursionError:
        pass  # the walk below finds the line
    except ValueError:
        raise Unreadable("A number has too many digits.", text.count("\n", 0, at) + 1) from None
    _note_lines(text, parsed)
    return parsed


def _advice(text: str, at: int) -> str:
    if text.startswith(("#", "//", "/*"), at):
        return " JSON has no comments; YAML has."
    if text.startswith("```", at):
        return " Remove the ``` lines."
    if text.startswith(("]", "}"), at) and text[:at].rstrip().endswith(","):
        return " Remove the comma before it."
    return ""


def _after_blanks(text: str, at: int) -> int:
    blanks = _BLANK.match(text, at)
    return blanks.end() if blanks else at


def _note_lines(text: str, parsed: Parsed) -> JsonPath:
    """Walk a text that is JSON as far as it goes, and return the path at its end."""
    path: list[str | int] = [-1]
    line, wants_key = 1, False
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in ("]", "}"):
            path.pop()
            wants_key = False
        elif token in (",", ":"):
            wants_key = token == "," and isinstance(path[-1], str)
        elif wants_key:
            path[-1] = _key(token)
            parsed.note_key(tuple(path), line)
        else:
            wants_key = token == "{"
            _note_value(path, token, line, parsed)
    return tuple(path)


def _note_value(path: list[str | int], token: str, line: int, parsed: Parsed) -> None:
    if isinstance(path[-1], int):
        path[-1] += 1
        parsed.lines[tuple(path)] = line
    if token in ("NaN", "Infinity", "-Infinity"):
        raise Unreadable(f"{token} is not a JSON value.", line, tuple(path))
    if token in ("{", "["):
        path.append("" if token == "{" else -1)
        require_shallow(tuple(path), line)


def _key(token: str) -> str:
    try:
        return str(json.loads(token)) if "\\" in token else token[1:-1]
    except ValueError:  # it is cut short by the fault that is being placed
        return token
