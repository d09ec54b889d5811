"""Reads the graph strings into tasks, the dependencies between them, and marks on their outputs."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.workflow.cycling.cycling import Cycling
from tockwork_tasks.workflow.cycling.sequence import PointSequence
from tockwork_tasks.workflow.definition import names
from tockwork_tasks.workflow.definition.arrows import Arrow, Expander
from tockwork_tasks.workflow.definition.conditions import (
    Condition,
    all_of,
    any_of,
    conjuncts,
    leaves,
    rewritten,
)
from tockwork_tasks.workflow.definition.faults import Warnings, at
from tockwork_tasks.workflow.definition.graph_text import GraphNode, read_terms, whole_lines
from tockwork_tasks.workflow.definition.model import Dependency, Trigger
from tockwork_tasks.workflow.definition.names import FAILED, FINISHED, SUCCEEDED
from tockwork_tasks.workflow.definition.outputs import OutputMark
from tockwork_tasks.workflow.definition.parameters import Parameters
from tockwork_tasks.workflow.reader.tree import Line, Place

_POLLING = re.compile(r"<[^<>:]*::[^<>]*>")


@dataclass(slots=True)
class Mentioned:
    """What the graph says of one task. `place` is its first mention."""

    place: Place
    sequences: dict[PointSequence, None] = field(default_factory=dict)
    marks: dict[OutputMark, Place] = field(default_factory=dict)
    dependencies: list[Dependency] = field(default_factory=list)


@dataclass(slots=True)
class _ArrowGroup:
    """Arrows that become one dependency."""

    place: Place
    suicide: bool
    lefts: dict[Condition[GraphNode], None] = field(default_factory=dict)
    rights: dict[str, None] = field(default_factory=dict)


class Wiring:
    """Collects one graph string after another."""

    def __init__(
        self,
        cycling: Cycling,
        parameters: Parameters,
        families: Mapping[str, list[str]],
        warnings: Warnings,
    ) -> None:
        self.tasks: dict[str, Mentioned] = {}
        self.dependencies: list[Dependency] = []
        self._families = families
        self._warnings = warnings
        self._expander = Expander(parameters)
        self._offset = cache(cycling.offset)

    def add(self, sequences: tuple[PointSequence, ...], lines: Iterable[Line]) -> None:
        arrows: list[tuple[Arrow, Place]] = []
        for line in whole_lines(lines):
            with at(line.place):
                terms = read_terms(self._without_polling(line))
                arrows += [(arrow, line.place) for arrow in self._expander.arrows(terms)]
        _check_offsets_on_the_right(arrows)
        ends = {node for arrow, _ in arrows if arrow.last for node in arrow.right}
        on_sequences = dict.fromkeys(sequences)
        seen: set[tuple[GraphNode, bool]] = set()
        groups: dict[object, _ArrowGroup] = {}
        for arrow, place in arrows:
            with at(place):
                for node in arrow.right:
                    # As in Cylc, a name that ends one line counts as an end inside the others too.
                    last = arrow.left is not None and node in ends
                    if (node, last) not in seen:
                        seen.add((node, last))
                        self._mention(node, last, on_sequences, place)
                if arrow.left is not None:
                    for suicide, rights in _targets(arrow).items():
                        self._bundle(arrow.left, rights, suicide, place, groups)
        for group in groups.values():
            with at(group.place):
                self._depend(group, sequences)

    def _without_polling(self, line: Line) -> str:
        if "::" not in line.text or not (polling := _POLLING.search(line.text)):
            return line.text
        self._warnings.block(
            line.place,
            f"tockwork does not act on the polling task {quoted(polling[0])}, so play is refused. "
            "Use a 'workflow_state' xtrigger.",
        )
        return _POLLING.sub("", line.text)

    def _mention(
        self, node: GraphNode, last: bool, sequences: dict[PointSequence, None], place: Place
    ) -> None:
        if node.is_xtrigger:
            return
        if node.offset is not None:
            self._offset(node.offset)
            if last:
                self._warnings.warn(
                    place, f"The arrow to {node.name}[{node.offset}] has no effect."
                )
        marks = self._marks(node, last, place)
        for name in self._members(node.name):
            if (task := self.tasks.get(name)) is None:
                task = self.tasks[name] = Mentioned(place)
                names.check_task_count(len(self.tasks))
            if node.offset is None and not node.suicide:
                task.sequences.update(sequences)
            for mark in marks:
                task.marks.setdefault(mark, place)

    def _marks(self, node: GraphNode, last: bool, place: Place) -> tuple[OutputMark, ...]:
        """A bare name that ends a line says nothing about its outputs."""
        family = node.name in self._families
        output = self._output(node)
        if last and family and node.optional and not node.qualifier:
            self._warnings.warn(
                place, f"The ? after {node.name} has no effect. Write {node.name}:succeed-all?."
            )
        if node.suicide or (last and not node.qualifier and (family or not node.optional)):
            return ()
        if output != FINISHED:
            return (OutputMark(output, node.optional, family),)
        if node.optional:
            raise Invalid(
                f"{node.name}:{node.qualifier} cannot be optional, since it already allows both "
                "success and failure. Remove the ?."
            )
        return OutputMark(SUCCEEDED, True, family), OutputMark(FAILED, True, family)

    def _output(self, node: GraphNode) -> str:
        name, qualifier = node.name, node.qualifier
        if qualifier is None:
            return SUCCEEDED
        if name in self._families:
            if qualifier not in names.FAMILY_QUALIFIERS:
                raise Invalid(
                    f"{quoted(qualifier)} is no qualifier for the family {name}, as succeed-all "
                    f"and fail-any are.{did_you_mean(qualifier, names.FAMILY_QUALIFIERS)}"
                )
            return names.FAMILY_QUALIFIERS[qualifier]
        if qualifier in names.FAMILY_QUALIFIERS:
            raise Invalid(
                f":{qualifier} is for families, and no task inherits from {quoted(name)}."
                + did_you_mean(name, self._families)
            )
        return names.SHORT_QUALIFIERS.get(qualifier, qualifier)

    def _members(self, name: str) -> list[str]:
        if (members := self._families.get(name)) is None:
            return [name]
        self._expander.spend(len(members))
        return members

    def _bundle(
        self,
        left: Condition[GraphNode],
        rights: list[str],
        suicide: bool,
        place: Place,
        groups: dict[object, _ArrowGroup],
    ) -> None:
        """All arrows from one family, or to one, share a group, to spell its members out once."""

        def add(key: object, lefts: list[Condition[GraphNode]], names: list[str]) -> None:
            group = groups.setdefault((key, suicide), _ArrowGroup(place, suicide))
            group.lefts.update(dict.fromkeys(lefts))
            group.rights.update(dict.fromkeys(names))

        others = []
        for part in conjuncts(left):
            if isinstance(part, GraphNode) and part.name in self._families:
                self._expander.spend(len(rights))
                add(part, [part], rights)
            else:
                others.append(part)
        if not others:
            return
        for family in (name for name in rights if name in self._families):
            self._expander.spend(len(others))
            add(family, others, [family])
        if tasks := [name for name in rights if name not in self._families]:
            add(len(groups), others, tasks)

    def _depend(self, group: _ArrowGroup, sequences: tuple[PointSequence, ...]) -> None:
        labels: list[str] = []
        parts: list[Condition[Trigger]] = []
        for part in group.lefts:
            if isinstance(part, GraphNode) and part.is_xtrigger:
                labels.append(part.name[1:])
            elif (triggers := rewritten(part, self._triggers)) is not None:
                parts.append(triggers)
        condition = all_of(parts) if parts else None
        targets = tuple(dict.fromkeys(t for name in group.rights for t in self._members(name)))
        if len(sequences) > 1:
            self._expander.spend(len(sequences) * (len(targets) + len(list(leaves(all_of(parts))))))
        for sequence in sequences:
            dependency = Dependency(
                sequence, condition, tuple(labels), targets, group.suicide, group.place
            )
            self.dependencies.append(dependency)
            for target in targets:
                self.tasks[target].dependencies.append(dependency)

    def _triggers(self, node: GraphNode) -> Condition[Trigger]:
        if node.is_xtrigger:
            raise Invalid(f"The xtrigger {node.name} cannot be part of a condition with |.")
        if node.suicide:
            raise Invalid(f"!{node.name} removes a task, so it can only end a line.")
        output = self._output(node)
        offset = None if node.offset is None else self._offset(node.offset)

        def trigger(task: str) -> Condition[Trigger]:
            if output == FINISHED:
                return any_of(Trigger(task, each, offset) for each in (SUCCEEDED, FAILED))
            return Trigger(task, output, offset)

        if node.name not in self._families:
            return trigger(node.name)
        if not node.qualifier:
            raise Invalid(
                f"{node.name} is a family, so on the left of an arrow it needs a qualifier, such "
                f"as {node.name}:succeed-all or {node.name}:succeed-any."
            )
        join = all_of if node.qualifier.endswith("-all") else any_of
        return join(map(trigger, self._members(node.name)))


def _targets(arrow: Arrow) -> dict[bool, list[str]]:
    """The names on the right, by whether they are removed. One with an offset waits for nothing."""
    targets: dict[bool, list[str]] = {}
    for node in arrow.right:
        if node.is_xtrigger:
            raise Invalid(f"The xtrigger {node.name} can only stand at the start of a line.")
        if node.offset is None:
            targets.setdefault(node.suicide, []).append(node.name)
    return targets


def _check_offsets_on_the_right(arrows: list[tuple[Arrow, Place]]) -> None:
    on_the_left = {node[:2] for each, _ in arrows if not each.last for node in each.right}
    for (_, right, last), place in arrows:
        if last and all(node.offset and node[:2] not in on_the_left for node in right):
            raise place.invalid(
                f"{right[0].name}[{right[0].offset}] ends its line, but a cycle offset belongs on "
                "the left of an arrow. Put the opposite offset on the task before it."
            )
