"""The tree of sections and settings that a .cylc file holds, each with the place it came from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tockwork_server.errors import Invalid, quoted

SettingPath = tuple[str, ...]

_LONG_WORD = re.compile(r"(?<!\S)(\S{1000})\S+")
_NAME_IN_HEADING = re.compile(r"(?:<[^<>]*>|\{[^{}]*\}|[^,])++")


class Place(NamedTuple):
    """A line of a workflow's file. `rendered` is what a template made of it, if that differs."""

    file: str
    line: int
    rendered: str | None = None

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file

    def term(self, in_flow_cylc: str, in_json: str) -> str:
        """For advice that names a section, which depends on how the workflow is written."""
        return in_flow_cylc

    def say(self, cause: str) -> str:
        """A message about this place. What it quotes of the file may be of any length."""
        cause = _LONG_WORD.sub(r"\1...", cause)
        if self.rendered is None:
            return f"{self}: {cause}"
        return f"{self}: {cause} The line renders as {quoted(self.rendered.strip(), 200)}."

    def invalid(self, cause: str) -> Invalid:
        """The error to raise for a fault at this place."""
        where: dict[str, Any] = {"file": self.file, "line": self.line} if self.line else {}
        return Invalid(self.say(cause), **where)


class Line(NamedTuple):
    text: str
    place: Place


@dataclass(slots=True)
class Setting:
    """One `name = value`.

    The parser fills in `written`: the lines of the value with their quotes and comment, once for
    each time that the name was set. Checking adds `text` (no quotes, comment or indentation) and
    the typed `value`, as values.py describes.
    """

    place: Place
    written: list[list[Line]] = field(default_factory=list)
    text: str = ""
    value: Any = None
    literal: bool = False  # a broadcast variable that bash must not evaluate

    def last_written(self) -> str:
        return "\n".join([line.text for line in self.written[-1]])


@dataclass(slots=True)
class Section:
    """What stands under one heading, in the order of the file. It holds no defaults."""

    place: Place
    settings: dict[str, Setting] = field(default_factory=dict)
    sections: dict[str, "Section"] = field(default_factory=dict)

    def section(self, *path: str) -> "Section":
        """The section at this path, or an empty one."""
        found = self
        for name in path:
            found = found.sections.get(name) or Section(found.place)
        return found

    def setting(self, *path: str) -> Setting | None:
        return (self.section(*path[:-1]) if path[1:] else self).settings.get(path[-1])

    def value(self, *path: str, default: Any = None) -> Any:
        """The typed value at this path, or `default` where it is unset or blank."""
        setting = self.setting(*path)
        return default if setting is None or setting.value is None else setting.value

    def each_name(self) -> Iterator[tuple[str, "Section"]]:
        """The subsections in order, `[[a, b<m,n>]]` once as `a` and once as `b<m,n>`.

        A name can come up several times. Cylc lays the later section over the earlier, after it
        has expanded task parameters.
        """
        for heading, section in self.sections.items():
            for name in _NAME_IN_HEADING.findall(heading):
                if name.strip():
                    yield name.strip(), section

    def walk(self, path: SettingPath = ()) -> Iterator[tuple[SettingPath, Setting]]:
        """Every setting at any depth, with its path."""
        for name, setting in self.settings.items():
            yield (*path, name), setting
        for name, section in self.sections.items():
            yield from section.walk((*path, name))


def spelled(path: SettingPath) -> str:
    """A setting's path as Cylc spells it: `[environment]ANSWER`."""
    return "".join(f"[{name}]" for name in path[:-1]) + path[-1]
