"""A task's effective `[runtime]` settings: layers that are shared, and looked through on demand."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tockwork_tasks.workflow.definition.parameters import ParameterValues, interpolated
from tockwork_tasks.workflow.reader.flow_settings import RUNTIME
from tockwork_tasks.workflow.reader.specs import spec_at
from tockwork_tasks.workflow.reader.tree import Section, Setting

ENVIRONMENT = "environment"
# Only a JSON definition has these two settings.
COMMAND, ARGS = "command", "args"

_FIELD = re.compile(r"%\((\w+)\)[-+0-9]*[sd]")


class Layer(NamedTuple):
    """The settings under one heading. `source` is their namespace, or words for an override."""

    source: str
    section: Section


class Effective(NamedTuple):
    """A setting in force. `overridden` tells that it comes from an override."""

    value: Any
    text: str
    source: str
    overridden: bool


class TypedJob(NamedTuple):
    command: str
    args: dict[str, Any]


@dataclass(frozen=True, slots=True)
class TaskSettings:
    """Of two layers the later wins, and any override wins over them all."""

    layers: tuple[Layer, ...]
    parameters: ParameterValues
    overrides: tuple[Layer, ...] = ()

    def overridden(self, overrides: Iterable[Layer]) -> "TaskSettings":
        """These settings with more layers on top, the weakest first."""
        return replace(self, overrides=(*self.overrides, *overrides))

    def setting(self, *path: str) -> Setting | None:
        for _, section in reversed(self.layers + self.overrides):
            if found := section.setting(*path):
                return found
        return None

    def value(self, *path: str) -> Any:
        """The typed value, such as `value("simulation", "fail try 1 only")`, or its default."""
        found = self.setting(*path)
        if found is None or found.value is None:
            return spec_at(RUNTIME, *path).default
        return found.value

    def section(self, name: str) -> dict[str, Any]:
        """What is set in `environment`, `directives`, `outputs` and the like, in order."""
        return {key: each.value for key, each in self.sourced(name).items()}

    def sourced(self, name: str) -> dict[str, Effective]:
        """As `section`, with the source of each value.

        A variable keeps the position at which it was first set. One that only an override sets
        comes first, so that the task's own variables can refer to it.
        """
        own = dict(_entries(self.layers, name, overridden=False))
        over = dict(_entries(self.overrides, name, overridden=True))
        if name != ENVIRONMENT:
            return own | over
        own = {key: self._with_parameters(own[key]) for key in self._filtered(own)}
        return {key: each for key, each in over.items() if key not in own} | own | over

    def literals(self) -> dict[str, str]:
        """The variables whose value is an override that bash must not evaluate."""
        last: dict[str, Setting] = {}
        for _, section in self.overrides:
            last |= section.section(ENVIRONMENT).settings
        return {name: each.text for name, each in last.items() if each.literal}

    def everything(self) -> dict[tuple[str, ...], Effective]:
        """Each setting that is set, by its path."""
        found: dict[tuple[str, ...], Effective] = {}
        subsections: dict[str, Section] = {}
        for index, (source, section) in enumerate(self.layers + self.overrides):
            subsections |= section.sections
            for key, each in section.settings.items():
                found[key,] = Effective(each.value, each.text, source, index >= len(self.layers))
        for name in subsections:
            found |= {(name, key): each for key, each in self.sourced(name).items()}
        return found

    def job_type(self, point: str) -> TypedJob | None:
        """The job type that runs in place of a script, unless a nearer layer has a script.

        In its arguments, `%(point)s` and the task's parameters are filled in.
        """
        for _, section in reversed(self.layers + self.overrides):
            if command := section.value(COMMAND):
                args = self.setting(ARGS)
                values = {"point": point, **self.parameters}
                return TypedJob(command, _filled(args.value, values) if args else {})
            if "script" in section.settings:
                break
        return None

    def _filtered(self, names: Iterable[str]) -> list[str]:
        include = set(self.value("environment filter", "include") or ())
        exclude = set(self.value("environment filter", "exclude") or ())
        return [name for name in names if (not include or name in include) and name not in exclude]

    def _with_parameters(self, variable: Effective) -> Effective:
        text = interpolated(variable.value, self.parameters) if self.parameters else None
        return variable if text is None else variable._replace(value=text, text=text)


def _entries(
    layers: Iterable[Layer], name: str, *, overridden: bool
) -> Iterator[tuple[str, Effective]]:
    for source, section in layers:
        if inner := section.sections.get(name):
            for key, each in inner.settings.items():
                yield key, Effective(each.value, each.text, source, overridden)


def _filled(value: Any, values: ParameterValues) -> Any:
    """A string that is just `%(m)d` becomes a number. Any other % stays as it is."""
    if isinstance(value, dict):
        return {key: _filled(each, values) for key, each in value.items()}
    if isinstance(value, list):
        return [_filled(each, values) for each in value]
    if not isinstance(value, str):
        return value
    if (whole := _FIELD.fullmatch(value)) and value.endswith(")d"):
        return values.get(whole[1], value)
    return _FIELD.sub(lambda field: interpolated(field[0], values) or field[0], value)
