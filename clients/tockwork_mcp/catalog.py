"""The Hub's tasks as `rpc.discover` gives them, with the defaults that suit a chat."""

import difflib
from dataclasses import dataclass
from typing import Any

from tockwork.errors import NotFound
from tockwork.wire import Result

Schema = dict[str, Any]

LONGEST_WAIT = 40  # seconds, which leaves time to answer within 45
PAGE = 20
LOG_BYTES = 4000
LOG_LINES = 50

_WAIT = f"The most seconds to wait, up to {LONGEST_WAIT}. Then the state is given as it stands."
_OWN_DEFAULTS: dict[str, dict[str, Any]] = {
    "job.log": {"max_bytes": LOG_BYTES},
    "job.types": {"tasks": False},
}


@dataclass(frozen=True)
class Task:
    name: str
    method: dict[str, Any]  # its part of the OpenRPC document

    @property
    def tool(self) -> str:
        return self.name.replace(".", "_")

    @property
    def writes(self) -> bool:
        return bool(self.method["x-writes"])

    @property
    def options(self) -> list[str]:
        return [param["name"] for param in self.method["params"] if not param["required"]]

    @property
    def wait_option(self) -> str | None:
        names = ("wait", "timeout") if self.method.get("x-waits") else ()
        return next((name for name in names if name in self.options), None)

    @property
    def defaults(self) -> dict[str, Any]:
        """Those that differ from the Hub's."""
        found = dict(_OWN_DEFAULTS.get(self.name, {}))
        if {"limit", "cursor"} <= set(self.options):
            found["limit"] = PAGE
        if self.wait_option == "timeout":
            found["timeout"] = LONGEST_WAIT
        return found

    @property
    def schema(self) -> Schema:
        params = self.method["params"]
        properties = {param["name"]: dict(param["schema"]) for param in params}
        for name, value in self.defaults.items():
            properties[name]["default"] = value
        if self.name == "job.log":
            properties["offset"].pop("default")
            properties["offset"]["description"] += f" Without it, the last {LOG_LINES} lines."
        if self.wait_option:
            properties[self.wait_option]["description"] = _WAIT
        required = [param["name"] for param in params if param["required"]]
        return {"type": "object", "properties": properties, "required": required}


class TaskCatalog:
    def __init__(self, document: Result) -> None:
        self.tasks = {each["name"]: Task(each["name"], each) for each in document["methods"]}
        self._spellings = {task.tool: task for task in self.tasks.values()} | self.tasks

    def __contains__(self, name: str) -> bool:
        return name in self._spellings

    def find(self, name: str) -> Task:
        """By its own name, or by a tool's."""
        if name in self:
            return self._spellings[name]
        nearest = difflib.get_close_matches(name[:200], self.tasks, n=1, cutoff=0.7)
        hint = f"Did you mean {nearest[0]!r}?" if nearest else "task_describe lists them."
        raise NotFound(f"No task is named {name[:80]!r}.", field="task", hint=hint)
