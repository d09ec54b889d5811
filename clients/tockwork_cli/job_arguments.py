"""A job's options, and its arguments as people type them: KEY=VALUE, read by the type's schema."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import click

from tockwork.client import Client
from tockwork.errors import Invalid
from tockwork_cli.options import json_object, stacked
from tockwork_cli.output import say
from tockwork_server.errors import quoted

job_options = stacked(
    click.option(
        "--args", "args_json", metavar="JSON", help="Arguments as an object; - for stdin."
    ),
    click.option("--queue", metavar="NAME", help="The queue to wait in."),
    click.option("--priority", type=int, help="Jobs with a higher number start first."),
    click.option("--retries", type=int, help="How many more times to try after a failure."),
    click.option(
        "--retry-delay", type=float, metavar="SECONDS", help="The wait before the first retry."
    ),
    click.option("--timeout", type=float, metavar="SECONDS", help="The time limit of an attempt."),
    click.option("--node", metavar="NAME", help="The only node that may run it."),
    click.option(
        "--transfer/--no-transfer", default=None, help="Whether it may move to another node."
    ),
    click.option("--notify", multiple=True, metavar="NAME", help="A notifier to tell if it fails."),
)


def job_arguments(
    hub: Client, job_type: str, pairs: Sequence[str], args_json: str | None
) -> dict[str, Any]:
    args = {} if args_json is None else json_object(args_json, "--args")
    declared = _declared(hub, job_type) if pairs else {}
    typed = with_pairs(args, pairs, declared)
    for key, value in typed.items():
        if key not in args and declared.get(key) == {} and _looks_like_json(value):
            say(
                f"Warning: {key}={value} is sent as text, since {job_type!r} gives {key!r} no type. "
                "Give it one, as with an annotation, or use --args with JSON."
            )
    return typed


def _looks_like_json(text: str) -> bool:
    try:
        return not isinstance(json.loads(text), str)
    except (ValueError, RecursionError):
        return False


def with_pairs(
    args: Mapping[str, Any], pairs: Sequence[str], declared: Mapping[str, Any]
) -> dict[str, Any]:
    """`declared` has the schema of each argument."""
    args = dict(args)
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not (key and equals):
            raise Invalid(f"Write an argument as KEY=VALUE, not as {quoted(pair)}.")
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
    is_number = isinstance(schema.get("default"), int | float)  # or a boolean
    kinds = schema.get("type", "number" if is_number else "string")
    return "string" in kinds and text in schema.get("enum", [text])
