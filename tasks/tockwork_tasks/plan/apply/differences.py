"""How a stored thing differs, field by field."""

import json
from collections.abc import Iterator
from typing import Any

from tockwork_server.handlers import Result
from tockwork_tasks.plan.model import StoredKey
from tockwork_tasks.plan.stored import Fields, blank

_ALWAYS_SHOWN = ("description", "role")


def change(
    key: StoredKey, old: Fields | None, new: Fields | None, *, hide_old: bool
) -> Result | None:
    """What is created or removed lists only the fields that do not have their defaults."""
    effect = "created" if old is None else "removed" if new is None else "changed"
    was, now = (blank(key.kind) if each is None else each for each in (old, new))
    fields = []
    for name in now | was:
        if _same(was.get(name), now.get(name)):
            continue
        before, after = (each.get(name) if each else None for each in (old, new))
        if hide_old and _may_be_secret(key, name):
            fields.append({"field": name, "old": None, "new": after, "hidden": True})
        else:
            fields += _differences(name, before, after)
    if effect == "changed" and not fields:
        return None
    return {"kind": key.kind, "name": key.name, "effect": effect, "fields": fields}


def _may_be_secret(key: StoredKey, field: str) -> bool:
    return field == "args" if key.kind == "schedule" else field not in _ALWAYS_SHOWN


def _same(old: Any, new: Any) -> bool:
    if old != new:
        return False
    if not old or not isinstance(old, dict | list):
        return isinstance(old, bool) == isinstance(new, bool)  # Python holds true and 1 to be equal
    return json.dumps(old, sort_keys=True) == json.dumps(new, sort_keys=True)


def _differences(path: str, old: Any, new: Any) -> Iterator[Result]:
    was, now = _parts(old), _parts(new)
    if was is None or now is None or not (was or now):
        yield {"field": path, "old": old, "new": new}
        return
    for part in now | was:
        if (part in was) != (part in now) or not _same(was[part], now[part]):
            yield from _differences(path + part, was.get(part), now.get(part))


def _parts(value: Any) -> dict[str, Any] | None:
    """By what each adds to a path. None for a value that is shown whole."""
    if isinstance(value, dict):
        return {f".{key}": each for key, each in value.items()}
    if isinstance(value, list) and any(isinstance(each, dict) for each in value):
        return {f"[{index}]": each for index, each in enumerate(value)}
    return {} if value is None else None
