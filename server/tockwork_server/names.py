"""Gives each name in a call one spelling, since Unicode has several for such as "é"."""

import unicodedata
from collections.abc import Callable
from typing import Any

from tockwork_schemas import load_type

Speller = Callable[[Any], Any]

_NAME = load_type("common")["name"]["pattern"]


def speller(schema: Any) -> Speller | None:
    """What puts the names of a checked value in their composed form, if the schema has any."""
    if not isinstance(schema, dict):
        return None
    if schema.get("pattern") == _NAME:
        return lambda name: unicodedata.normalize("NFC", name) if isinstance(name, str) else name
    if each := speller(schema.get("items")):
        return lambda items: list(map(each, items)) if isinstance(items, list) else items
    properties = schema.get("properties", {}).items()
    named = {key: spell for key, rules in properties if (spell := speller(rules))}

    def spell_object(value: Any) -> Any:
        if not isinstance(value, dict) or named.keys().isdisjoint(value):
            return value
        return value | {key: spell(value[key]) for key, spell in named.items() if key in value}

    return spell_object if named else None
