"""A run's broadcasts: how they are kept, laid over a task's settings, and expired."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import bindparam as param

from tockwork_server import events
from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.definition.definition import Definition
from tockwork_tasks.workflow.definition.overridable import visible_to, why_closed
from tockwork_tasks.workflow.definition.settings import Layer
from tockwork_tasks.workflow.engine.run import Run, RunView
from tockwork_tasks.workflow.reader.overrides import tree_of
from tockwork_tasks.workflow.reader.tree import SettingPath, spelled
from tockwork_tasks.workflow.tables import broadcast_history, broadcasts

ALL_CYCLES = 2**63 - 1  # as a point; being later than any other, it never expires
EXPIRY = "expiry"  # who removes a broadcast that the run has left behind


class Broadcast(NamedTuple):
    """One setting for one point and namespace. The first four fields are its key."""

    point: int
    namespace: str
    section: str
    item: str
    cycle: str  # the point, spelled
    value: str
    literal: bool  # a variable that bash does not evaluate
    author: str
    role: str

    @property
    def path(self) -> SettingPath:
        return (self.section, self.item) if self.section else (self.item,)

    def against(self, definition: Definition) -> str | None:
        """Why its author could not make it under this definition."""
        return None if self.role == "admin" else why_closed(definition, self.path, self.value)

    def as_json(self, definition: Definition) -> dict[str, Any]:
        return {
            "point": self.cycle,
            "namespace": self.namespace,
            "setting": spelled(self.path),
            "value": self.value,
            "literal": self.literal,
            "by": self.author,
            "visible_to": visible_to(definition, self.path, self.value),
        }


_KEY = Broadcast._fields[:4]
_OF_RUN = (
    sa.select(*(broadcasts.c[name] for name in Broadcast._fields))
    .where(broadcasts.c.run == param("run"))
    .order_by(broadcasts.c.id)
)
_IN_FORCE = _OF_RUN.where(
    broadcasts.c.point.in_([param("point"), sa.literal(ALL_CYCLES, sa.BigInteger)]),
    broadcasts.c.namespace.in_(param("names", expanding=True)),
)
_OLDEST = sa.select(sa.func.min(broadcasts.c.point)).where(broadcasts.c.run == param("run"))
_ONE = [broadcasts.c[name] == param(f"_{name}") for name in ("run", *_KEY)]
_CHANGE, _DELETE = broadcasts.update().where(*_ONE), broadcasts.delete().where(*_ONE)


def layers(run: RunView, point: int, name: str) -> list[Layer]:
    return [
        Layer(
            f"broadcast to {each.cycle}/{each.namespace}",
            tree_of(each.path, each.value, literal=each.literal),
        )
        for each in _reaching(run, point, name)
    ]


def require_still_open(run: RunView, point: int, name: str) -> None:
    """Raises Invalid if the instance would get an operator's value that the definition now refuses."""
    winners = {each.path: each for each in _reaching(run, point, name)}
    for each in winners.values():
        if cause := each.against(run.flow.definition):
            raise Invalid(
                f"{each.author!r} has broadcast {spelled(each.path)} to {each.cycle}/"
                f"{each.namespace}, but {cause} Or cancel that broadcast."
            )


def role_behind(run: RunView, point: int, name: str, path: SettingPath) -> str | None:
    """That of whoever has broadcast the instance's value of a setting."""
    return {each.path: each.role for each in _reaching(run, point, name)}.get(path)


def _reaching(run: RunView, point: int, name: str) -> list[Broadcast]:
    """The weakest first: all cycles from root to the task, then the instance's own cycle."""
    lineage = run.flow.definition.runtime.lineage(name)
    rows = run.db.all(_IN_FORCE, {"run": run.row.id, "point": point, "names": lineage})
    found = [Broadcast(*row) for row in rows]
    found.sort(key=lambda each: (each.point != ALL_CYCLES, -lineage.index(each.namespace)))
    return found


def find(
    run: RunView,
    points: Sequence[int] = (),
    namespaces: Sequence[str] = (),
    before: int | None = None,
) -> list[Broadcast]:
    """In the order in which they were first set."""
    query = _OF_RUN
    if points:
        query = query.where(broadcasts.c.point.in_(points))
    if namespaces:
        query = query.where(broadcasts.c.namespace.in_(namespaces))
    if before is not None:
        query = query.where(broadcasts.c.point < before)
    return [Broadcast(*row) for row in run.db.all(query, {"run": run.row.id})]


def was_named(run: RunView, name: str) -> bool:
    return any(
        run.db.first(sa.select(table.c.id).filter_by(run=run.row.id, namespace=name).limit(1))
        for table in (broadcasts, broadcast_history)
    )


def put(run: Run, wanted: Sequence[Broadcast], present: Sequence[Broadcast]) -> None:
    """One that replaces another keeps its place, since later variables may refer to it."""
    keys = {each[:4] for each in present}
    added = [_row(run, each) for each in wanted if each[:4] not in keys]
    run.tx.run(broadcasts.insert(), added)
    changed = [_row(run, each) | _key(run, each) for each in wanted if each[:4] in keys]
    run.tx.run(_CHANGE, changed)
    _note(run, wanted, "set")


def remove(run: Run, unwanted: Sequence[Broadcast], change: str, by: str) -> None:
    run.tx.run(_DELETE, [_key(run, each) for each in unwanted])
    _note(run, [each._replace(author=by) for each in unwanted], change)


def oldest_kept(run: RunView) -> int | None:
    """The oldest active point, less the longest recurrence."""
    if run.row.base is None:
        return None
    cycling = run.flow.cycling
    return cycling.add(run.row.base, cycling.longest_step(run.flow.definition.sequences) * -1)


def expire(run: Run) -> None:
    row = run.row
    if row.oldest_broadcast in (None, ALL_CYCLES) or row.state not in ("running", "stalled"):
        return
    kept = oldest_kept(run)
    if kept is not None and row.oldest_broadcast < kept:
        remove(run, find(run, before=kept), "expired", EXPIRY)


def _row(run: Run, broadcast: Broadcast) -> dict[str, Any]:
    return {"run": run.row.id, "time": run.tx.now, **broadcast._asdict()}


def _key(run: Run, broadcast: Broadcast) -> dict[str, Any]:
    return {"_run": run.row.id, **{f"_{name}": getattr(broadcast, name) for name in _KEY}}


def _note(run: Run, changed: Sequence[Broadcast], change: str) -> None:
    if changed:
        rows = [_row(run, each) | {"change": change} for each in changed]
        run.tx.run(broadcast_history.insert(), rows)
        run.row.oldest_broadcast = run.tx.scalar(_OLDEST, {"run": run.row.id})
        events.emit(run.tx, "broadcast.changed", workflow=run.row.name)
