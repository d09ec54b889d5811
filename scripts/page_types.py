"""Print the tasks as TypeScript declarations, so that tsc holds the web page to their schemas."""

import json
from typing import Any

import tockwork_schemas
from generation.shapes import choices, items_of, values_of
from tockwork_schemas import Schema

_SCALARS = {"integer": "number"}


def type_of(schema: Any) -> str:
    return " | ".join(dict.fromkeys(map(_choice, choices(schema)))) or "unknown"


def _choice(choice: Schema) -> str:
    if "enum" in choice:
        return " | ".join(map(json.dumps, choice["enum"]))
    if choice["type"] == "array":
        return f"Array<{type_of(items_of(choice))}>"
    if choice["type"] != "object":
        return _SCALARS.get(choice["type"], str(choice["type"]))
    if not choice.get("properties"):
        return f"Record<string, {type_of(values_of(choice))}>"
    fields = (
        f"{json.dumps(key)}{'' if key in choice.get('required', ()) else '?'}: {type_of(each)}"
        for key, each in choice["properties"].items()
    )
    return f"{{ {'; '.join(fields)} }}"


def main() -> None:
    print("interface Tasks {")
    for name in tockwork_schemas.task_names():
        task = tockwork_schemas.load(tockwork_schemas.TASKS / f"{name}.json")
        print(f'"{name}": {{ args: {type_of(task["args"])}; result: {type_of(task["result"])} }};')
    print("}")


if __name__ == "__main__":
    main()
