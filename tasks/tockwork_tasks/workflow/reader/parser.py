"""The syntax of .cylc files: headings, settings, comments, triple quotes, continuation lines."""

import re
from collections.abc import Iterator

from tockwork_server.errors import quoted
from tockwork_tasks.workflow.reader.rendered import Rendered
from tockwork_tasks.workflow.reader.tree import Line, Place, Section, Setting

TRIPLE_QUOTES = ('"""', "'''")
MAX_DEPTH = 10

_SETTING = re.compile(r"""([^=#<\["'][^=#<]*+(?:<[^<>]*>\s*)?)=(.*)""", re.DOTALL)


def parse(rendered: Rendered) -> Section:
    """The unchecked tree. A repeated heading opens the same section again."""
    root = Section(Place(rendered.origins[0].file, 1))
    open_sections = [root]
    lines = _joined_lines(rendered)
    for line in lines:
        text = line.text.lstrip()
        if not text or text[0] == "#":
            continue
        if text[0] == "[" and (heading := _heading(text, line.place)):
            _open(open_sections, *heading, line.place)
            continue
        name, value = _name_and_value(text, line.place)
        written = [Line(value, line.place)]
        if value.startswith(TRIPLE_QUOTES):
            _read_to_closing_quotes(written, lines)
        setting = open_sections[-1].settings.setdefault(name, Setting(line.place))
        setting.place = line.place
        setting.written.append(written)
    return root


def _joined_lines(rendered: Rendered) -> Iterator[Line]:
    """Lines, with one that ends in a backslash joined to the next: in scripts and comments too."""
    pieces: list[str] = []
    for index, text in enumerate(rendered.lines):
        if text.endswith("\\"):
            pieces.append(text[:-1])
            continue
        first = index - len(pieces)
        if pieces:
            text = "".join([*pieces, text])
            pieces.clear()
        text = text.rstrip()
        if first == index and text.endswith("\\") and "#" not in text:
            raise rendered.place(index).invalid(
                "There is white space after the backslash that continues this line. Remove it."
            )
        yield Line(text, rendered.place(first))
    if pieces:
        yield Line("".join(pieces).rstrip(), rendered.place(len(rendered.lines) - len(pieces)))


def _heading(text: str, place: Place) -> tuple[int, str] | None:
    """The depth and the name of a heading; None if the line is something else."""
    end = text.find("#")
    while end != -1 and not _closed_before(text, end):
        end = text.find("#", end + 1)
    heading = text if end == -1 else text[:end].rstrip()
    if not heading.endswith("]"):
        return None
    opening = len(heading) - len(heading.lstrip("["))
    closing = len(heading) - len(heading.rstrip("]"))
    name = heading[opening:-closing].strip()
    if opening != closing:
        raise place.invalid(
            f"The heading {quoted(heading)} opens {opening} brackets and closes {closing}."
        )
    if not name:
        raise place.invalid("This heading has no name.")
    return opening, name


def _closed_before(text: str, end: int) -> bool:
    while text[end - 1].isspace():
        end -= 1
    return text[end - 1] == "]"


def _open(open_sections: list[Section], depth: int, name: str, place: Place) -> None:
    if depth > len(open_sections):
        raise place.invalid(
            f"The heading {quoted(name)} has {depth} brackets, but no heading above it has "
            f"{depth - 1}."
        )
    if depth > MAX_DEPTH:
        raise place.invalid(f"Sections are nested more than {MAX_DEPTH} deep.")
    del open_sections[depth:]
    open_sections.append(open_sections[-1].sections.setdefault(name, Section(place)))


def _name_and_value(text: str, place: Place) -> tuple[str, str]:
    match = _SETTING.match(text)
    if not match:
        raise place.invalid(
            f"{quoted(text)} is neither a [heading] nor 'name = value'.{_hint(text)}"
        )
    return match[1].rstrip(), match[2].lstrip()


def _hint(text: str) -> str:
    if "{%" in text or "{{" in text or "{#" in text:
        return " To use Jinja2, make #!jinja2 the first line of the file."
    if text.startswith("["):
        return " A heading ends with its closing brackets."
    return " A value of several lines needs triple quotes."


def _read_to_closing_quotes(written: list[Line], lines: Iterator[Line]) -> None:
    first = written[0]
    quotes = first.text[:3]
    if quotes in first.text[3:]:
        return
    for line in lines:
        written.append(line)
        if quotes in line.text:
            return
    raise first.place.invalid(f"The {quotes} that opens here is never closed.")
