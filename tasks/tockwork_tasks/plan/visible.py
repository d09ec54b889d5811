"""Values as lines for a person who must judge them: whole, and with no character hidden."""

import json
import re
from collections.abc import Iterator
from typing import Any

# Python takes these for printable, but they draw nothing: joiners, fillers and variation selectors.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\ufffc"
    "\U000e0100-\U000e01ef]"
)
_UNUSUAL = re.compile(r"[^\t -~]")
_COULD_MISLEAD = re.compile(r'[\s|"\[{]|.*\s$|(null|true|false|-?[\d.]+)?$')


def visible(line: str) -> str:
    """With each control, invisible or direction-changing character written as <U+202E>."""

    def spell(match: re.Match[str]) -> str:
        char = match[0]
        return char if char.isprintable() and not _BLANK.match(char) else f"<U+{ord(char):04X}>"

    return _UNUSUAL.sub(spell, line)


def one_line(value: Any) -> str:
    """Text stands bare, unless it could be taken for something else."""
    is_bare = isinstance(value, str) and not _COULD_MISLEAD.match(value)
    return visible(value if is_bare else json.dumps(value, ensure_ascii=False))


def outline(fields: dict[str, Any], indent: str = "") -> Iterator[str]:
    """A bar begins each line of a longer text, so that none can pose as a field or a heading."""
    for key, value in fields.items():
        name = key if re.fullmatch(r"[\w./\[\]-]+", key) else json.dumps(key, ensure_ascii=False)
        head = f"{indent}{visible(name)}:"
        if isinstance(value, list) and any(isinstance(each, dict | list) for each in value):
            value = {f"[{index}]": each for index, each in enumerate(value)}
        if isinstance(value, dict) and value:
            yield head
            yield from outline(value, indent + "  ")
        elif isinstance(value, str) and "\n" in value:
            yield head
            yield from (f"{indent}  | {_with_visible_end(line)}" for line in value.split("\n"))
        else:
            yield f"{head} {one_line(value)}"


def _with_visible_end(line: str) -> str:
    """A blank after a backslash changes what a shell makes of the next line."""
    return visible(line[:-1]) + f"<U+{ord(line[-1]):04X}>" if line[-1:].isspace() else visible(line)
