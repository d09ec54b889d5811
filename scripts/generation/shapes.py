"""What kinds of value a schema allows, and which shared type it is."""

from functools import cache
from typing import Any

from tockwork_schemas import TYPES, Schema, load

Tasks = dict[str, Schema]


def by_namespace(tasks: Tasks) -> dict[str, Tasks]:
    grouped: dict[str, Tasks] = {}
    for name in sorted(tasks):
        grouped.setdefault(name.partition(".")[0], {})[name] = tasks[name]
    return grouped


def choices(schema: Any) -> list[Schema]:
    """A schema's alternatives, each with an `enum` or one `type`. There are none if anything goes."""
    if not isinstance(schema, dict):
        return []
    if "const" in schema:
        return [{"enum": [schema["const"]]}]
    if "enum" in schema:
        return [{"enum": schema["enum"]}]
    if "type" in schema:
        kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
        return [schema | {"type": kind} for kind in kinds]
    branches = [choices(each) for each in schema.get("anyOf") or schema.get("oneOf", [])]
    return [choice for each in branches for choice in each] if all(branches) else []


def items_of(array: Schema) -> Any:
    return True if "prefixItems" in array else array.get("items", True)


def values_of(mapping: Schema) -> Any:
    is_uniform = not mapping.keys() & {"properties", "patternProperties"}
    return mapping.get("additionalProperties", True) if is_uniform else True


@cache
def shared_types() -> dict[str, Schema]:
    """The objects that have a file of their own, by its name."""
    loaded = {path.stem: load(path) for path in sorted(TYPES.glob("*.json"))}
    return {name: each for name, each in loaded.items() if each.get("properties")}


def split(schema: Schema) -> tuple[str | None, dict[str, Any]]:
    """The shared type that an object is or extends, if any, and the properties that it adds."""
    own = schema.get("properties", {})
    bases = {
        name: each["properties"]
        for name, each in shared_types().items()
        if all(own.get(key) == value for key, value in each["properties"].items())
    }
    if not bases:
        return None, own
    base = max(bases, key=lambda name: len(bases[name]))
    return base, {key: value for key, value in own.items() if key not in bases[base]}
