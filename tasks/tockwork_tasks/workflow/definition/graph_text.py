"""The syntax of graph strings: lines, arrows, conditions and nodes."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.definition.conditions import Condition, parse_condition
from tockwork_tasks.workflow.definition.faults import at
from tockwork_tasks.workflow.reader.tree import Line

_JOINERS = ("=>", "&", "|")
_BRACKETED = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_SPACED_NAMES = re.compile(r"\w\s+\w")
_ARROW = "=>"
_TOKEN = re.compile(r"[&|()]|[^&|()]+")
_NODE = re.compile(r"(!)?(@?\w[\w\-+%@]*)(?:\[([^\[\]]*)\])?(?::([\w-]+))?(\?)?")


class GraphNode(NamedTuple):
    """`!name[offset]:qualifier?`, or `@label`, with its parameters filled in."""

    name: str
    offset: str | None
    qualifier: str | None
    optional: bool
    suicide: bool

    @property
    def is_xtrigger(self) -> bool:
        return self.name[0] == "@"


def whole_lines(lines: Iterable[Line]) -> Iterator[Line]:
    """Lines without comments and white space, joined where one ends or begins with an operator."""
    pieces: list[Line] = []
    for line in lines:
        with at(line.place):
            text = _compact(line.text)
        if not text:
            continue
        ends, begins = (
            bool(pieces) and pieces[-1].text.endswith(_JOINERS),
            text.startswith(_JOINERS),
        )
        if ends and begins:
            raise line.place.invalid("This line begins with an operator, and the last ends in one.")
        if pieces and not (ends or begins):
            yield Line("".join(piece.text for piece in pieces), pieces[0].place)
            pieces = []
        pieces.append(Line(text, line.place))
    if pieces:
        yield Line("".join(piece.text for piece in pieces), pieces[0].place)


def _compact(line: str) -> str:
    text = line.partition("#")[0]
    if _SPACED_NAMES.search(_BRACKETED.sub("", text)):
        raise _fault(text, "Two names have no =>, & or | between them.")
    if "&&" in text or "||" in text:
        raise _fault(text, "Write & for 'and' and | for 'or', not && or ||.")
    return "".join(text.split())


def read_terms(text: str) -> list[Condition[str]]:
    """What stands between the arrows of a whole line. The leaves are nodes, as text."""
    terms = text.split(_ARROW)
    if not all(terms):
        raise _fault(text, "An arrow needs a task on each side.")
    try:
        return [_read_term(term) for term in terms]
    except Invalid as error:
        raise _fault(text, error.message) from None


def _read_term(term: str) -> Condition[str]:
    tokens = _TOKEN.findall(term)
    if tokens == [term] and term not in "&|()":
        return term
    return parse_condition(tokens, "&", "|", str)


def read_node(text: str) -> GraphNode:
    match = _NODE.fullmatch(text)
    if not match:
        raise Invalid(
            f"{quoted(text)} cannot stand in a graph. A task is written "
            "name<parameters>[offset]:output?, in that order, and only the name is needed. "
            "A name holds letters, digits and _ - + % @."
        )
    suicide, name, offset, qualifier, optional = match.groups()
    if name[0] == "@" and name != text:
        raise Invalid(f"The xtrigger in {quoted(text)} can have no !, offset, output or ?.")
    return GraphNode(name, offset, qualifier, bool(optional), bool(suicide))


def _fault(text: str, cause: str) -> Invalid:
    return Invalid(f"{cause} The graph has {quoted(text.strip())}.")
