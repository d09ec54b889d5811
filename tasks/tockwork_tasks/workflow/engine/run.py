"""A run, as one operation sees and changes it. It is made anew each time, so a rollback is safe."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import cached_property
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Any

from tockwork_server.parts import Parts
from tockwork_server.store.bulk import WholeRows
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.workflow.definition.instances import Output
from tockwork_tasks.workflow.engine import queries
from tockwork_tasks.workflow.engine.flow import Flow
from tockwork_tasks.workflow.engine.rows import Gate, RunEvent, RunRow, TaskRow
from tockwork_tasks.workflow.reader.check import Checked
from tockwork_tasks.workflow.running.site import SiteFile, in_force
from tockwork_tasks.workflow.versions import DefinitionCache, key_of

TIMERS = "workflow.timers"  # a run is due sooner than it was
REACH = "reach"

InstanceKey = tuple[int, str]  # an instance's point and name

_RUN_COLUMNS = [each.name for each in fields(RunRow)]
_TASK_COLUMNS = [each.name for each in fields(TaskRow)]
_run_values, _task_values = attrgetter(*_RUN_COLUMNS), attrgetter(*_TASK_COLUMNS)
_gate, _due = (itemgetter(_TASK_COLUMNS.index(name)) for name in ("gate", "due"))
_tallied = itemgetter(*map(_TASK_COLUMNS.index, ("gate", "queue", "reach")))
_ABSENT = (None,) * len(_TASK_COLUMNS)


def topic(name: str) -> str:
    """Signalled when a workflow's state changes."""
    return f"workflow:{name}"


class RunView:
    """Reads each instance at most once."""

    def __init__(self, hub: Parts, db: Reader, row: RunRow) -> None:
        self.hub, self.db, self.row = hub, db, row
        self.is_broken = False  # its definition cannot be built
        self._tasks: dict[InstanceKey, TaskRow | None] = {}
        self._stored: dict[InstanceKey, tuple[Any, ...]] = {}

    @cached_property
    def flow(self) -> Flow:
        return self.hub.service(DefinitionCache).get(self.db, key_of(self.row))

    @cached_property
    def site(self) -> Checked:
        return self.hub.service(SiteFile).known or in_force(self.db)

    @cached_property
    def folder(self) -> Path:
        return self.hub.home.root / self.row.folder

    @property
    def limit(self) -> int | None:
        """The last point that the runahead limit lets run."""
        if self.row.runahead is None or REACH not in self.row.tally:
            return self.row.runahead
        return self.row.runahead + max(map(int, self.row.tally[REACH]))

    @property
    def first_on_record(self) -> int:
        """The run's start, or a later point if retention has deleted the cycles before that."""
        start = self.flow.definition.start
        return start if self.row.horizon is None else max(start, self.row.horizon)

    def is_pruned(self, point: int) -> bool:
        """Whether retention may have deleted instances of this cycle."""
        return self.row.horizon is not None and point < self.row.horizon

    def task(self, point: int, name: str) -> TaskRow | None:
        if (point, name) not in self._tasks:
            self.read_ahead([(point, name)])
        return self._tasks[point, name]

    def stand_in(self, point: int, name: str) -> TaskRow:
        """A blank row, never stored, with which to describe an instance that has none."""
        return TaskRow(self.row.id, point, name, self.flow.spell(point), "")

    def read_ahead(self, keys: Iterable[InstanceKey]) -> None:
        unread: dict[int, list[str]] = {}
        for point, name in keys:
            if (point, name) not in self._tasks:
                self._tasks[point, name] = None
                unread.setdefault(point, []).append(name)
        for point, names in unread.items():
            if len(names) > queries.MOST_NAMES and 2 * len(names) > len(self.flow.tasks):
                self.adopt(queries.at_point(self.db, self.row.id, point))
            else:
                self.adopt(queries.named_tasks(self.db, self.row.id, point, names))

    def adopt(self, rows: Iterable[Sequence[Any]]) -> list[TaskRow]:
        """The instances in a query's rows, with whatever this operation has done to them."""
        found = []
        for row in rows:
            key = row[1], row[2]
            if (task := self._tasks.get(key)) is None:
                self._stored[key] = values = tuple(row[:])  # the slice spares a copy
                self._tasks[key] = task = TaskRow(*values)
            found.append(task)
        return found

    def pool(self) -> list[TaskRow]:
        return self.adopt(queries.pool(self.db, self.row.id))

    def at_gate(self, gate: Gate) -> list[TaskRow]:
        return self.adopt(queries.at_gate(self.db, self.row.id, gate))

    def has(self, output: Output) -> bool:
        task = self.task(output.point, output.task)
        return task is not None and output.output in (task.outputs or ())


