"""The settings of `[scheduling]` around the graph: cycle points, queues and special tasks."""

import re
from collections.abc import Collection, Iterator

from tockwork_server.errors import Invalid, did_you_mean, first_few, quoted
from tockwork_tasks.workflow.cycling.cycling import Cycling, read_cycling
from tockwork_tasks.workflow.cycling.runahead import Runahead
from tockwork_tasks.workflow.definition.faults import Warnings, at
from tockwork_tasks.workflow.definition.names import check_length
from tockwork_tasks.workflow.definition.parameters import Parameters
from tockwork_tasks.workflow.definition.runtime import Runtime
from tockwork_tasks.workflow.reader.flow_settings import FLOW
from tockwork_tasks.workflow.reader.specs import spec_at
from tockwork_tasks.workflow.reader.tree import Place, Section, Setting

DEFAULT_QUEUE = "default"

_SPECIAL = re.compile(r"([^()]+)(?:\((.*)\))?", re.DOTALL)


def workflow_cycling(tree: Section, now: float) -> Cycling:
    scheduler, scheduling = tree.section("scheduler"), tree.section("scheduling")
    mode = scheduling.value("cycling mode")
    initial = scheduling.value("initial cycle point")
    final = scheduling.value("final cycle point")
    one_off = set(scheduling.section("graph").settings) <= {"R1", "1"}
    if not mode and initial in (None, "", "1") and one_off:
        mode, final = "integer", final or "1"
    try:
        cycling = read_cycling(
            now=now,
            mode=mode or "gregorian",
            initial=initial,
            final=final,
            time_zone=scheduler.value("cycle point time zone"),
            point_format=scheduler.value("cycle point format"),
            expanded_year_digits=scheduler.value("cycle point num expanded year digits", default=0),
        )
    except Invalid as error:
        setting = scheduling.setting(error.field or "") or scheduler.setting(error.field or "")
        raise (setting or scheduling).place.invalid(error.message) from None
    _check_constraints(scheduling, "initial cycle point", cycling.initial, cycling)
    _check_constraints(scheduling, "final cycle point", cycling.final, cycling)
    return cycling


def _check_constraints(scheduling: Section, name: str, point: int | None, cycling: Cycling) -> None:
    setting = scheduling.setting(f"{name} constraints")
    if point is None or setting is None or not setting.value:
        return
    with at(setting.place):
        if not any(cycling.offset(each).apply(point) == point for each in setting.value):
            raise Invalid(
                f"The {name} {cycling.format(point)} meets none of its constraints: "
                f"{first_few(setting.value)}."
            )


def runahead_limit(scheduling: Section, cycling: Cycling) -> Runahead:
    setting = scheduling.setting("runahead limit")
    if setting is None or not setting.value:
        return cycling.runahead()
    hours = setting.value.isdecimal() and not cycling.is_integer
    with at(setting.place):
        return cycling.runahead(f"PT{setting.value}H" if hours else setting.value)


def optional_point(
    scheduling: Section, name: str, cycling: Cycling, warnings: Warnings
) -> int | None:
    setting = scheduling.setting(name)
    if setting is None or not setting.value:
        return None
    with at(setting.place):
        point = cycling.resolve(setting.value)
    if cycling.final is not None and point > cycling.final:
        warnings.warn(setting.place, f"The {name} is after the final one, so it has no effect.")
        return None
    return point


def queue_limits(scheduling: Section) -> dict[str, int]:
    queues = scheduling.section("queues")
    for name, queue in queues.sections.items():
        with at(queue.place):
            check_length(name)
    limits = {}
    for name in (DEFAULT_QUEUE, *queues.sections):
        default = spec_at(FLOW, "scheduling", "queues", name, "limit").default
        limits[name] = queues.value(name, "limit", default=default)
        if limits[name] < 0:
            setting = queues.sections[name].settings["limit"]
            raise setting.place.invalid("A queue's limit cannot be negative. 0 means no limit.")
    return limits


class TaskLists:
    """Reads the lists of tasks and families in `[[queues]]` and `[[special tasks]]`."""

    def __init__(
        self,
        scheduling: Section,
        parameters: Parameters,
        runtime: Runtime,
        tasks: Collection[str],
        warnings: Warnings,
    ) -> None:
        self._scheduling = scheduling
        self._parameters = parameters
        self._runtime = runtime
        self._graph_tasks = tasks
        self._warnings = warnings

    def queues(self) -> dict[str, str]:
        """The queue of each task that one names. Of several, the last wins."""
        return {
            task: name
            for name, queue in self._scheduling.section("queues").sections.items()
            if name != DEFAULT_QUEUE and (members := queue.setting("members"))
            for task, _ in self._tasks(members)
        }

    def special(self, kind: str) -> dict[str, tuple[str, Place]]:
        """Each task of this kind, with what stands in parentheses after its name."""
        setting = self._scheduling.setting("special tasks", kind)
        if setting is None:
            return {}
        return {task: (detail, setting.place) for task, detail in self._tasks(setting)}

    def _tasks(self, setting: Setting) -> Iterator[tuple[str, str]]:
        unknown = []
        for item in dict.fromkeys(setting.value):
            with at(setting.place):
                if not (match := _SPECIAL.fullmatch(item)):
                    raise Invalid(f"{quoted(item)} is neither a name nor name(value).")
                names = [name for name, _ in self._parameters.expand(match[1].rstrip())]
            for name in names:
                if name not in self._runtime and name not in self._graph_tasks:
                    unknown.append(name)
                for task in self._runtime.members(name, self._graph_tasks):
                    yield task, (match[2] or "").strip()
        if unknown:
            self._warnings.warn(
                setting.place,
                f"No task or family is called {first_few(unknown)}."
                + did_you_mean(unknown[0], [*self._runtime.names(), *self._graph_tasks]),
            )
