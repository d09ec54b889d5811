"""The JSON Schemas of tasks, plans and settings.

`tasks/` has a file for each task and `types/` the parts that they share. A `$ref` is a path relative
to its file, with an optional JSON pointer. Loading puts each target in its place, so a loaded schema
stands alone. Keywords beside a `$ref` override the target's; `properties` and `required` add to them.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

TASKS = Path(__file__).parent / "tasks"
TYPES = Path(__file__).parent / "types"


@cache
def load(path: Path, pointer: str = "") -> Schema:
    """The schema at a JSON pointer in a file, with no `$ref` left. It is shared: do not change it."""
    node = _read(path)
    for key in pointer.split("/")[1:]:
        node = node[key]
    schema: Schema = _inline(node, path)
    return schema


def load_type(name: str) -> Schema:
    return load(TYPES / f"{name}.json")


def task_names() -> list[str]:
    return sorted(path.stem for path in TASKS.glob("*.json"))


@cache
def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _inline(node: Any, path: Path) -> Any:
    if isinstance(node, list):
        return [_inline(item, path) for item in node]
    if not isinstance(node, dict):
        return node
    own = {key: _inline(value, path) for key, value in node.items() if key != "$ref"}
    if "$ref" not in node:
        return own
    file, _, pointer = node["$ref"].partition("#")
    target = load((path.parent / file).resolve() if file else path, pointer)
    merged = target | own
    if "properties" in target and "properties" in own:
        merged["properties"] = target["properties"] | own["properties"]
    if "required" in target and "required" in own:
        merged["required"] = target["required"] + own["required"]
    return merged
