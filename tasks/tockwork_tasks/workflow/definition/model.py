"""The parts of a definition: tasks, the arrows between them, and xtriggers."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

from tockwork_tasks.workflow.cycling.offset import Offset
from tockwork_tasks.workflow.cycling.sequence import PointSequence
from tockwork_tasks.workflow.definition.conditions import Condition, is_met, leaves, unmet
from tockwork_tasks.workflow.definition.names import STARTED, SUBMITTED
from tockwork_tasks.workflow.reader.tree import Place


class Trigger(NamedTuple):
    """`task[offset]:output` on the left of an arrow. The output has its long name: `failed`."""

    task: str
    output: str
    offset: Offset | None

    def point(self, downstream: int) -> int:
        return self.offset.apply(downstream) if self.offset else downstream


@dataclass(frozen=True, slots=True, eq=False)
class Dependency:
    """One arrow. All of its targets share it, so two families cost their sum, not their product."""

    sequence: PointSequence
    condition: Condition[Trigger] | None
    xtriggers: tuple[str, ...]
    targets: tuple[str, ...]
    suicide: bool
    place: Place

    def triggers(self) -> Iterable[Trigger]:
        return () if self.condition is None else leaves(self.condition)


@dataclass(frozen=True, slots=True)
class Outputs:
    """What a task can report, and what it must have reported to be complete."""

    messages: Mapping[str, str]
    """Each custom output, with the message that completes it."""
    completion: Condition[str]

    def complete(self, done: Collection[str]) -> bool:
        return is_met(self.completion, done)

    def missing(self, done: Collection[str]) -> Condition[str] | None:
        """What would still complete the task; `conditions.in_words` spells it."""
        return unmet(self.completion, done.__contains__)

    def required(self, ending: str) -> list[str]:
        """The custom outputs that a task which ends `succeeded` or `failed` cannot do without."""
        everything = {SUBMITTED, STARTED, ending, *self.messages}
        if not self.complete(everything):
            return []
        return [name for name in self.messages if not self.complete(everything - {name})]


@dataclass(frozen=True, slots=True)
class TaskDef:
    """A task of the graph. Its settings and parameters are `Definition.runtime.settings(name)`."""

    name: str
    sequences: tuple[PointSequence, ...]
    dependencies: tuple[Dependency, ...]
    outputs: Outputs
    queue: str
    sequential: bool
    clock_trigger: str | None
    """The label of the xtrigger that stands for its entry in `[special tasks]clock-trigger`."""
    clock_expire: str | None
    """An offset for `Cycling.wall_clock`, after which a waiting instance expires."""
    external_trigger: str | None
    """The message that it waits for. It may hold $CYLC_TASK_CYCLE_POINT."""


class XtriggerCall(TypedDict):
    """An xtrigger with its arguments, as JSON."""

    function: str
    args: Sequence[Any]
    kwargs: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Xtrigger:
    """A call that a task waits on. `wall_clock` and `workflow_state` have keywords alone."""

    function: str
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    interval: float
    sequential: bool
    """Whether a parentless task's next instance is made only once this call is met."""
    place: Place

    def filled(self, values: Mapping[str, str]) -> tuple[list[Any], dict[str, Any]]:
        """The arguments, given a value for each name in `xtriggers.TEMPLATE_VARIABLES`."""

        def fill(value: Any) -> Any:
            return value % values if isinstance(value, str) and "%(" in value else value

        return list(map(fill, self.args)), {key: fill(each) for key, each in self.kwargs.items()}
