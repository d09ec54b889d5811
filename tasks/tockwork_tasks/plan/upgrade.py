"""The plans that the upgrade from 0.1.0 affects, and the schedules that loop through one."""

from collections.abc import Iterator
from typing import Any

from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader
from tockwork_tasks.clockwork.tables import schedules
from tockwork_tasks.plan.model import StoredKey
from tockwork_tasks.plan.tables import plans
from tockwork_tasks.stored_work import calls_in
from tockwork_tasks.upgrade import lost_rights

_STARTS = {"plan.run": "plan", "clockwork.fire": "schedule", "clockwork.backfill": "schedule"}


def affected(hub: Parts, db: Reader) -> Iterator[str]:
    starts: dict[StoredKey, set[StoredKey]] = {}
    for row in db.all(plans.select().order_by(plans.c.name)):
        job = "plan.run", {"plan": row.document}
        yield from lost_rights(hub, f"The plan {row.name!r}", row.role, *job)
        starts[StoredKey("plan", row.name)] = _started_by(*job)
    for row in db.all(schedules.select().order_by(schedules.c.name)):
        starts[StoredKey("schedule", row.name)] = _started_by(row.command, row.options["args"])
    for key in starts:
        if _comes_back(starts, key):
            yield f"The {key} starts itself again, and that step will fail. Repeat it by a rule."


def _started_by(command: str, args: Any) -> set[StoredKey]:
    calls = calls_in(command, args)
    return {
        StoredKey(_STARTS[task], str(given.get("name"))) for task, given in calls if task in _STARTS
    }


def _comes_back(starts: dict[StoredKey, set[StoredKey]], first: StoredKey) -> bool:
    reached: set[StoredKey] = set()
    ahead = starts[first]
    while ahead:
        reached |= ahead
        ahead = {each for key in ahead for each in starts.get(key, ())} - reached
    return first in reached