class Run(RunView):
    """Changes are made to `row` and to the instances, and `save` writes what differs."""

    def __init__(self, hub: Parts, tx: Tx, row: RunRow) -> None:
        super().__init__(hub, tx, row)
        self.tx = tx
        # Instances to look at again, each with the output that it may have waited for.
        self.agenda: deque[tuple[TaskRow, Output | None]] = deque()
        self.cancels: list[tuple[int, str]] = []  # jobs, and who wants each ended
        self.happened: list[RunEvent] = []
        self.enqueued = 0  # how many of those events have had their handlers and mail written down
        self.first_failed: TaskRow | None = None  # of the first `failed` among them
        self.pool_changed = False  # an instance joined or left since the base point was found
        self.released_to = self.limit  # no instance up to here waits at the runahead gate
        self.passed = 0  # how many instances have tried to pass the runahead gate
        self.changed = False
        self.in_steps = False  # a large fan-out may be left for the run's timer to finish
        self._stored_row = _run_values(row)
        self._unwritten: dict[InstanceKey, tuple[Any, ...]] = {}

    def ensure(self, point: int, name: str) -> TaskRow:
        """The instance's row. A new one is not yet in the pool."""
        if (task := self.task(point, name)) is None:
            cycle, queue = self.flow.spell(point), self.flow.tasks[name].queue
            task = self._tasks[point, name] = TaskRow(self.row.id, point, name, cycle, queue)
        return task

    def pool(self) -> list[TaskRow]:
        self.flush()
        return super().pool()

    def at_gate(self, gate: Gate) -> list[TaskRow]:
        self.flush()
        return super().at_gate(gate)

    def front(self, queue: str, count: int) -> list[TaskRow]:
        """The instances that are next in a queue, as of the last `recount`."""
        read = [
            task for task in self._read_of_pool() if task.gate == Gate.QUEUE and task.queue == queue
        ]
        if len(read) == self.row.tally[Gate.QUEUE][queue]:
            return sorted(read, key=attrgetter("turn", "point", "name"))[:count]
        self.flush()
        return self.adopt(queries.front(self.tx, self.row.id, queue, count))

    def oldest_active_point(self) -> int | None:
        """As of the last `recount`."""
        if len(read := self._read_of_pool()) == self.row.count(*Gate):
            return min((task.point for task in read), default=None)
        self.flush()
        return queries.oldest_active_point(self.tx, self.row.id)

    def _read_of_pool(self) -> list[TaskRow]:
        """Those that have been read. If the counts know of no others, no query is needed."""
        return [task for task in self._tasks.values() if task and task.gate]

    def unfinished_jobs(self) -> list[int]:
        self.flush()
        return queries.unfinished_jobs(self.tx, self.row.id)

    @cached_property
    def sure_now(self) -> float:
        """The time without a leap that is in doubt, for what cannot be taken back."""
        return self.tx.now - self.hub.clock.leaps.in_doubt()

    def wake_at(self, moment: float | None) -> None:
        if moment is not None and (self.row.due is None or moment < self.row.due):
            self.row.due = moment
            self.tx.signal(TIMERS)

    def flush(self) -> None:
        """Write the changed instances, so that a query sees them."""
        self.recount()
        if self._unwritten:
            queries.save_tasks(self.tx, list(self._unwritten.values()))
            self._unwritten.clear()

    def recount(self) -> None:
        """Update the run's counts of its instances."""
        stored = self._stored
        changed = {
            key: values
            for key, task in self._tasks.items()
            if task and (values := _task_values(task)) != stored.get(key)
        }
        if not changed:
            return
        old, new = [stored.get(key, _ABSENT) for key in changed], list(changed.values())
        stored |= changed
        self._unwritten |= changed
        self.row.tally = _moved(self.row.tally, _moves(old, new))
        self.pool_changed |= _in_pool(old) != _in_pool(new)
        if self.row.is_live:
            self.wake_at(min((due for due in map(_due, new) if due is not None), default=None))
        self.changed = True

    def save(self) -> None:
        self.flush()
        values = _run_values(self.row)
        columns = zip(_RUN_COLUMNS, self._stored_row, values, strict=True)
        if differences := {key: now for key, was, now in columns if now != was}:
            queries.change_run(self.tx, self.row.id, differences)
            self._stored_row = values
            self.changed |= not differences.keys() <= {"due", "behind"}
            if "state" in differences:
                self.tx.signal(topic(self.row.name))


def _in_pool(rows: WholeRows) -> list[bool]:
    return list(map(bool, map(_gate, rows)))


def _moves(old: WholeRows, new: WholeRows) -> Counter[tuple[str, str]]:
    moves: Counter[tuple[str, str]] = Counter()
    for rows, sign in (old, -1), (new, 1):
        for (gate, queue, reach), count in Counter(map(_tallied, rows)).items():
            if gate:
                moves[gate, queue] += sign * count
            if gate and reach:
                moves[REACH, str(reach)] += sign * count
    return moves


def _moved(
    tally: dict[str, dict[str, int]], moves: Counter[tuple[str, str]]
) -> dict[str, dict[str, int]]:
    tally = dict(tally)
    for (kind, key), step in moves.items():
        counts = dict(tally.pop(kind, {}))
        if count := counts.pop(key, 0) + step:
            counts[key] = count
        if counts:
            tally[kind] = counts
    return tally
