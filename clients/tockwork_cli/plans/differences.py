"""Showing what an apply changes, in lines that read as a diff."""

from collections import Counter
from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice

from tockwork.wire import Result
from tockwork_cli.options import wants_json
from tockwork_cli.output import print_json, print_warnings, tell
from tockwork_tasks.plan.visible import one_line, visible

_MARKS = {"created": "+", "removed": "-"}


def show_changes(result: Result, *, done: bool) -> None:
    if wants_json():
        print_json(result)
        return
    lines = [line for change in result["changes"] for line in _lines(change)]
    effects = Counter(change["effect"] for change in result["changes"])
    would = "" if done else "would be "
    counts = [f"{count:,} {would}{effect}" for effect, count in effects.items()]
    summary = ", ".join([*counts, f"{result['unchanged']:,} as the file says"])
    tell(
        "\n".join(
            [*lines, f"{result['name']}: {summary}.{'' if done else ' Nothing was changed.'}"]
        )
    )
    print_warnings(result)


def _lines(change: Result) -> Iterator[str]:
    drift = ", after an edit outside this file" if change["drift"] else ""
    mark = _MARKS.get(change["effect"], " ")
    yield visible(f"{mark} {change['kind']} {change['name']!r} ({change['effect']}{drift})")
    for field in change["fields"]:
        name, old, new = visible(field["field"]), _whole(field["old"]), _whole(field["new"])
        if any(isinstance(each, str) and "\n" in each for each in (old, new)):
            yield f"{mark}     {name}:"
            yield from _changed_lines(old, new)
            continue
        if old is not None or field.get("hidden"):
            yield f"-     {name}: {'(hidden from this role)' if old is None else one_line(old)}"
        if new is not None or (old is None and not field.get("hidden")):
            yield f"+     {name}: {one_line(new)}"
    yield ""


def _whole(value: object) -> object:
    """Seconds are stored as floats, but written as 60."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _changed_lines(old: object, new: object) -> Iterator[str]:
    was, now = ([] if each is None else str(each).split("\n") for each in (old, new))
    for count, line in enumerate(islice(unified_diff(was, now), 2, None)):
        if line[0] != "@":
            yield f"{line[0]}       | {visible(line[1:])}".rstrip(" " * (not line[1:]))
        elif count:
            yield "        ..."
