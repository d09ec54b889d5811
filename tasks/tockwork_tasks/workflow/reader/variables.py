"""Template variables as people write them: Python literals."""

import ast
import math
import warnings
from collections.abc import Iterable
from typing import Any

from tockwork_server.errors import Invalid, quoted

_JINJA2_WORDS = {"true": True, "false": False, "none": None}


class _Jinja2Words(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(_JINJA2_WORDS[node.id]) if node.id in _JINJA2_WORDS else node


def literal(text: str) -> Any:
    """A Python literal, in which Jinja2's true, false and none may stand too; or ValueError."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Of an unknown escape, such as "\d".
            parsed = ast.parse(text.strip(), mode="eval")
        return ast.literal_eval(_Jinja2Words().visit(parsed))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        raise ValueError(
            f"{quoted(text)} is not a Python literal. Text needs quotes of its own, as in "
            "NAME=\"'text'\" in a shell, or NAME='text' in a file."
        ) from None


def variables_from(assignments: Iterable[str]) -> dict[str, Any]:
    """`vars`, from the values of `--set NAME=VALUE` or the lines of a `--set-file`."""
    variables = {}
    for assignment in assignments:
        if assignment.strip()[:1] in ("", "#"):
            continue
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not name:
            raise Invalid(f"{quoted(assignment)} is not NAME=VALUE.", field="vars")
        try:
            variables[name] = _as_json(literal(text))
        except ValueError as error:
            raise Invalid(f"The variable {quoted(name)}: {error}", field="vars") from None
    return variables


def _as_json(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, str | int | float | None) and value not in (math.inf, -math.inf):
        return value
    raise ValueError(f"{quoted(value)} has no form in JSON. Set it in rose-suite.conf.")
