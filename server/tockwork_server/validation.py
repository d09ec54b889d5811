"""Checking JSON against a schema, with messages that say how to mend it."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import jsonschema_rs
from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry

from tockwork_schemas import Schema
from tockwork_server.errors import Invalid, TooLarge, did_you_mean, quoted

MAX_NESTING = 64

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_NOT_TEXT = "holds a NUL or half a surrogate pair, which is not text"
_CONTAINERS, _NUMBERS = (dict, list), (int, float)
_UNSEEN = "\u200b\u2060\ufeff"  # blanks without width, which str.strip leaves
_TYPES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "object": "an object",
    "array": "a list",
    "null": "null",
}
_BOUNDS = {
    "minimum": "must be at least {:,}",
    "maximum": "must be at most {:,}",
    "exclusiveMinimum": "must be more than {:,}",
    "exclusiveMaximum": "must be less than {:,}",
    "minLength": "must have at least {:,} character(s)",
    "maxLength": "must have at most {:,} characters",
    "minItems": "must have at least {:,} item(s)",
    "maxItems": "must have at most {:,} items",
    "minProperties": "must have at least {:,} key(s)",
    "maxProperties": "must have at most {:,} keys",
}


def _fits(pattern: str, text: str) -> bool:
    # In JSON Schema `$` is the very end; in Python it also matches before a final newline.
    return bool(re.search(re.sub(r"(?<!\\)\$$", r"\\Z", pattern), text))


def _pattern(_: object, pattern: str, value: object, __: object) -> Iterator[ValidationError]:
    if isinstance(value, str) and not _fits(pattern, value):
        yield ValidationError("no match")


_Validator = validators.extend(Draft202012Validator, {"pattern": _pattern})  # type: ignore[no-untyped-call]


class Checker:
    """A schema, compiled once. `noun` is what its keys are called in messages.

    A `discreet` one does not repeat a value of the wrong type, which may be a misplaced secret.
    """

    def __init__(self, schema: Schema, noun: str = "argument", *, discreet: bool = False) -> None:
        self._discreet = discreet
        self.schema = schema
        self._noun = noun
        self._validator = _Validator(schema, registry=Registry())  # fetches no remote $ref

    def check(self, value: Any, within: str = "") -> None:
        """Raise the first fault. `within` is the path of the value in something larger."""
        if not self._is_plainly_right(value):
            for fault in self.faults(value, within):
                raise fault

    def faults(self, value: Any, within: str = "") -> Iterator[Invalid]:
        if self._is_plainly_right(value):
            return
        errors = list(islice(self._validator.iter_errors(value), 50))
        # A misspelt name also leaves a required one missing, and is the better clue.
        errors.sort(key=lambda error: error.validator != "additionalProperties")
        for error in errors:
            yield self._explain(best_match([error]), within)

    def with_defaults(self, value: dict[str, Any]) -> dict[str, Any]:
        """A checked object with its defaults filled in, and 2.0 as 2 where an integer is due."""
        filled = {**value, **self._defaults, **value}  # the given keys stay first
        for key, given in value.items():
            if isinstance(given, float) and given.is_integer() and key in self._integers:
                filled[key] = int(given)
        return filled

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        return {key: rules["default"] for key, rules in self._properties() if "default" in rules}

    @cached_property
    def _integers(self) -> set[str]:
        return {key for key, rules in self._properties() if "integer" in _listed(rules.get("type"))}

    def _properties(self) -> Iterator[tuple[str, Schema]]:
        properties = self.schema.get("properties", {}).items()
        return ((key, rules) for key, rules in properties if isinstance(rules, dict))

    def _is_plainly_right(self, value: Any) -> bool:
        try:
            return self._accepts(value)
        except ValueError:  # which is how it refuses what it cannot read
            return False

    @cached_property
    def _accepts(self) -> Callable[[Any], bool]:
        """A hundred times as fast as jsonschema, which still judges all that this turns down."""
        return jsonschema_rs.Draft202012Validator(self.schema, offline=True).is_valid

    def _explain(self, error: Any, within: str) -> Invalid:
        where = path_text(error.absolute_path, within)
        if error.validator == "additionalProperties":
            known = list(error.schema.get("properties", ()))
            patterns = error.schema.get("patternProperties", ())
            unknown = (key for key in error.instance if key not in known)
            name = next(key for key in unknown if not any(re.search(p, key) for p in patterns))
            hint = _other_word_for(name, error.schema) or did_you_mean(name, known)
            hint = hint or f" Known: {', '.join(known) or 'none'}."
            field = path_text([name[:80]], where)
            return Invalid(f"Unknown {self._noun} {quoted(field)}.{hint}", field=field)
        if error.validator == "required":
            name = next(key for key in error.validator_value if key not in error.instance)
            about = _description(error.schema.get("properties", {}).get(name))
            field = path_text([name], where)
            return Invalid(f"The {self._noun} {field!r} is missing. {about}".strip(), field=field)
        subject = quoted(where) if where else f"The {self._noun}s"
        return Invalid(f"{subject} {_complaint(error, self._discreet)}", field=where or None)


def path_text(path: Iterable[str | int], within: str = "") -> str:
    """A place in a JSON value, as `jobs[2].queue`."""
    for step in path:
        within += f"[{step}]" if isinstance(step, int) else f".{step}" if within else step
    return within


def check_plain(value: Any, path: tuple[Any, ...] = ()) -> None:
    """Refuse what Python's JSON lets through and a database or process cannot take."""
    if isinstance(value, str):
        if _UNSTORABLE.search(value):
            raise _fault_at(path, _NOT_TEXT)
    elif isinstance(value, _CONTAINERS):
        if len(path) >= MAX_NESTING:
            raise TooLarge(f"The JSON is nested more than {MAX_NESTING} levels deep.")
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(key, str) and _UNSTORABLE.search(key):
                raise _fault_at(path, _NOT_TEXT)
            check_plain(child, (*path, key))
    elif isinstance(value, _NUMBERS) and not abs(value) <= sys.float_info.max:
        raise _fault_at(path, "must be a finite number, below 1e308")


