"""What the readers of JSON and YAML give: values, and the line of each place in them."""

from dataclasses import dataclass, field
from typing import Any

from tockwork_tasks.plan.references import JsonPath

DEEPEST = 60  # the request that carries a plan adds some levels


@dataclass
class Parsed:
    """A path begins with the index of a value: JSON Lines and YAML may have several."""

    values: list[Any] = field(default_factory=list)
    lines: dict[JsonPath, int] = field(default_factory=dict)

    def note_key(self, path: JsonPath, line: int) -> None:
        if path in self.lines:
            repeated = f"The key {str(path[-1])[:80]!r} is repeated from line {self.lines[path]}."
            raise Unreadable(f"{repeated} Remove one of them.", line, path)
        self.lines[path] = line


class Unreadable(Exception):
    def __init__(self, message: str, line: int, path: JsonPath = ()) -> None:
        super().__init__(message)
        self.line = line
        self.path = path


def require_shallow(path: JsonPath, line: int) -> None:
    if len(path) > DEEPEST:
        raise Unreadable(f"The plan is nested more than {DEEPEST} levels deep.", line, path)
