"""Turns a line of the graph into its arrows, with the task parameters filled in."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from tockwork_server.errors import Invalid, quoted
from tockwork_tasks.workflow.definition.conditions import (
    AnyOf,
    Condition,
    all_of,
    conjuncts,
    leaves,
    rewritten,
)
from tockwork_tasks.workflow.definition.graph_text import GraphNode, read_node
from tockwork_tasks.workflow.definition.names import check_task_count
from tockwork_tasks.workflow.definition.parameters import Parameters, ParameterValues

MAX_MENTIONS = 2_000_000


class Arrow(NamedTuple):
    """With no left side, the nodes begin their line. `last` tells that they end a longer one."""

    left: Condition[GraphNode] | None
    right: tuple[GraphNode, ...]
    last: bool


class _Term(NamedTuple):
    """What stands between two arrows. `parts` are its `&`-ed parts, by their free parameters."""

    condition: Condition[str]
    parts: dict[tuple[str, ...], list[Condition[str]]]
    free: list[str]
    shifted: list[str]


class Expander:
    """A parameter on one side of an arrow alone is expanded on that side alone.

    So `a<m> => b<n>` is one arrow, from every `a` to every `b`.
    """

    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self._nodes_by_text: dict[str, GraphNode] = {}
        self._names: set[str] = set()
        self._mentions = 0

    def spend(self, mentions: int) -> None:
        self._mentions += mentions
        if self._mentions > MAX_MENTIONS:
            raise Invalid(
                f"With its parameters and families spelled out, the graph names tasks more than "
                f"{MAX_MENTIONS:,} times."
            )

    def arrows(self, conditions: list[Condition[str]]) -> Iterator[Arrow]:
        for condition in conditions[1:]:
            if any(isinstance(part, AnyOf) for part in conjuncts(condition)):
                raise Invalid(
                    f"| cannot stand on the right of an arrow, as it does beside "
                    f"{quoted(next(leaves(condition)))}. To branch, use optional outputs."
                )
        terms = [self._term(condition) for condition in conditions]
        yield Arrow(None, self._nodes(terms[0], {}), last=False)
        shifting: dict[Condition[str], _Term] = {}
        for index in range(1, len(terms)):
            left, right, last = terms[index - 1], terms[index], index == len(terms) - 1
            if left.shifted:
                shifting[left.condition] = left
            for trigger, nodes in self._between(left, right, list(shifting.values())):
                yield Arrow(trigger, nodes, last)

    def _between(
        self, left: _Term, right: _Term, shifting: list[_Term]
    ) -> Iterator[tuple[Condition[GraphNode], tuple[GraphNode, ...]]]:
        """As in Cylc, a line ends at the first term whose every task is shifted out of range."""
        shared = [name for name in left.free if name in right.free]
        shared = list(dict.fromkeys(shared + [name for each in shifting for name in each.shifted]))
        self.spend(self._parameters.count(shared) * len(shifting))
        by_right: dict[
            tuple[int | str, ...], tuple[ParameterValues, list[Condition[GraphNode]]]
        ] = {}
        for values in self._parameters.combinations(shared):
            if not any(self._is_gone(term, values) for term in shifting):
                key = tuple(values[name] for name in right.free if name in values)
                by_right.setdefault(key, (values, []))[1].extend(self._variants(left, values))
        for values, lefts in by_right.values():
            if nodes := self._nodes(right, values):
                yield all_of(lefts), nodes

    def _is_gone(self, term: _Term, values: ParameterValues) -> bool:
        return all(self._parameters.is_gone(text, values) for text in leaves(term.condition))

    def _nodes(self, term: _Term, values: ParameterValues) -> tuple[GraphNode, ...]:
        variants = self._variants(term, values)
        return tuple(dict.fromkeys(node for each in variants for node in leaves(each)))

    def _variants(self, term: _Term, given: ParameterValues) -> list[Condition[GraphNode]]:
        filled: list[Condition[GraphNode] | None] = []
        for free, parts in term.parts.items():
            names = [name for name in free if name not in given]
            size = sum(1 for part in parts for _ in leaves(part))
            self.spend(size * self._parameters.count(names))
            for values in self._parameters.combinations(names):
                node = partial(self._filled, values={**given, **values})
                filled += [rewritten(part, node) for part in parts]
        return [each for each in filled if each is not None]

    def _filled(self, text: str, values: ParameterValues) -> GraphNode | None:
        filled = self._parameters.fill(text, values)
        if filled is None:
            return None
        if (node := self._nodes_by_text.get(filled)) is None:
            node = self._nodes_by_text[filled] = read_node(filled)
            self._names.add(node.name)
            check_task_count(len(self._names))
        return node

    def _term(self, condition: Condition[str]) -> _Term:
        parts: dict[tuple[str, ...], list[Condition[str]]] = {}
        shifted: list[str] = []
        for part in conjuncts(condition):
            free: list[str] = []
            for text in leaves(part):
                if "<" in text:
                    names = self._parameters.free(text)
                    check_task_count(self._parameters.count(names))
                    free += names
                    shifted += self._parameters.shifted(text)
            parts.setdefault(tuple(dict.fromkeys(free)), []).append(part)
        return _Term(condition, parts, list(dict.fromkeys(chain(*parts))), shifted)
