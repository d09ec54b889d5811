"""Reads rose-suite.conf: template variables, `[env]`, and the optional files that `opts` names."""

import re
import socket
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tockwork_server.errors import quoted
from tockwork_tasks.workflow.reader.bundle import Bundle
from tockwork_tasks.workflow.reader.rendered import Rendered
from tockwork_tasks.workflow.reader.tree import Line, Place
from tockwork_tasks.workflow.reader.variables import literal

ROSE_FILE = "rose-suite.conf"
MAX_VALUES = 2**20
ROSE_VERSION = "2.8.1"

_OLD_VARIABLES = "jinja2:suite.rc"
_VARIABLES = "template variables"
_REFERENCE = re.compile(r"(?<!\\)(\\*)(\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\}))")
_ASSIGNMENT = re.compile(r"(!{0,2})([^\s=\0]+)\s*=([^\0]*)")


@dataclass
class Rose:
    variables: dict[str, Any] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    implies_jinja2: bool = False
    warnings: list[str] = field(default_factory=list)
    blockers: list[str] = field(default_factory=list)


@dataclass
class _Section:
    place: Place
    ignored: bool = False
    settings: dict[str, Line] = field(default_factory=dict)


def read_rose(bundle: Bundle, environ: Mapping[str, str]) -> Rose:
    if ROSE_FILE not in bundle.files:
        return Rose()
    provided = {"ROSE_ORIG_HOST": socket.gethostname(), "ROSE_VERSION": ROSE_VERSION}
    rose = Rose(dict(provided), dict(provided))
    sections = _sections_in_force(bundle)
    if _VARIABLES in sections and _OLD_VARIABLES in sections:
        raise sections[_OLD_VARIABLES].place.invalid(f"Move these variables to [{_VARIABLES}].")
    rose.implies_jinja2 = _OLD_VARIABLES in sections
    shell = _Substituter({**environ, **provided})
    for name, line in sections.pop("env").settings.items() if "env" in sections else ():
        rose.environment[name] = shell.environ[name] = shell.substituted(line)
    for heading, section in sections.items():
        if heading in (_VARIABLES, _OLD_VARIABLES):
            for name, line in section.settings.items():
                rose.variables[name] = _value(name, shell.substituted(line), line.place)
        else:
            _name_unheeded(rose, heading, section)
    rose.variables["ROSE_SUITE_VARIABLES"] = dict(rose.variables)
    return rose


def _name_unheeded(rose: Rose, heading: str, section: _Section) -> None:
    if heading.startswith("file:"):
        rose.blockers.append(
            f"{section.place}: tockwork does not act on [{heading}], and it would change what "
            "runs, so play is refused. Put the file in the workflow's folder."
        )
        rose.warnings.append(rose.blockers[-1])
    elif heading:
        rose.warnings.append(f"{section.place}: tockwork does not act on [{heading}].")
    else:
        rose.warnings += [
            f"{line.place}: tockwork does not act on {name}."
            for name, line in section.settings.items()
            if name != "meta"  # It is for editors alone.
        ]


def _sections_in_force(bundle: Bundle) -> dict[str, _Section]:
    sections = {"": _Section(Place(ROSE_FILE, 1))}
    _read_into(sections, Rendered.plain(bundle.text(ROSE_FILE), ROSE_FILE))
    opts = sections[""].settings.pop("opts", Line("", sections[""].place))
    for key in dict.fromkeys(opts.text.split()):
        path = f"opt/rose-suite-{key.strip('()')}.conf"
        if path in bundle.files:
            _read_into(sections, Rendered.plain(bundle.text(path), path))
        elif not key.startswith("("):
            raise opts.place.invalid(f"The workflow has no file {quoted(path)}.")
    return {heading: section for heading, section in sections.items() if not section.ignored}


def _read_into(sections: dict[str, _Section], file: Rendered) -> None:
    section = sections[""]
    for text, place in _entries(file):
        if text.startswith("[") and text.endswith("]"):
            heading = text[1:-1].strip()
            section = sections.setdefault(heading.lstrip("!"), _Section(place))
            section.ignored = heading.startswith("!") and section is not sections[""]
        elif not (match := _ASSIGNMENT.fullmatch(text)):
            raise place.invalid(f"{quoted(text)} is neither a [heading] nor NAME=VALUE.")
        elif match[1]:
            section.settings.pop(match[2], None)
        else:
            section.settings[match[2]] = Line(match[3].strip(), place)


def _entries(file: Rendered) -> list[Line]:
    """An indented line continues a value, less one `=` at its start."""
    entries: list[tuple[list[str], Place]] = []
    for index, line in enumerate(file.lines):
        text = line.strip()
        if text[:1] in ("", "#"):
            continue
        if line[0].isspace() and entries and not entries[-1][0][0].startswith("["):
            entries[-1][0].append(text.removeprefix("="))
        else:
            entries.append(([text], file.place(index)))
    return [Line("\n".join(texts), place) for texts, place in entries]


def _value(name: str, text: str, place: Place) -> Any:
    try:
        # Unlike Python, Rose lets quoted text and bare lists run over several lines.
        if "\n" in text and re.fullmatch(r"'[^']*'|\"[^\"]*\"", text):
            return literal(text.replace("\n", "\\n"))
        return literal(f"({text}\n)" if "\n" in text else text)
    except ValueError as error:
        raise place.invalid(f"{quoted(name)}: {error}") from None


@dataclass
class _Substituter:
    environ: dict[str, str]
    characters: int = 0

    def substituted(self, line: Line) -> str:
        """With the values of $NAME and ${NAME}. A backslash before the `$` keeps it as it is."""
        self._count(line.text, line.place)
        return _REFERENCE.sub(lambda match: self._value(match, line.place), line.text)

    def _value(self, match: re.Match[str], place: Place) -> str:
        pairs, escaped = divmod(len(match[1]), 2)
        name = match[3] or match[4]
        if not escaped and name not in self.environ:
            raise place.invalid(f"The environment variable {quoted(name)} is not set.")
        text = match[2] if escaped else self.environ[name]
        self._count(text, place)
        return "\\" * pairs + text

    def _count(self, text: str, place: Place) -> None:
        self.characters += len(text)
        if self.characters > MAX_VALUES:
            raise place.invalid(f"The values add up to more than {MAX_VALUES >> 20} MiB.")
