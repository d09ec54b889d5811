"""The arguments of a declared job type: their schema, and their places in its `argv`."""

import json
import re
from typing import Any

import referencing
from jsonschema import Draft202012Validator, SchemaError
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from tockwork_schemas import Schema
from tockwork_server.errors import Invalid, did_you_mean
from tockwork_server.validation import Checker, path_text

# {name} stands for an argument, {{name}} for the text {name}; ${name} is left to whatever reads it.
_PLACEHOLDER = re.compile(r"\{(\{[A-Za-z_][\w-]*\})\}|(?<!\$)\{([A-Za-z_][\w-]*)\}")
_KEYWORDS = {
    *Draft202012Validator.VALIDATORS,
    *("then", "else", "definitions", "title", "description", "default", "examples", "deprecated"),
}


def filled_in(argv: list[str], args: dict[str, Any]) -> list[str]:
    def value(match: re.Match[str]) -> str:
        found = match[1] or args[match[2]]
        return found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)

    return [_PLACEHOLDER.sub(value, word) for word in argv]


def free_texts(argv: list[str], schema: Schema, where: str) -> list[str]:
    """The arguments in `argv` whose value a caller may make up. Any program might run one."""
    names = dict.fromkeys(_placeholders(argv, where))
    return [name for name in names if _is_free_text(schema.get("properties", {}).get(name))]


def _is_free_text(rules: Any) -> bool:
    if not isinstance(rules, dict):
        return True
    types = rules.get("type", "string")
    kinds = {types} if isinstance(types, str) else set(types)
    is_choice = "enum" in rules or "const" in rules
    return not (is_choice or kinds <= {"integer", "number", "boolean", "null"})


def schema_of(entry: dict[str, Any], where: str) -> Schema | None:
    """The declared schema, tightened: no unknown argument, and a value for each placeholder."""
    schema = dict(entry.get("args", {}))
    _check_schema(schema, f"{where}.args")
    _check_defaults(schema, f"{where}.args")
    properties = schema.get("properties")
    if properties is not None and not {"allOf", "anyOf", "oneOf", "if", "$ref"} & set(schema):
        schema.setdefault("additionalProperties", False)
    for name in _placeholders(entry.get("argv", []), where):
        if properties is not None and name not in properties:
            hint = did_you_mean(name, properties) or f" For the plain text, write {{{{{name}}}}}."
            raise bad_setting(f"{where}.argv", f"uses {{{name}}}, which is not in args.{hint}")
        rules = (properties or {}).get(name)
        if not (isinstance(rules, dict) and "default" in rules):
            schema["required"] = sorted({name, *schema.get("required", ())})
    return schema or None


def _check_schema(schema: Schema, where: str) -> None:
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        place = path_text(error.absolute_path, where)
        raise bad_setting(place, f"is not valid JSON Schema: {error.message}.") from error
    for key in schema:
        if key not in _KEYWORDS and not key.startswith(("$", "x-")):  # it would check nothing
            hint = did_you_mean(key, _KEYWORDS, cutoff=0.8) or " Put arguments under 'properties'."
            raise bad_setting(f"{where}.{key}", f"is not a keyword of JSON Schema.{hint}")
    resolver = referencing.Registry().resolver_with_root(DRAFT202012.create_resource(schema))
    for target in re.findall(r'"\$(?:ref|dynamicRef)": "([^"]*)"', json.dumps(schema)):
        try:
            resolver.lookup(target)
        except Unresolvable as error:
            raise bad_setting(where, f"has a $ref to {target!r}, which is not in it.") from error


def _check_defaults(schema: Schema, where: str) -> None:
    kept = ("properties", "$defs", "definitions")
    checker = Checker({key: value for key, value in schema.items() if key in kept})
    for fault in checker.faults(checker.with_defaults({})):
        raise bad_setting(where, f"has a default that it refuses: {fault.message}")


def _placeholders(argv: list[str], where: str) -> list[str]:
    found = [[match[2] for match in _PLACEHOLDER.finditer(word) if match[2]] for word in argv]
    if found and found[0]:
        raise bad_setting(f"{where}.argv", "must not let an argument choose the program.")
    return [name for names in found for name in names]


def bad_setting(where: str, complaint: str) -> Invalid:
    return Invalid(f"{where!r} {complaint}", field=where)
