"""A function's signature as the JSON Schema of its job's arguments. This runs in a worker.

Arguments reach the function as plain JSON, so an annotation that JSON has no type for takes any value.
"""

import inspect
import math
import sys
import types
import typing
from collections import abc
from functools import partial
from typing import Any

Schema = dict[str, Any]

_TYPES: dict[Any, str] = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    **dict.fromkeys((list, tuple, abc.Sequence), "array"),
    **dict.fromkeys((dict, abc.Mapping), "object"),
}


def description_of(function: Any) -> str:
    """The first paragraph of its own docstring."""
    text = function.__doc__ if inspect.isroutine(function) or inspect.isclass(function) else None
    return " ".join(inspect.cleandoc(text or "").partition("\n\n")[0].split())


def schema_of(function: Any) -> Schema | None:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    module = sys.modules.get(getattr(_inner(function), "__module__", ""))
    scope = vars(module) if module else {}
    schema: Schema = {"type": "object", "properties": {p.name: _of(p, scope) for p in named}}
    if hasattr(function, "__wrapped__"):  # a decorator may supply some arguments, and take others
        return schema
    if required := [p.name for p in named if p.default is p.empty]:
        schema["required"] = required
    others = next((_of(p, scope) for p in parameters if p.kind is p.VAR_KEYWORD), False)
    return schema if others == {} else schema | {"additionalProperties": others}


def without_secrets(schema: Schema, mask: abc.Callable[[Any], Any]) -> Schema:
    """A list of choices that has a secret is left out, since masked it would refuse that choice."""
    shown = dict(schema)
    if shown.get("enum") != mask(shown.get("enum")):
        del shown["enum"]
    if "description" in shown:
        shown["description"] = mask(shown["description"])
    for key in ("items", "additionalProperties"):
        if shown.get(key):
            shown[key] = without_secrets(shown[key], mask)
    if named := shown.get("properties"):
        shown["properties"] = {name: without_secrets(each, mask) for name, each in named.items()}
    return shown


def _inner(function: Any) -> Any:
    return _inner(function.func) if isinstance(function, partial) else function


def _of(parameter: inspect.Parameter, scope: dict[str, Any]) -> Schema:
    default = parameter.default
    schema = _of_type(_resolved(parameter.annotation, scope))
    if default is None:
        return _either([schema, {"type": "null"}])
    # Every role sees the schema, and a default that is text may be a secret.
    is_shown = type(default) in (bool, int) or (type(default) is float and math.isfinite(default))
    return schema | {"default": default} if is_shown else schema


def _resolved(annotation: Any, scope: dict[str, Any]) -> Any:
    """One at a time, since a name may exist only for a type checker."""
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    try:
        return typing.get_type_hints(holder, scope, include_extras=True)["it"]
    except Exception:
        return Any


def _of_type(hint: Any) -> Schema:
    origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin is typing.Annotated:
        notes = [{"description": note} for note in parts[1:] if isinstance(note, str)]
        return _of_type(parts[0]) | (notes[0] if notes else {})
    if origin is typing.Literal:
        return {"enum": list(parts)} if all(type(each) in _TYPES for each in parts) else {}
    if origin in (typing.Union, types.UnionType):
        return _either([_of_type(part) for part in parts])
    if typing.is_typeddict(hint):
        return {"type": "object"}
    kind = _TYPES.get(origin) if isinstance(origin, type) else None
    if kind == "array" and parts and origin is not tuple:
        return {"type": kind, "items": _of_type(parts[0])}
    if kind == "object" and parts:
        return {"type": kind, "additionalProperties": _of_type(parts[-1])}
    return {"type": kind} if kind else {}


def _either(choices: list[Schema]) -> Schema:
    others = [each for each in choices if each != {"type": "null"}]
    only = others[0] if len(others) == 1 else {}
    if "enum" in only:
        return only | {"enum": list(dict.fromkeys([*only["enum"], None]))}
    if not all("type" in each for each in choices):
        return only
    listed = ([each["type"]] if isinstance(each["type"], str) else each["type"] for each in choices)
    return only | {"type": list(dict.fromkeys(kind for kinds in listed for kind in kinds))}
