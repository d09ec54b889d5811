"""The `[runtime]` section: namespaces, their inheritance, and the families that it makes."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.workflow.definition import names
from tockwork_tasks.workflow.definition.faults import at
from tockwork_tasks.workflow.definition.names import ROOT
from tockwork_tasks.workflow.definition.parameters import Parameters, ParameterValues
from tockwork_tasks.workflow.definition.settings import Layer, TaskSettings
from tockwork_tasks.workflow.reader.tree import Place, Section

MAX_ANCESTORS = 100
MAX_NAMESPACES = 2 * names.MAX_TASKS
MAX_LAYERS = 1_000_000


@dataclass(slots=True)
class _Namespace:
    place: Place
    layers: tuple[Layer, ...] = ()
    parents: tuple[str, ...] = (ROOT,)
    demoted: bool = False
    """`inherit = None, ...` leaves the parents out of the first-parent tree."""
    parameters: ParameterValues = field(default_factory=dict)


class Runtime:
    """Answers for any name: one without a heading is an implicit task, a child of root."""

    def __init__(self, section: Section, parameters: Parameters) -> None:
        self._implicit = _Namespace(section.place)
        self._namespaces = _read_namespaces(section, parameters)
        self._ancestors = _linearise(self._namespaces)
        self._inherited = {
            parents: tuple(
                layer for name in reversed(line) for layer in self._namespaces[name].layers
            )
            for parents, line in self._ancestors.items()
        }
        self.families: dict[str, list[str]] = {
            parent: [] for parents in self._ancestors for parent in parents if parent != ROOT
        }
        """Each family but root, with the namespaces at any depth below it that are no family."""
        for name, namespace in self._namespaces.items():
            if name not in self.families:
                for family in self._ancestors[namespace.parents][:-1]:
                    self.families[family].append(name)

    def __contains__(self, name: str) -> bool:
        return name in self._namespaces

    def names(self) -> list[str]:
        """Every namespace that has a heading, and root."""
        return list(self._namespaces)

    def members(self, name: str, tasks: Collection[str]) -> list[str]:
        """Those of the tasks that the name of a task, a family or root stands for."""
        if name == ROOT:
            return list(tasks)
        return [task for task in self.families.get(name, [name]) if task in tasks]

    def lineage(self, name: str) -> tuple[str, ...]:
        """The name, then its ancestors from the strongest to root."""
        return (name, *self._ancestors[self._namespace(name).parents])

    def first_parents(self, name: str) -> tuple[str, ...]:
        """The name, its first parent, and so on to root: the tree that views show."""
        line = [name]
        while line[-1] != ROOT:
            namespace = self._namespace(line[-1])
            line.append(ROOT if namespace.demoted else namespace.parents[0])
        return tuple(line)

    def settings(self, name: str) -> TaskSettings:
        namespace = self._namespace(name)
        return TaskSettings(
            self._inherited[namespace.parents] + namespace.layers, namespace.parameters
        )

    def _namespace(self, name: str) -> _Namespace:
        return self._namespaces.get(name, self._implicit)


def _read_namespaces(runtime: Section, parameters: Parameters) -> dict[str, _Namespace]:
    _check_size(runtime, parameters)
    for section in runtime.sections.values():
        for name, setting in section.section("outputs").settings.items():
            with at(setting.place):
                names.check_output(name, setting.value)
    found = {ROOT: _Namespace(runtime.place, parents=())}
    for heading, section in runtime.each_name():
        with at(section.place):
            expanded = list(parameters.expand(heading))
            for name, _ in expanded:
                if name not in found:
                    names.check_namespace(name)
                    found[name] = _Namespace(section.place)
            if len(found) > MAX_NAMESPACES:
                raise Invalid(f"[runtime] has more than {MAX_NAMESPACES:,} tasks and families.")
        for name, values in expanded:
            _add(found[name], Layer(name, section), values, parameters)
    return found


def _check_size(runtime: Section, parameters: Parameters) -> None:
    layers = 0
    for heading, section in runtime.each_name():
        if "<" not in heading:
            continue
        with at(section.place):
            count = parameters.count(parameters.free(heading))
            names.check_task_count(count)
            if (layers := layers + count) > MAX_LAYERS:
                raise Invalid(f"The [runtime] headings stand for over {MAX_LAYERS:,} sections.")


def _add(
    namespace: _Namespace, layer: Layer, values: ParameterValues, parameters: Parameters
) -> None:
    if layer.section.settings or layer.section.sections:
        namespace.layers += (layer,)
    if values:
        namespace.parameters = {**namespace.parameters, **values}
    inherit = layer.section.settings.get("inherit")
    if inherit is None or layer.source == ROOT:
        return
    namespace.place = inherit.place
    parents = []
    for parent in inherit.value or (ROOT,):
        if "<" in parent:
            with at(inherit.place):
                namespace.parameters = {**parameters.fixed(parent), **namespace.parameters}
                parent = _parent(parent, values, parameters)
        parents.append(parent)
    namespace.demoted = parents[0] == "None"
    namespace.parents = tuple(parents[namespace.demoted :])
    if not namespace.parents:
        raise inherit.place.invalid("'inherit = None' needs a parent after it.")


def _parent(text: str, values: ParameterValues, parameters: Parameters) -> str:
    for name in parameters.free(text):
        if name not in values:
            raise Invalid(
                f"{quoted(text)} needs one value of {name}. Put <{name}> in the heading too, "
                f"or pick one with <{name}=...>."
            )
    if parameters.shifted(text):
        raise Invalid(f"{quoted(text)} shifts a parameter, which only the graph may do.")
    return parameters.fill(text, values) or ""


def _linearise(namespaces: dict[str, _Namespace]) -> dict[tuple[str, ...], tuple[str, ...]]:
    """The ancestors, in C3 order, that each list of parents gives."""
    families: dict[str, tuple[str, ...]] = {}
    for namespace in namespaces.values():
        for parent in namespace.parents:
            if parent not in namespaces:
                lack = namespace.place.term("heading in [runtime]", "entry in tasks")
                raise namespace.place.invalid(
                    f"The parent {quoted(parent)} has no {lack}.{did_you_mean(parent, namespaces)}"
                )
            families[parent] = namespaces[parent].parents
    try:
        order = list(TopologicalSorter(families).static_order())
    except CycleError as error:
        loop = error.args[1][::-1]
        raise namespaces[loop[0]].place.invalid(
            f"Inheritance goes in a circle: {' inherits '.join(loop[:10])}."
        ) from None
    ancestors: dict[tuple[str, ...], tuple[str, ...]] = {(): (), (ROOT,): (ROOT,)}
    for name in (*order, *namespaces):
        parents = namespaces[name].parents
        if parents not in ancestors:
            lines = [(parent, *ancestors[namespaces[parent].parents]) for parent in parents]
            with at(namespaces[name].place):
                ancestors[parents] = _merge(name, [*lines, parents])
    return ancestors


def _merge(name: str, lines: list[tuple[str, ...]]) -> tuple[str, ...]:
    if len({ancestor for line in lines for ancestor in line}) > MAX_ANCESTORS:
        raise Invalid(f"{name} has more than {MAX_ANCESTORS} ancestors.")
    if len(lines) == 2:
        return lines[0]
    behind = Counter(ancestor for line in lines for ancestor in line[1:])
    merged = []
    while lines:
        head = next((line[0] for line in lines if not behind[line[0]]), None)
        if head is None:
            raise Invalid(
                f"The parents of {name} cannot be put in one order. Name each once, a family "
                "before its own parents, and in the same order as its parents do."
            )
        merged.append(head)
        behind.subtract(line[1] for line in lines if line[0] == head and len(line) > 1)
        lines = [rest for line in lines if (rest := line[1:] if line[0] == head else line)]
    return tuple(merged)
