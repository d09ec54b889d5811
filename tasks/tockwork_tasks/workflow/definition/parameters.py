"""Task parameters: `post<member>` stands for one name per value of `member`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.workflow.definition.faults import at
from tockwork_tasks.workflow.definition.names import check_task_count
from tockwork_tasks.workflow.reader.tree import Section

ParameterValues = Mapping[str, int | str]

_GROUP = re.compile(r"<([^<>]*)>")
_USE = re.compile(r"(\w+)(?:=([\w\-+%@]+)|([+-][0-9]{1,9}))?")
_TOO_WIDE = re.compile(r"%(?:\(\w*\))?[-+#0 ]*(?:\d*\.)?\d{4}")


class _Use(NamedTuple):
    """One of `m`, `m=3` and `m-1`."""

    name: str
    fixed: int | str | None
    shift: int


def interpolated(template: str, values: ParameterValues) -> str | None:
    """The template with each `%(name)s` filled in; None if it is no such template."""
    if "%(" not in template or _TOO_WIDE.search(template.replace("%%", "")):
        return None
    try:
        return template % values
    except (KeyError, TypeError, ValueError, OverflowError):
        return None


class Parameters:
    """The `[task parameters]` of a workflow."""

    def __init__(self, section: Section) -> None:
        self._values = {name: each.value for name, each in section.settings.items() if each.value}
        self._heading = section.place.term("[task parameters]", "parameters")
        self._positions = cache(lambda name: {v: i for i, v in enumerate(self._values[name])})
        self._pieces = cache(self._split)
        self._templates = {name: _template(name, values) for name, values in self._values.items()}
        firsts = {name: values[0] for name, values in self._values.items()}
        for name, setting in section.section("templates").settings.items():
            if name not in self._values or not setting.value:
                continue
            self._templates[name] = setting.value
            with at(setting.place):
                self._suffix(name, firsts)

    def free(self, text: str) -> list[str]:
        """The parameters over whose values the text ranges."""
        return list(dict.fromkeys(use.name for use in self._uses(text) if use.fixed is None))

    def shifted(self, text: str) -> list[str]:
        """The parameters that the text uses as in `<m-1>`."""
        return [use.name for use in self._uses(text) if use.shift]

    def fixed(self, text: str) -> ParameterValues:
        return {use.name: use.fixed for use in self._uses(text) if use.fixed is not None}

    def count(self, names: Iterable[str]) -> int:
        return prod(len(self._values[name]) for name in names)

    def combinations(self, names: list[str]) -> Iterator[ParameterValues]:
        for values in product(*(self._values[name] for name in names)):
            yield dict(zip(names, values, strict=True))

    def is_gone(self, text: str, values: ParameterValues) -> bool:
        """Whether a shift leads past a parameter's first or last value."""
        return any(use.shift and self._choose(use, values) is None for use in self._uses(text))

    def fill(self, text: str, values: ParameterValues) -> str | None:
        """The text for these values; None if it is gone."""
        if "<" not in text:
            return text
        filled = ""
        for piece in self._pieces(text):
            if isinstance(piece, str):
                filled += piece
                continue
            chosen = dict(values)
            for use in piece:
                if (value := self._choose(use, values)) is None:
                    return None
                chosen[use.name] = value
            for use in piece:
                filled += self._suffix(use.name, chosen)
        return filled

    def expand(self, text: str) -> Iterator[tuple[str, ParameterValues]]:
        """Each name that a heading or a list's item stands for, with its values."""
        if "<" not in text:
            yield text, {}
            return
        if self.shifted(text):
            raise Invalid(f"{quoted(text)} shifts a parameter, which only the graph may do.")
        names, fixed = self.free(text), self.fixed(text)
        check_task_count(self.count(names))
        for values in self.combinations(names):
            yield self.fill(text, values) or "", {**values, **fixed}

    def _choose(self, use: _Use, values: ParameterValues) -> int | str | None:
        if use.fixed is not None:
            return use.fixed
        if not use.shift:
            return values[use.name]
        position = self._positions(use.name)[values[use.name]] + use.shift
        known: tuple[int | str, ...] = self._values[use.name]
        return known[position] if 0 <= position < len(known) else None

    def _suffix(self, name: str, values: ParameterValues) -> str:
        suffix = interpolated(self._templates[name], values)
        if suffix is None:
            raise Invalid(
                f"The template {quoted(self._templates[name])} does not fit the parameter "
                f"{name}. One that does is _%({name})s."
            )
        return suffix

    def _uses(self, text: str) -> list[_Use]:
        if "<" not in text:
            return []
        return [use for piece in self._pieces(text) if not isinstance(piece, str) for use in piece]

    def _split(self, text: str) -> list[str | list[_Use]]:
        return [
            [self._use(item) for item in piece.split(",")] if index % 2 else piece
            for index, piece in enumerate(_GROUP.split(text))
            if piece or index % 2
        ]

    def _use(self, item: str) -> _Use:
        match = _USE.fullmatch("".join(item.split()))
        if not match:
            raise Invalid(f"{quoted(item)} cannot stand in <>. Write <m>, <m=1>, <m-1> or <m,n>.")
        name, fixed, shift = match.groups()
        if name not in self._values:
            raise Invalid(
                f"{quoted(name)} has no values in {self._heading}."
                + did_you_mean(name, self._values)
            )
        if fixed is None:
            return _Use(name, None, int(shift or 0))
        known = self._positions(name)
        value = (
            int(fixed) if fixed not in known and re.fullmatch(r"[+-]?\d{1,99}", fixed) else fixed
        )
        if value not in known:
            raise Invalid(f"{quoted(fixed)} is not a value of the parameter {name}.")
        return _Use(name, value, 0)


def _template(name: str, values: tuple[int, ...] | tuple[str, ...]) -> str:
    if isinstance(values[0], str):
        return f"_%({name})s"
    texts = [str(value) for value in values]
    sign = "+" if any(text[0] == "-" for text in texts) else ""
    return f"_{name}%({name}){sign}0{max(map(len, texts))}d"
