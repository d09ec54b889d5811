"""References such as `${vars.zone}`: look-ups in JSON, expanded once."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tockwork_server.errors import Invalid, did_you_mean, quoted

JsonPath = tuple[str | int, ...]

ROOTS = ("vars", "steps", "each")

# An escape, a reference, or what begins as a reference and is none.
_TOKEN = re.compile(
    r"\$\$\{"
    r"|\$\{(?P<name>[A-Za-z_]\w*\.[\w-]+(?:\.[\w-]+|\[[0-9]{1,9}\])*)\}"
    r"|\$\{(?= *(?:vars|steps|each)\.)"
)


def names_in(text: str) -> list[str]:
    """The references in a text, each without its braces."""
    found = []
    for token in _TOKEN.finditer(text):
        if token["name"]:
            found.append(token["name"])
        elif token[0] == "${":
            raise Invalid(
                f"{quoted(text[token.start() :], 40)} is not a reference, which only looks up a "
                "value, as ${steps.first.items[0].id} does. For the plain text, write $${."
            )
    return found


def whole_name(text: str) -> str | None:
    """The reference that is the whole of a text, if one is."""
    token = _TOKEN.fullmatch(text)
    return token["name"] if token else None


def keys_of(name: str) -> list[str]:
    return re.findall(r"[\w-]+", name)


def expand(text: str, value_of: Callable[[str], Any]) -> Any:
    if name := whole_name(text):
        return value_of(name)
    return _TOKEN.sub(lambda token: as_text(value_of(token[1])) if token[1] else "${", text)


def escape(text: str) -> str:
    """The text that expands to this one."""
    return _TOKEN.sub(lambda token: f"${token[0]}", text)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def look_up(name: str, value: Any, keys: Sequence[str]) -> Any:
    for key in keys:
        if isinstance(value, dict) and key in value:
            value = value[key]
        elif isinstance(value, list) and _is_index(key) and int(key) < len(value):
            value = value[int(key)]
        elif isinstance(value, dict):
            raise missing(name, key, list(value))
        else:
            what = f"a list of {len(value)}" if isinstance(value, list) else quoted(as_text(value))
            raise Invalid(f"${{{name}}} looks for {key!r} in {what}.")
    return value


def missing(name: str, key: str, known: Sequence[str]) -> Invalid:
    hint = did_you_mean(key, known[:200]) or f" Known: {', '.join(known[:25]) or 'none'}."
    return Invalid(f"${{{name}}} finds no {key!r}.{hint}")


def texts_in(value: Any, path: JsonPath = ()) -> Iterator[tuple[JsonPath, str]]:
    """Each text in a JSON value that holds `${`, with its path."""
    if isinstance(value, str) and "${" in value:
        yield path, value
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(child, (*path, key))


def rewritten(value: Any, change: Callable[[JsonPath, str], Any], path: JsonPath = ()) -> Any:
    """A copy of a JSON value, with each of those texts changed."""
    if isinstance(value, dict):
        return {key: rewritten(child, change, (*path, key)) for key, child in value.items()}
    if isinstance(value, list):
        return [rewritten(child, change, (*path, index)) for index, child in enumerate(value)]
    return change(path, value) if isinstance(value, str) and "${" in value else value


def _is_index(key: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,9}", key))
