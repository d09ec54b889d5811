"""One stored version of a workflow, built and ready for the engine."""

import re
from functools import lru_cache
from typing import Any

from tockwork_server.roles import Caller
from tockwork_tasks.workflow.definition.bounds import AS_DEFINED, Bounds
from tockwork_tasks.workflow.definition.build import define
from tockwork_tasks.workflow.definition.definition import Definition
from tockwork_tasks.workflow.definition.from_json import define_json
from tockwork_tasks.workflow.definition.instances import Instance
from tockwork_tasks.workflow.reader.read import read_flow
from tockwork_tasks.workflow.reader.rendered import Rendered

MANY_ARROWS = 20


class Flow:
    """It never changes. Its jobs have the rights of `author`."""

    def __init__(
        self,
        version: str,
        author: Caller,
        definition: dict[str, Any] | None,
        rendered: dict[str, Any] | None,
        now: float,
        bounds: Bounds = AS_DEFINED,
    ) -> None:
        """Slow for a large workflow. Raises Invalid."""
        self.version, self.author, self.bounds = version, author, bounds
        self.rose_environment: dict[str, str] = rendered["environment"] if rendered else {}
        self.definition: Definition = (
            define(read_flow(Rendered.from_json(rendered)), now=now, bounds=bounds)
            if rendered
            else define_json(definition, now=now, bounds=bounds)
        )
        self.cycling = cycling = self.definition.cycling
        self.tasks = self.definition.tasks
        self.instances = self.definition.instances
        written = self.definition.tree.value("scheduling", "initial cycle point", default="")
        floating = not cycling.is_integer and not re.match(r"\s*[+-]?[0-9]", written)
        self.anchor = now if floating or bounds != AS_DEFINED else None
        self.has_external_triggers = any(task.external_trigger for task in self.tasks.values())
        self.spell = lru_cache(maxsize=32)(cycling.format)
        self._large = lru_cache(maxsize=1024)(self.instances.at)
        self.children_in_order = lru_cache(maxsize=1)(
            lambda output: sorted(self.instances.children(output))
        )

    def id_of(self, point: int, name: str) -> str:
        """As `TaskRow.id`, for an instance that may have no row."""
        return f"{self.spell(point)}/{name}"

    def instance(self, name: str, point: int) -> Instance:
        """Those with many parents are dear and often asked for, so they have their own cache."""
        is_large = len(self.tasks[name].dependencies) > MANY_ARROWS
        return (self._large if is_large else self.instances.at)(name, point)
