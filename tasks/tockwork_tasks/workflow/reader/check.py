"""Checks a parsed tree against a table of settings, and gives each setting its typed value."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from tockwork_server.errors import did_you_mean, quoted
from tockwork_tasks.workflow.reader import values
from tockwork_tasks.workflow.reader.flow_settings import (
    EVENT_NAMES,
    GRAPH,
    OLD_EVENT_NAMES,
    VARIABLE,
    VARIABLE_NAME,
)
from tockwork_tasks.workflow.reader.parser import TRIPLE_QUOTES
from tockwork_tasks.workflow.reader.specs import ANY, SettingSpec, Support, Table
from tockwork_tasks.workflow.reader.tree import Line, Place, Section, Setting, SettingPath, spelled

MAX_ITEMS_IN_ALL = 2_000_000


@dataclass
class Checked:
    """A typed tree. `blockers` are those of its `warnings` that must keep it from being played."""

    tree: Section
    warnings: list[str] = field(default_factory=list)
    blockers: list[str] = field(default_factory=list)


def check(tree: Section, table: Table, refused: str = "play") -> Checked:
    """Types the tree in place. A setting that is not acted on is named once, however often set.

    `refused` is what a blocker keeps from happening.
    """
    checked = Checked(tree)
    named = set()
    typer = _Typer()
    for path, setting, spec in _with_specs(tree, table, ()):
        typer.give_value(path, setting, spec)
        if spec is EVENT_NAMES:
            checked.warnings += _keep_known_events(setting)
        if spec.support is Support.ACTED_ON or setting.value in (None, "", (), *spec.harmless):
            continue
        if (path[-1], spec) not in named:
            named.add((path[-1], spec))
            _name_unheeded(checked, path, setting.place, spec, refused)
    return checked


def _name_unheeded(
    checked: Checked, path: SettingPath, place: Place, spec: SettingSpec, refused: str
) -> None:
    blocks = spec.support is Support.BLOCKS
    outcome = f", and it would change what runs, so {refused} is refused" if blocks else ""
    instead = spec.instead.replace("`", "'")  # which is Markdown, for the manual
    warning = f"{place}: tockwork does not act on {spelled(path)}{outcome}. {instead}"
    checked.warnings.append(warning)
    if blocks:
        checked.blockers.append(warning)


def _with_specs(
    section: Section, table: Table, path: SettingPath
) -> Iterator[tuple[SettingPath, Setting, SettingSpec]]:
    for name, setting in section.settings.items():
        yield (*path, name), setting, known_spec(table, (*path, name), setting.place)
    for name, inner in section.sections.items():
        inner_path = (*path, name)
        yield from _with_specs(inner, known_table(table, inner_path, inner.place), inner_path)


def known_spec(table: Table, path: SettingPath, place: Place) -> SettingSpec:
    """The spec for the last name of the path, in the table of the section that holds it."""
    entry = table.get(path[-1], table.get(ANY))
    if entry is VARIABLE and not VARIABLE_NAME.fullmatch(path[-1]):
        raise place.invalid(
            f"{quoted(path[-1])} cannot name an environment variable. Use letters, digits and _, "
            "with no digit first."
        )
    if isinstance(entry, SettingSpec):
        return entry
    if entry is not None:
        raise place.invalid(f"{quoted(spelled(path))} must be a section, not a setting.")
    raise place.invalid(f"{quoted(spelled(path), 200)} is not a setting.{_hint(table, path[-1])}")


def known_table(table: Table, path: SettingPath, place: Place) -> Table:
    """As known_spec, for a section."""
    entry = table.get(path[-1], table.get(ANY))
    if isinstance(entry, dict):
        return entry
    shown = quoted(spelled((*path, "")), 200)
    if entry is not None:
        raise place.invalid(f"{shown} cannot be a section: only 'name = value' may stand here.")
    raise place.invalid(f"{shown} is not a section.{_hint(table, path[-1])}")


def _hint(table: Table, name: str) -> str:
    for heading, entry in table.items():
        if isinstance(entry, dict) and heading != ANY and name in entry:
            return f" It belongs in the subsection [{heading}]."
    return did_you_mean(name, table)


class _Typer:
    """Gives settings their values. Tasks repeat each other's, so each is worked out once."""

    def __init__(self) -> None:
        self._known: dict[tuple[values.SettingKind, str], tuple[Any, str]] = {}
        self._items = 0

    def give_value(self, path: SettingPath, setting: Setting, spec: SettingSpec) -> None:
        try:
            if spec is GRAPH:
                setting.value = tuple(chain.from_iterable(map(_unquoted, setting.written)))
                setting.text = "\n".join(line.text for line in setting.value)
                return
            key = spec.kind, setting.last_written()
            if key not in self._known:
                self._known[key] = self._value_and_text(*key)
            setting.value, setting.text = self._known[key]
            if spec.choices and spec is not EVENT_NAMES and setting.value not in spec.choices:
                raise ValueError(_not_among(setting.value, spec.choices))
        except ValueError as error:
            raise setting.place.invalid(f"{spelled(path)[:200]}: {error}") from None

    def _value_and_text(self, kind: values.SettingKind, written: str) -> tuple[Any, str]:
        if "\0" in written:
            raise ValueError("The value holds a NUL character.")
        value = kind(written)
        if kind is values.text:
            return value, value
        if isinstance(value, tuple):
            self._items += len(value)
            if self._items > MAX_ITEMS_IN_ALL:
                raise ValueError(f"The file's lists have more than {MAX_ITEMS_IN_ALL:,} items.")
        # The quotes of a list's items, or of a template variable, are part of its text.
        keeps_quotes = isinstance(value, tuple | str) and written.startswith(("'", '"'))
        return value, written if keeps_quotes else values.text(written)


def _unquoted(lines: list[Line]) -> list[Line]:
    written = "\n".join(line.text for line in lines)
    unquote = values.inside_triple_quotes if written.startswith(TRIPLE_QUOTES) else values.text
    texts = (text.strip() for text in unquote(written).split("\n"))
    return [Line(text, line.place) for text, line in zip(texts, lines, strict=False) if text]


def _keep_known_events(setting: Setting) -> list[str]:
    """Returns the warnings. Cylc too only warns of an event that it does not know."""
    known = EVENT_NAMES.choices
    warnings = [
        f"{setting.place}: The event {name!r} is now spelled {OLD_EVENT_NAMES[name]!r}."
        if name in OLD_EVENT_NAMES
        else f"{setting.place}: An event is left out: {_not_among(name, known)}"
        for name in list(dict.fromkeys(setting.value))[:100]
        if name not in known
    ]
    names = (OLD_EVENT_NAMES.get(name, name) for name in setting.value)
    setting.value = tuple(name for name in names if name in known)
    return warnings


def _not_among(word: str, choices: tuple[str, ...]) -> str:
    return f"{quoted(word)} is not one of {', '.join(choices)}.{did_you_mean(word, choices)}"