def _fault_at(path: tuple[Any, ...], complaint: str) -> Invalid:
    where = path_text(path).encode(errors="replace").decode()
    return Invalid(f"{quoted(where) if where else 'A name'} {complaint}.", field=where or None)


def _complaint(error: Any, discreet: bool) -> str:
    rule, bound, value = error.validator, error.validator_value, error.instance
    if rule == "type":
        wanted = " or ".join(_TYPES[name] for name in _listed(bound))
        return f"must be {wanted}." if discreet else f"must be {wanted}, not {_shown(value)}."
    if rule == "enum":
        hint = did_you_mean(str(value), [choice for choice in bound if isinstance(choice, str)])
        return f"must be one of {', '.join(map(_shown, bound))}, not {_shown(value)}.{hint}"
    if rule in _BOUNDS:
        return _BOUNDS[rule].format(bound) + "."
    about = _description(error.schema)
    if rule == "pattern":
        bare = value.strip().strip(_UNSEEN).strip()
        if value != bare and _fits(bound, bare):
            return f"cannot be {_shown(value)}. Remove the blanks at its ends."
        return f"cannot be {_shown(value)}. {about or f'It must match {bound}'}"
    if rule in ("oneOf", "anyOf", "not") and about:
        return f"does not have an accepted form. {about}"
    return f"is refused: {error.message[:200]}."


def _other_word_for(name: str, schema: Schema) -> str:
    """A hint, where a property lists the name among what other programs call it."""
    for key, rules in schema.get("properties", {}).items():
        if isinstance(rules, dict) and name in rules.get("x-also_called", ()):
            return f" Did you mean {key!r}? {_description(rules)}"
    return ""


def _description(schema: Any) -> str:
    return str(schema.get("description", "")) if isinstance(schema, dict) else ""


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 60 else text[:60] + "..."


def _listed(types: Any) -> list[str]:
    return types if isinstance(types, list) else [types]
