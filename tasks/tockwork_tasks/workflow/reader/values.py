"""The kinds of value. Each turns a value as written into its typed form, or raises ValueError.

Durations are seconds, and lists are tuples. A blank gives "" for text, () for a list, else None.
Cycle points, recurrences and xtrigger calls stay text: their meaning depends on other settings.
"""

import math
import re
import textwrap
from collections.abc import Callable
from typing import Any

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.cycling.durations import duration_seconds
from tockwork_tasks.workflow.reader.parser import TRIPLE_QUOTES

SettingKind = Callable[[str], Any]

MAX_ITEMS = 100_000

_QUOTED = {mark: re.compile(rf"{mark}((?:[^{mark}\\]|\\.)*+){mark}", re.DOTALL) for mark in "'\""}
_RANGE = re.compile(r"([+-]?\d+)\s*\.\.\s*([+-]?\d+)(?:\s*\.\.\s*(\d+))?")
_ITEM = re.compile(r"(?:<\w[\w=,+-]*>|[^,])++")
_PIECE = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*+)"|(\s+|[^\s'",#]+|.)""", re.DOTALL)
_PARAMETER_WORD = re.compile(r"[\w\-+%@]+")


def text(written: str) -> str:
    """Without quotes, comment and common indentation. Unquoted, any `#` starts a comment."""
    if written.startswith(TRIPLE_QUOTES):
        return textwrap.dedent(inside_triple_quotes(written)).strip()
    if written[:1] not in _QUOTED:
        return written.partition("#")[0].strip()
    match = _QUOTED[written[0]].match(written)
    if not match:
        raise ValueError(f"The opening {written[0]} is never closed.")
    _only_a_comment(written[match.end() :])
    return match[1].strip()


def inside_triple_quotes(written: str) -> str:
    closing = re.compile(written[:3] + r"\s*(?:#.*)?\Z").search(written, 3)
    if not closing:
        raise ValueError(f"Only a comment may follow the closing {written[:3]}.")
    return written[3 : closing.start()]


def _only_a_comment(rest: str) -> None:
    if rest.lstrip()[:1] not in ("", "#"):
        raise ValueError(
            f"{quoted(rest.strip())} follows the closing quote. Put triple quotes around it all."
        )


def boolean(written: str) -> bool | None:
    word = text(written)
    if word not in ("True", "true", "False", "false", ""):
        raise ValueError(f"{quoted(word)} is not True or False.")
    return word in ("True", "true") if word else None


def integer(written: str) -> int | None:
    word = text(written)
    try:
        return int(word) if word else None
    except ValueError:
        raise ValueError(f"{quoted(word)} is not a whole number.") from None


def number(written: str) -> float | None:
    word = text(written)
    try:
        if not word or math.isfinite(float(word)):
            return float(word) if word else None
    except ValueError:
        pass
    raise ValueError(f"{quoted(word)} is not a number.")


def duration(written: str) -> float | None:
    word = text(written)
    try:
        return duration_seconds(word) if word else None
    except Invalid as error:
        raise ValueError(error.message) from None


def texts(written: str) -> tuple[str, ...]:
    """Items between commas. Quotes count only if the value starts with one."""
    items = _quoted_items(written) if written[:1] in _QUOTED else _ITEM.findall(text(written))
    return tuple(filter(None, map(str.strip, items)))


def _quoted_items(written: str) -> list[str]:
    """Quotes work as in a shell, so triple quotes make one item."""
    items: list[list[str]] = [[]]
    for single, double, bare in _PIECE.findall(written):
        if bare == "#":
            break
        if bare in _QUOTED:
            raise ValueError(f"A {bare} is never closed.")
        if bare == ",":
            items.append([])
        else:
            unescaped = re.sub(r'\\(["\\])', r"\1", double)
            items[-1].append(" " if bare.isspace() else single + unescaped + bare)
    return ["".join(pieces) for pieces in items]


def names(written: str) -> tuple[str, ...]:
    items = texts(written)
    for item in items:
        if len(item.split()) > 1:
            raise ValueError(
                f"{quoted(item)} is not one name. Put commas between names, and no quotes around "
                "the list."
            )
    return items


def durations(written: str) -> tuple[float, ...]:
    """`PT10S, 3*PT1M` is four durations."""
    found: list[float] = []
    for item in texts(written):
        times, star, each = item.rpartition("*")
        count = integer(times) if star else 1
        seconds = duration(each.strip())
        if count is None or seconds is None:
            raise ValueError(f"{quoted(item)} is not a repeated duration, such as 3*PT1M.")
        _within_limit(len(found) + count)
        found += [seconds] * max(count, 0)
    return tuple(found)


def parameter_values(written: str) -> tuple[int, ...] | tuple[str, ...]:
    """Whole numbers and ranges such as `1..9..2`, or words."""
    items = texts(written)
    ranges = [_RANGE.fullmatch(item) for item in items]
    words = [item for item, match in zip(items, ranges, strict=True) if not match]
    for word in words:
        if not _PARAMETER_WORD.fullmatch(word):
            raise ValueError(f"{quoted(word)} may hold only letters, digits and _ - + % @.")
    if not all(re.fullmatch(r"[+-]?\d+", word) for word in words):
        if any(ranges):
            raise ValueError("A parameter takes either words or ranges of numbers, not both.")
        return items
    found: list[int] = []
    for item, match in zip(items, ranges, strict=True):
        first, last, step = map(int, match.groups("1") if match else (item, item, "1"))
        if not step:
            raise ValueError(f"The step of {quoted(item)} must not be 0.")
        _within_limit(len(found) + (last - first) // step + 1)
        found += range(first, last + 1, step)
    return tuple(found)


def _within_limit(count: int) -> None:
    if count > MAX_ITEMS:
        raise ValueError(f"The list has more than {MAX_ITEMS:,} items.")
