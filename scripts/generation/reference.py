"""The reference page of all tasks."""

import json
from collections.abc import Iterator
from typing import Any

from generation.shapes import Tasks, by_namespace, choices, items_of, shared_types, split, values_of
from tockwork_schemas import Schema

_OPENING = """\
# Tasks

<!-- Generated from the schemas by scripts/generate.py. Do not edit. -->

Call a task with `tockwork call TASK ARGS_JSON`, with the [Python client](python-client.md), or by
sending an example below to `POST /task`. A role is the least that may call. A name with `?` is
optional. Times are ISO 8601 with an offset, and durations are seconds.
"""


def page(tasks: Tasks) -> str:
    return _Page().write(tasks)


class _Page:
    def __init__(self) -> None:
        self._linked: list[str] = []

    def write(self, tasks: Tasks) -> str:
        namespaces = by_namespace(tasks)
        parts = [_OPENING + "".join(f"\n- [{name}.*](#{name})" for name in namespaces)]
        for namespace, own in namespaces.items():
            parts.append(f"## {namespace}")
            parts += [part for name, task in own.items() for part in self._task(name, task)]
        types = {}
        for name in self._linked:  # it grows as one type names another
            schema = shared_types()[name]
            table = self._table("Field", schema, schema["properties"])
            types[name] = [f"### The {name} type", schema.get("description", ""), table]
        parts += ["## Types", *(part for name in sorted(types) for part in types[name])]
        return "\n\n".join(filter(None, parts)) + "\n"

    def _task(self, name: str, task: Schema) -> list[str]:
        args, result = task["args"], task["result"]
        base, added = split(result)
        if base:
            gives = f"Result: {self._link(base)}{', and the fields below' if added else ''}."
        else:
            gives = (
                "" if added else f"Result: {self._kind(result)}. {result.get('description', '')}"
            )
        example = json.dumps({"task": name, "args": task["example"]}, ensure_ascii=False)
        return [
            f"### {name}",
            f"{task['description']} Role: `{task['role']}`.",
            f"```json\n{example}\n```",
            self._table("Argument", args, args.get("properties", {})),
            gives.strip(),
            self._table("Result", result, added),
        ]

    def _table(self, heading: str, parent: Schema, properties: dict[str, Any]) -> str:
        rows = "\n".join(self._rows("", parent, properties))
        return rows and f"| {heading} | Type | Meaning |\n|---|---|---|\n{rows}"

    def _rows(self, prefix: str, parent: Schema, properties: dict[str, Any]) -> Iterator[str]:
        for key, schema in properties.items():
            mark = "" if key in parent.get("required", ()) else "?"
            cells = (f"`{prefix}{key}{mark}`", self._kind(schema), _meaning(schema))
            yield f"| {' | '.join(map(_in_cell, cells))} |"
            for path, inner in _objects(prefix + key, schema):
                yield from self._rows(f"{path}.", inner, split(inner)[1])

    def _kind(self, schema: Any) -> str:
        return " or ".join(dict.fromkeys(map(self._choice, choices(schema)))) or "any"

    def _choice(self, choice: Schema) -> str:
        if "enum" in choice:
            return ", ".join(map(_code, choice["enum"]))
        if choice["type"] == "array":
            return self._holding("list", items_of(choice))
        if choice["type"] == "object":
            base, _ = split(choice)
            return self._link(base) if base else self._holding("object", values_of(choice))
        return str(choice["type"])

    def _holding(self, container: str, member: Any) -> str:
        kind = self._kind(member)
        if kind == "any":
            return container
        return f"{container} of ({kind})" if " or " in kind else f"{container} of {kind}"

    def _link(self, name: str) -> str:
        if name not in self._linked:
            self._linked.append(name)
        return f"[{name}](#the-{name}-type)"


def _objects(path: str, schema: Any) -> Iterator[tuple[str, Schema]]:
    """The objects with fields that a value is or holds, each with the way to it."""
    for choice in choices(schema):
        if choice.get("type") == "array":
            yield from _objects(f"{path}[]", items_of(choice))
        elif choice.get("type") == "object":
            yield path, choice
            yield from _objects(f"{path}.*", values_of(choice))


def _meaning(schema: Any) -> str:
    if not isinstance(schema, dict):
        return ""
    default = f" Default: {_code(schema['default'])}." if "default" in schema else ""
    return f"{schema.get('description', '')}{default}"


def _code(value: object) -> str:
    return f"`{value if value and isinstance(value, str) else json.dumps(value)}`"


def _in_cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")
