"""The language of `[run hosts]ranking`: arithmetic and comparisons over psutil's readings."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import psutil

from tockwork_server.errors import did_you_mean, quoted

LONGEST_LINE = 200
MOST_LINES = 50

RankingInputs = Mapping[str, float | None]  # by how each is written; None if it cannot be taken

_MEMORY = ("total", "available", "percent", "used", "free", "active", "inactive", "buffers")
_PARTS: dict[str, tuple[str, ...]] = {
    "cpu_count": ("",),
    "cpu_percent": ("",),
    "getloadavg": ("[0]", "[1]", "[2]"),
    "virtual_memory": tuple(f".{each}" for each in (*_MEMORY, "cached", "shared", "slab")),
    "swap_memory": (".total", ".used", ".free", ".percent", ".sin", ".sout"),
    "disk_usage": (".total", ".used", ".free", ".percent"),
}
_FREE_CAPACITY = (".available", ".free")
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_Term = Callable[[RankingInputs], Any]


class Ranking:
    """Raises ValueError if the text is wrong."""

    def __init__(self, text: str) -> None:
        self._needs: dict[str, tuple[str, list[Any], str]] = {}
        self._filters: list[tuple[str, _Term]] = []
        self._scores: list[tuple[str, _Term]] = []
        lines = [line for each in text.splitlines() if (line := each.partition("#")[0].strip())]
        if len(lines) > MOST_LINES or any(len(line) > LONGEST_LINE for line in lines):
            raise ValueError(f"It may have {MOST_LINES} lines of {LONGEST_LINE} characters.")
        for line in lines:
            self._add(line)

    def take_readings(self, cpu_percent: float) -> RankingInputs:
        """This machine's. psutil would have to wait for `cpu_percent`, so that is given."""
        return {
            written: cpu_percent if name == "cpu_percent" else _take(name, args, part)
            for written, (name, args, part) in self._needs.items()
        }

    def failed(self, readings: RankingInputs) -> str | None:
        """The first line that rules a node out."""
        for line, term in self._filters:
            if not _value(term, readings):
                return line
        return next((line for line, term in self._scores if _value(term, readings) is None), None)

    def score(self, readings: RankingInputs) -> list[float]:
        """Of a node that has not failed. The lowest is the best."""
        return [term(readings) for _, term in self._scores]

    def _add(self, line: str) -> None:
        try:
            tree = ast.parse(line, mode="eval").body
        except SyntaxError as error:
            raise ValueError(f"{quoted(line)} is not an expression: {error.msg}.") from None
        term = self._term(tree)
        is_negation = isinstance(tree, ast.UnaryOp) and isinstance(tree.op, ast.Not)
        if is_negation or isinstance(tree, ast.Compare | ast.BoolOp):
            self._filters.append((line, term))
        elif isinstance(tree, ast.Attribute) and f".{tree.attr}" in _FREE_CAPACITY:
            self._scores.append((line, lambda readings: -term(readings)))
        else:
            self._scores.append((line, term))

    def _term(self, tree: ast.expr) -> _Term:
        match tree:
            case ast.Constant(int() | float() as number):
                return lambda _: float(number)
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return self._applied(op, operand)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return self._applied(op, left, right)
            case ast.Compare(left, ops, rest) if all(type(op) in _OPERATORS for op in ops):
                terms = [self._term(each) for each in (left, *rest)]
                return lambda readings: _holds(ops, [term(readings) for term in terms])
            case ast.BoolOp(op, values):
                join = all if isinstance(op, ast.And) else any
                terms = [self._term(each) for each in values]
                return lambda readings: join(term(readings) for term in terms)
            case ast.Attribute(ast.Call() as call, name):
                return self._reading(call, f".{name}")
            case ast.Subscript(ast.Call() as call, index):
                return self._reading(call, f"[{ast.unparse(index)}]")
            case ast.Call():
                return self._reading(tree, "")
        raise ValueError(
            f"{quoted(ast.unparse(tree))} cannot stand here. Use numbers, arithmetic, comparisons "
            "and readings such as getloadavg()[2] or virtual_memory().available."
        )

    def _applied(self, op: ast.AST, *operands: ast.expr) -> _Term:
        terms = [self._term(each) for each in operands]
        return lambda readings: _OPERATORS[type(op)](*(term(readings) for term in terms))

    def _reading(self, call: ast.Call, part: str) -> _Term:
        name, written = ast.unparse(call.func), ast.unparse(call) + part
        if name not in _PARTS:
            hint = did_you_mean(name, _PARTS) or f" There are {', '.join(_PARTS)}."
            raise ValueError(f"No reading is named {quoted(name)}.{hint}")
        if part not in _PARTS[name]:
            ways = ", ".join(f"{ast.unparse(call)}{each}" for each in _PARTS[name])
            raise ValueError(f"{quoted(written)} is not a number. Write one of: {ways}.")
        self._needs[written] = name, _arguments(name, call), part
        return lambda readings: float(readings[written])  # type: ignore[arg-type]


@lru_cache(maxsize=4)
def ranking_of(text: str) -> Ranking:
    return Ranking(text)


def _arguments(name: str, call: ast.Call) -> list[Any]:
    given = [(None, each) for each in call.args] + [(k.arg, k.value) for k in call.keywords]
    match name, given:
        case "disk_usage", [(None | "path", ast.Constant(str() as path))]:
            return [path]
        case "disk_usage", _:
            raise ValueError("disk_usage takes one path, as in disk_usage('/').free.")
        case "cpu_count", [(None | "logical", ast.Constant(bool() as logical))]:
            return [logical]
        case (_, []) | ("cpu_percent", [(None | "interval", ast.Constant())]):
            return []
    raise ValueError(f"{quoted(ast.unparse(call))} has an argument that {name} does not take.")


def _take(name: str, args: list[Any], part: str) -> float | None:
    try:
        found = getattr(psutil, name)(*args)
    except (OSError, ValueError):
        return None
    if part.startswith("["):
        return float(found[int(part[1])])
    return getattr(found, part[1:], None) if part else found


def _holds(ops: list[ast.cmpop], values: list[float]) -> bool:
    return all(_OPERATORS[type(op)](*values[n : n + 2]) for n, op in enumerate(ops))


def _value(term: _Term, readings: RankingInputs) -> Any:
    """None if a reading is missing, or the sum cannot be done."""
    try:
        found = term(readings)
    except (ArithmeticError, TypeError, ValueError):
        return None
    return None if math.isnan(found) else found
