"""The registry as an OpenRPC document."""

from importlib.metadata import version
from typing import Any

from tockwork_server.registry import Registry, Task

_EXTENSIONS = ("role", "destructive", "idempotent", "waits", "secret", "in_person")


def document(registry: Registry) -> dict[str, Any]:
    return {
        "openrpc": "1.3.2",
        "info": {"title": "tockwork", "version": version("tockwork")},
        "methods": [_method(task) for task in registry if task.name != "rpc.discover"],
    }


def _method(task: Task) -> dict[str, Any]:
    schema = task.schema
    required = schema["args"].get("required", ())
    params = [
        {
            "name": name,
            "description": rules["description"],
            "required": name in required,
            "schema": rules,
        }
        for name, rules in arguments(task).items()
    ]
    example = [{"name": name, "value": value} for name, value in schema["example"].items()]
    return {
        "name": task.name,
        "description": schema["description"],
        "paramStructure": "either",
        "params": params,
        "result": {"name": "result", "schema": schema["result"]},
        "examples": [{"name": "example", "params": example}],
        "x-writes": task.writes,
        **{f"x-{key}": schema[key] for key in _EXTENSIONS if key in schema},
    }


def arguments(task: Task) -> dict[str, Any]:
    """A task's arguments in their positional order: as OpenRPC asks, the required ones first."""
    args = task.schema["args"]
    required = args.get("required", ())
    return dict(sorted(args["properties"].items(), key=lambda item: item[0] not in required))
