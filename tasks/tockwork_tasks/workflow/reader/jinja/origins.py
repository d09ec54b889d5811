"""Renders a template, and tells for each line of the result which line of which file wrote it.

Each piece of output passes through a filter that notes its place and changes nothing. A line
belongs to the piece that wrote its first visible character, so a macro's lines belong to its call.
"""

from collections.abc import Iterator
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame

from tockwork_tasks.workflow.reader.rendered import check_length

_NOTE = "tockwork_note_place"


class _NotingGenerator(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        for output in list(node.find_all(nodes.Output)):
            output.nodes = [self._noted(piece) for piece in output.nodes]
        super().visit_Template(node, frame)

    def _noted(self, piece: nodes.Expr) -> nodes.Expr:
        note = nodes.Const((self.name, piece.lineno, isinstance(piece, nodes.TemplateData)))
        noted = nodes.Filter(piece, _NOTE, [note], [], None, None, lineno=piece.lineno)
        noted.set_environment(self.environment)
        return noted


class Tracer:
    def __init__(self, environment: jinja2.Environment) -> None:
        self._noted = ("", 1, False)
        self._piece: object = None
        environment.code_generator_class = _NotingGenerator
        environment.filters[_NOTE] = self._note

    @jinja2.pass_context  # Or Jinja2 would call it once, as it compiles.
    def _note(self, _context: object, piece: object, note: tuple[str, int, bool]) -> object:
        self._noted, self._piece = note, piece
        return piece

    def lines(
        self, template: jinja2.Template, variables: dict[str, Any]
    ) -> Iterator[tuple[str, str, int]]:
        """Text, template name and line number. Blank lines are dropped, as Cylc drops them."""
        pieces: list[str] = []
        origin = None
        count = characters = 0
        for chunk in template.generate(variables):
            name, number, verbatim = self._noted
            step = verbatim and chunk is self._piece
            characters += len(chunk)
            check_length(count, characters)
            for index, piece in enumerate(chunk.split("\n")):
                if index:
                    if origin:
                        count += 1
                        yield "".join(pieces), *origin
                    pieces, origin = [], None
                pieces.append(piece)
                if not origin and piece.strip():
                    origin = (name, number + index * step)
        check_length(count, characters)
        if origin:
            yield "".join(pieces), *origin
