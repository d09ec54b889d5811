"""Which instances a caller means by ids such as `1/bake`, `*/MAINS` and `2030*/get_*:failed`."""

from collections.abc import Sequence
from fnmatch import filter as matching
from fnmatch import fnmatchcase
from functools import cached_property

from tockwork_server.errors import Invalid, NotFound, TooLarge, did_you_mean, in_field, quoted
from tockwork_tasks.workflow.definition import bounds
from tockwork_tasks.workflow.definition.names import MAX_TASKS, split_id
from tockwork_tasks.workflow.engine import pruned, queries
from tockwork_tasks.workflow.engine.flow import Flow
from tockwork_tasks.workflow.engine.rows import TaskRow
from tockwork_tasks.workflow.engine.run import InstanceKey, RunView

MOST_GLOBS = 100
MOST_TRIED = 20 * MAX_TASKS  # pairs of a point and a name, for one id
STATES = (
    *("waiting", "submitted", "running", "succeeded"),
    *("failed", "submit-failed", "expired", "removed"),
)


def select(run: RunView, ids: Sequence[str], *, past: bool = False) -> list[InstanceKey]:
    """An id that matches nothing refuses them all.

    A glob as the point stands for active cycles. With `past`, one that is more than `*` stands for
    finished cycles too.
    """
    if sum(map(is_glob, ids)) > MOST_GLOBS:
        raise TooLarge(f"At most {MOST_GLOBS} of the ids may be globs.", field="ids")
    matcher, found = (
        _Matcher(run, past=past),
        dict[InstanceKey, None](),
    )  # in order, they sort faster
    for id in dict.fromkeys(ids):
        found |= dict.fromkeys(matcher.match(id))
        if len(found) > MAX_TASKS:
            raise TooLarge(f"The ids stand for over {MAX_TASKS:,} instances.", field="ids")
    keys = sorted(found)
    run.read_ahead(keys)
    return keys


def one(run: RunView, id: str, field: str = "id") -> InstanceKey:
    found = _Matcher(run, field).match(id)
    if len(found) > 1:
        raise Invalid(f"{quoted(id)} stands for {len(found)} instances. Name one.", field=field)
    return found[0]


def read_point(flow: Flow, text: str, field: str, *, may_recur: bool = False) -> int:
    with in_field(field):
        return flow.cycling.resolve_given(text, may_recur=may_recur)


def task_names(flow: Flow, pattern: str) -> list[str]:
    """Those that the name of a task or family, or a glob, stands for."""
    members = flow.definition.members
    if not is_glob(pattern):
        return members(pattern)
    # Every task is in root, so a glob such as r* must not match that.
    families = matching(flow.definition.runtime.families, pattern)
    in_families = (task for family in families for task in members(family))
    return list(dict.fromkeys((*matching(flow.tasks, pattern), *in_families)))


def start_tasks(flow: Flow) -> list[InstanceKey]:
    """The instances from which the flow is to be played."""
    found = set[InstanceKey]()
    for point, pattern in bounds.start_tasks(flow.bounds, flow.cycling):
        names = [name for name in task_names(flow, pattern) if flow.instances.exists(name, point)]
        if not names:
            hint = "" if pattern in flow.tasks else did_you_mean(pattern, flow.tasks)
            id = quoted(flow.id_of(point, pattern))
            raise NotFound(f"The graph has no instance {id}.{hint}", field="start_tasks")
        found.update((point, name) for name in names)
        if len(found) > MAX_TASKS:
            raise TooLarge(f"They stand for over {MAX_TASKS:,} instances.", field="start_tasks")
    return sorted(found)


class _Matcher:
    def __init__(self, run: RunView, field: str = "ids", *, past: bool = False) -> None:
        self._run, self._flow, self._field, self._past = run, run.flow, field, past

    def match(self, id: str) -> list[InstanceKey]:
        cycle, pattern, state = self._split(id)
        names = task_names(self._flow, pattern)
        points = self._points(cycle)
        if len(points) * len(names) > MOST_TRIED:
            raise TooLarge(f"{quoted(id)} stands for too many instances.", field=self._field)
        exists = self._flow.instances.exists
        found = [(point, name) for point in points for name in names if exists(name, point)]
        if not found:  # a job may go on after a reload has taken its task out
            busy = ((task.point, task.name) for task in self._pool if task.point in points)
            found = [key for key in busy if fnmatchcase(key[1], pattern)]
        if state:
            self._run.read_ahead(found)
            tasks = (pruned.recall(self._run, *key) for key in found)
            found = [(task.point, task.name) for task in tasks if task and task.state == state]
        if found:
            return found
        if not names:
            hint = did_you_mean(pattern, self._namespaces)
            raise NotFound(
                f"No task or family is named {quoted(pattern)}.{hint}",
                field=self._field,
                unmatched=id,
            )
        cycles = "active and finished" if self._reaches_back(cycle) else "active"
        raise NotFound(
            f"No instance matches {quoted(id)}. A glob as the point stands for the {cycles} cycles; "
            "the workflow's graph has all instances.",
            field=self._field,
            unmatched=id,
        )

    def _split(self, id: str) -> tuple[str, str, str]:
        text = id.strip()
        rest, _, state = text.rpartition(":")
        if not rest or state[:1].isdigit():  # no colon, or one within a time
            rest, state = text, ""
        elif state not in STATES:
            hint = did_you_mean(state, STATES)
            raise Invalid(f"{quoted(state)} is not a task's state.{hint}", field=self._field)
        cycle, slash, name = split_id(rest)
        if not slash:
            is_name = cycle in self._namespaces or cycle[:1].isalpha()
            return ("*", cycle, state) if is_name else (cycle, "*", state)
        return cycle, name or "*", state

    def _points(self, cycle: str) -> set[int]:
        if not is_glob(cycle):
            return {read_point(self._flow, cycle, self._field)}
        last = self._flow.definition.start if self._run.row.base is None else self._run.row.base
        active = {task.point for task in self._pool} or {last}
        points = active | self._recorded if self._reaches_back(cycle) else active
        return {point for point in points if fnmatchcase(self._flow.spell(point), cycle)}

    def _reaches_back(self, cycle: str) -> bool:
        return self._past and bool(cycle.strip("*"))

    @cached_property
    def _recorded(self) -> set[int]:
        db, run = self._run.db, self._run.row.id
        return {*queries.points(db, run), *pruned.points(db, run)}

    @cached_property
    def _pool(self) -> list[TaskRow]:
        return self._run.pool()

    @cached_property
    def _namespaces(self) -> set[str]:
        return {*self._flow.tasks, *self._flow.definition.runtime.families}


def is_glob(text: str) -> bool:
    return any(mark in text for mark in "*?[")
