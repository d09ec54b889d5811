"""A validated workflow, as the engine reads it."""

from collections.abc import Mapping
from dataclasses import dataclass

from tockwork_tasks.workflow.cycling.cycling import Cycling
from tockwork_tasks.workflow.cycling.runahead import Runahead
from tockwork_tasks.workflow.cycling.sequence import PointSequence
from tockwork_tasks.workflow.definition.instances import Instances
from tockwork_tasks.workflow.definition.model import Dependency, TaskDef, Xtrigger
from tockwork_tasks.workflow.definition.runtime import Runtime
from tockwork_tasks.workflow.reader.tree import Section


@dataclass(frozen=True, eq=False)
class Definition:
    """Made by `build.define`. It never changes, and threads may share it."""

    tree: Section
    """All settings as they were read, for `[scheduler]` and `[meta]`."""
    cycling: Cycling
    start: int
    """The point at which the run begins: the initial one, unless it was played from a later."""
    sequences: tuple[PointSequence, ...]
    runahead: Runahead
    stop_after: int | None
    hold_after: int | None
    tasks: Mapping[str, TaskDef]
    dependencies: tuple[Dependency, ...]
    instances: Instances
    runtime: Runtime
    queues: Mapping[str, int]
    """Each queue's limit; 0 is none."""
    xtriggers: Mapping[str, Xtrigger]
    """Those that the graph uses, by label."""
    warnings: tuple[str, ...]
    blockers: tuple[str, ...]
    """Those of the warnings for which `play` must refuse."""

    def members(self, name: str) -> list[str]:
        """The tasks that the name of a task, a family or root stands for."""
        return self.runtime.members(name, self.tasks)
