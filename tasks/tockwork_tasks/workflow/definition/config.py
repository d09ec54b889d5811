"""A definition's settings as plain sections of text, with inheritance resolved."""

import re
from collections.abc import Iterable
from typing import TypeAlias

from tockwork_server.errors import Invalid, NotFound, TooLarge, did_you_mean, quoted
from tockwork_tasks.workflow.definition.definition import Definition
from tockwork_tasks.workflow.reader import values
from tockwork_tasks.workflow.reader.specs import Table, spec_at
from tockwork_tasks.workflow.reader.tree import Section, SettingPath, spelled

MAX_CHARACTERS = 16 * 2**20

Config: TypeAlias = str | dict[str, "Config"]

_ITEM = re.compile(r"((?:\s*\[[^\[\]]*\])*+)([^\[\]]*)")


def resolved(definition: Definition, item: str = "") -> Config:
    """All that is set, or one section or setting of it, such as `[runtime][bake]script`."""
    path = path_of(item)
    tree, runtime = definition.tree, definition.runtime
    found = _nested((at, each.text) for at, each in tree.walk() if at[0] != "runtime")
    names = dict.fromkeys((*runtime.names(), *definition.tasks))
    if path[:1] not in ((), ("runtime",)):
        names = {}
    elif path[1:] and path[1] in names:
        names = {path[1]: None}
    elif path[1:]:
        return _pick({"runtime": dict.fromkeys(names, "")}, path)
    return _pick(found | {"runtime": _namespaces(definition, names)}, path)


def of_tree(tree: Section, item: str = "") -> Config:
    """As `resolved`, for a file without inheritance."""
    return _pick(_nested((at, each.text) for at, each in tree.walk()), path_of(item))


def default_of(table: Table, item: str) -> str | None:
    """None if the item is no setting."""
    try:
        spec = spec_at(table, *path_of(item))
    except (KeyError, IndexError):
        return None
    if spec.default is None:
        return ""
    items = spec.default if isinstance(spec.default, tuple) else (spec.default,)
    is_time = spec.kind in (values.duration, values.durations)
    return ", ".join(f"PT{each:g}S" if is_time else str(each) for each in items)


def path_of(item: str) -> SettingPath:
    if not (match := _ITEM.fullmatch(item.strip())):
        raise Invalid(f"{quoted(item)} is no item, such as [runtime][bake]script.", field="item")
    names = (*re.findall(r"\[([^\]]*)\]", match[1]), match[2])
    return tuple(filter(None, map(str.strip, names)))


def _namespaces(definition: Definition, names: Iterable[str]) -> dict[str, Config]:
    """Each repeats what it inherits, so the whole can be far larger than the file."""
    found: dict[str, Config] = {}
    size = 0
    for name in names:
        settings = definition.runtime.settings(name).everything()
        size += sum(len(path[-1]) + len(each.text) for path, each in settings.items())
        if size > MAX_CHARACTERS:
            raise TooLarge(
                f"The settings come to over {MAX_CHARACTERS >> 20} MiB. Ask for one item, "
                f"such as [runtime][{name}].",
                field="item",
            )
        found[name] = _nested((path, each.text) for path, each in settings.items())
    return found


def _nested(settings: Iterable[tuple[SettingPath, str]]) -> dict[str, Config]:
    found: dict[str, Config] = {}
    for path, text in settings:
        section = found
        for name in path[:-1]:
            inner = section.setdefault(name, {})
            assert isinstance(inner, dict)
            section = inner
        section[path[-1]] = text
    return found


def _pick(found: Config, path: SettingPath) -> Config:
    for name in path:
        if isinstance(found, str) or name not in found:
            hint = did_you_mean(name, () if isinstance(found, str) else found)
            raise NotFound(f"{quoted(spelled(path), 200)} is not set.{hint}", field="item")
        found = found[name]
    return found
