"""A job's arguments as people type them: KEY=VALUE, read by the job type's schema."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from tockwork.client import Client
from tockwork.errors import Invalid
from tockwork_cli.options import json_object
from tockwork_server.errors import quoted


def job_arguments(
    hub: Client, job_type: str, pairs: Sequence[str], args_json: str | None
) -> dict[str, Any]:
    args = {} if args_json is None else json_object(args_json, "--args")
    declared = _declared(hub, job_type) if pairs else {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not (key and equals):
            raise Invalid(f"Write a job's argument as KEY=VALUE, not as {quoted(pair)}.")
        if key in args:
            raise Invalid(f"The argument {quoted(key)} is given twice.", field=key)
        args[key] = _value(text, declared.get(key))
    return args


def _declared(hub: Client, job_type: str) -> dict[str, Any]:
    schemas = (each["args"] for each in hub.items("job.types") if each["name"] == job_type)
    properties: dict[str, Any] = (next(schemas, None) or {}).get("properties", {})
    return properties


def _value(text: str, schema: Any) -> Any:
    """Text stays text, unless the schema allows none. What is then not JSON, the Hub refuses."""
    if isinstance(schema, dict) and not _takes(schema, text):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text


def _takes(schema: dict[str, Any], text: str) -> bool:
    return "string" in schema.get("type", "string") and text in schema.get("enum", [text])
