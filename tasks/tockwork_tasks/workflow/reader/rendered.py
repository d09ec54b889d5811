"""A file after includes and templating: plain data that can be stored and parsed again."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.reader.tree import Place

CYLC_VERSION = "8.7.0"
INITIAL_POINT = "CYLC_WORKFLOW_INITIAL_CYCLE_POINT"  # a template variable: see `Rendered`
MAX_LINES = 1_000_000
MAX_CHARACTERS = 64 * 2**20

_LINE_END = re.compile(r"\r\n?|\n")


def split_lines(text: str) -> list[str]:
    """The lines of a text, without a byte order mark. A form feed ends no line."""
    return _LINE_END.split(text.removeprefix("\ufeff"))


def check_length(lines: int, characters: int) -> None:
    if lines > MAX_LINES or characters > MAX_CHARACTERS:
        raise Invalid(
            f"The workflow's text grows past {MAX_LINES:,} lines or {MAX_CHARACTERS >> 20} MiB."
        )


class LineOrigin(NamedTuple):
    """Where a line comes from."""

    file: str
    line: int
    is_changed: bool = False  # by a template


@dataclass(frozen=True)
class Rendered:
    """`origins` has one for each line.

    `environment` is rose-suite.conf's `[env]`, which jobs inherit. Reading passes the `warnings`
    and `blockers` on. `initial` stands in for a missing initial cycle point.
    """

    lines: list[str]
    origins: list[LineOrigin]
    environment: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    blockers: list[str] = field(default_factory=list)
    initial: str | None = None

    @classmethod
    def plain(cls, text: str, file: str = "flow.cylc") -> "Rendered":
        """A text that needs no rendering."""
        check_length(max(text.count("\n"), text.count("\r")), len(text))
        lines = split_lines(text)
        return cls(lines, [LineOrigin(file, number) for number in range(1, len(lines) + 1)])

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Rendered":
        return cls(**{**data, "origins": [LineOrigin(*origin) for origin in data["origins"]]})

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def place(self, index: int) -> Place:
        file, line, changed = self.origins[index]
        return Place(file, line, self.lines[index] if changed else None)
