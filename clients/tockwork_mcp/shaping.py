"""Keeping a result short, and finding in it what a job may have written."""

import json
from itertools import islice
from typing import Any

from tockwork.wire import Result

LONGEST = 12_000  # characters of JSON
PIECE = 6_000  # escaping may double it

# The most characters of a text, and entries of a list or an object, in ever harder cuts.
_CUTS = ((2000, 100), (500, 40), (120, 40), (120, 8), (60, 3))
_FROM_JOBS = (
    "text",
    "result",
    "error",
    "message",
    "note",
    "reason",
    "value",
    "settings",
    "outputs",
)


def as_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="replace").decode()  # the SDK cannot send a lone surrogate


def is_short(value: Any, longest: int = LONGEST) -> bool:
    return len(as_json(value)) <= longest


def cut(result: Any, longest: int = LONGEST) -> Any:
    """As much as fits. Each cut is marked where it was made."""
    if is_short(result, longest):
        return result
    for most in _CUTS if isinstance(result, dict) else ():
        shorter = {key: _cut(value, *most) for key, value in result.items()}
        if is_short(shorter, longest):
            return shorter
    return {"cut": as_json(result)[: longest // 2]}


def with_short_items(page: Result) -> Result:
    """One long item should not crowd the others off a page."""
    if is_short(page) or not isinstance(page.get("items"), list):
        return page
    return page | {"items": [cut(item, LONGEST // 6) for item in page["items"]]}


def with_few_times(upcoming: Result) -> Result:
    """Schedules that fire often should not crowd out the rest. Each still has its `count`."""
    for most in (24, 3, 1):
        items = [each | {"times": each["times"][:most]} for each in upcoming["items"]]
        if is_short(shorter := upcoming | {"items": items}):
            break
    return shorter


def piece(result: Result, offset: int) -> Result:
    text = as_json(result)
    end = offset + PIECE
    return {"text": text[offset:end], "size": len(text), "next": end if end < len(text) else None}


def fields_from_jobs(value: Any) -> set[str]:
    if isinstance(value, list):
        return {name for item in value for name in fields_from_jobs(item)}
    if not isinstance(value, dict):
        return set()
    own = {name for name in (*_FROM_JOBS, "cut") if value.get(name)}
    done = {*own, "properties"}  # a schema's are no one's output
    return own | fields_from_jobs([each for key, each in value.items() if key not in done])


def _cut(value: Any, characters: int, entries: int) -> Any:
    if isinstance(value, str) and len(value) > characters:
        return f"{value[:characters]}[cut: {len(value) - characters} more characters]"
    if not isinstance(value, list | dict):
        return value
    more = len(value) - entries
    if isinstance(value, list):
        items = [_cut(item, characters, entries) for item in value[:entries]]
        return [*items, f"[cut: {more} more items]"] if more > 0 else items
    kept = {key: _cut(item, characters, entries) for key, item in islice(value.items(), entries)}
    return kept | {"[cut]": f"{more} more keys"} if more > 0 else kept
