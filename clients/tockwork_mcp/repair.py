"""Mending, by the schema, what models get wrong in arguments. What is valid as sent stays as it is."""

import json
from collections.abc import Collection
from typing import Any, NoReturn

from tockwork.errors import Invalid
from tockwork_mcp.catalog import Schema

_KINDS = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}
_DEEPEST = 16


class Repairs:
    """`made` says each repair in words."""

    def __init__(self) -> None:
        self.made: list[str] = []

    def of_call(
        self, sent: dict[str, Any], schema: Schema, as_text: Collection[str] = ()
    ) -> dict[str, Any]:
        """A call's own arguments. Here null means left out, even where the Hub would take it."""
        args = dict(sent)
        for key, value in sent.items():
            if value is None and key in schema["properties"] and key not in schema["required"]:
                self.leave_out(args, key)
            elif key in as_text and isinstance(value, str) and not _is_nothing(value):
                args[key] = _object_in(value, key)
        return self._of_object(args, schema, "")

    def of_value(self, value: Any, schema: Any, place: str) -> Any:
        if not isinstance(schema, dict) or place.count(".") + place.count("[") > _DEEPEST:
            return value
        mended = _respelled(
            value if _fits(value, schema) else _retyped(value, schema, place), schema
        )
        if mended is not value:
            shown = _KINDS[type(mended)] if isinstance(mended, dict | list) else json.dumps(mended)
            self.made.append(f"{place}: took the {_KINDS[type(value)]} as {shown}.")
        if isinstance(mended, dict):
            return self._of_object(mended, schema, f"{place}.")
        if isinstance(mended, list) and "prefixItems" not in schema:
            rules = schema.get("items")
            return [self.of_value(item, rules, f"{place}[{n}]") for n, item in enumerate(mended)]
        return mended

    def leave_out(self, args: dict[str, Any], key: str, within: str = "") -> None:
        self.made.append(f"{within}{key}: took {json.dumps(args.pop(key))} as left out.")

    def _of_object(self, sent: dict[str, Any], schema: Schema, within: str) -> dict[str, Any]:
        named = schema.get("properties", {})
        others = None if "patternProperties" in schema else schema.get("additionalProperties")
        args = dict(sent)
        for key, value in sent.items():
            is_option = key in named and key not in schema.get("required", ())
            if is_option and _is_nothing(value) and _refuses(named[key], value):
                self.leave_out(args, key, within)
            else:
                args[key] = self.of_value(value, named.get(key, others), f"{within}{key}")
        return args


def _is_nothing(value: Any) -> bool:
    return value in (None, "", "null")


def _refuses(schema: Any, nothing: str | None) -> bool:
    if not isinstance(schema, dict):
        return False
    is_short = nothing == "" and schema.get("minLength", 0) > 0
    return is_short or not _fits(nothing, schema) or nothing not in schema.get("enum", [nothing])


def _kinds(schema: Schema) -> Collection[str]:
    kinds = schema.get("type", _KINDS.values())
    return [kinds] if isinstance(kinds, str) else kinds


def _fits(value: Any, schema: Schema) -> bool:
    kind, kinds = _KINDS[type(value)], _kinds(schema)
    if kind == "integer" or (kind == "number" and value.is_integer()):
        return "integer" in kinds or "number" in kinds
    return kind in kinds


def _retyped(value: Any, schema: Schema, place: str) -> Any:
    """The value in a type that the schema takes; or as it is, for the Hub to refuse."""
    kinds = _kinds(schema)
    if isinstance(value, str):
        if "object" in kinds and value.lstrip().startswith("{"):
            return _object_in(value, place)
        try:
            parsed = _parse(value.lower() if value.lower() in ("true", "false") else value)
        except ValueError:
            parsed = None
        if parsed is not None and _fits(parsed, schema):
            return parsed
    if type(value) is int and "string" in kinds:  # not a float: 1.10 has lost a digit already
        return str(value)
    return [value] if "array" in kinds and not _is_nothing(value) else value


def _respelled(value: Any, schema: Schema) -> Any:
    choices = schema.get("enum", [value])
    if not isinstance(value, str) or value in choices:
        return value
    alike = [each for each in choices if isinstance(each, str) and each.lower() == value.lower()]
    return alike[0] if len(alike) == 1 else value


def _object_in(text: str, place: str) -> Any:
    try:
        return _parse(text)
    except ValueError as error:
        raise Invalid(
            f"{place!r} is not JSON: {error}.",
            field=place,
            hint='Write an object with double quotes, such as {"key": "value"}.',
        ) from None


def _parse(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=_no_constant, object_pairs_hook=_no_repeats)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _no_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is no value")


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return found
