"""The named things that a Hub stores, in one form: for an apply to compare, and a proposal to show."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import sqlalchemy as sa

from tockwork_server.store.lists import among
from tockwork_server.store.transaction import Reader, Row
from tockwork_server.tables import queues
from tockwork_server.times import iso
from tockwork_tasks.clockwork.changes import settings_of
from tockwork_tasks.clockwork.editing import OPTIONS
from tockwork_tasks.clockwork.model import Schedule
from tockwork_tasks.clockwork.tables import schedules
from tockwork_tasks.plan.model import StoredKey, by_kind
from tockwork_tasks.plan.tables import plans
from tockwork_tasks.queue.queries import bounds_in
from tockwork_tasks.workflow import tables as workflows
from tockwork_tasks.workflow import versions

Fields = dict[str, Any]

# By namespace.
KINDS = {"queue": "queue", "plan": "plan", "workflow": "workflow", "clockwork": "schedule"}


@dataclass(frozen=True, slots=True)
class Stored:
    role: str  # that it runs with
    version: object  # JSON that differs whenever its fields do
    fields: Callable[[], Fields]  # only while the view that it was read from lasts
    id: int = 0  # tells a schedule from an earlier one of its name

    @property
    def digest(self) -> str:
        return digest_of(self.version)


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def load(db: Reader, keys: Iterable[StoredKey]) -> dict[StoredKey, Stored]:
    """Those that exist."""
    found = {}
    for kind, names in by_kind(keys).items():
        query, read = _READERS[kind]
        for row in db.all(query, {"names": names}):
            found[StoredKey(kind, row.name)] = read(db, row)
    return found


@cache
def blank(kind: str) -> Fields:
    """The fields' defaults."""
    usual = {"role": "admin"}
    if kind == "schedule":
        return _schedule_fields(Schedule(options=OPTIONS)) | usual | {"anchor": None}
    return usual if kind != "queue" else {"rate": 0}


def _named(name: sa.Column[str], *columns: Any) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*columns).where(among(name, "names"))


def _of_queue(db: Reader, row: Row) -> Stored:
    fields = bounds_in(row)
    return Stored("operate", fields, fields.copy)


def _of_plan(db: Reader, row: Row) -> Stored:
    fields = row.document | {"role": row.role}
    return Stored(row.role, fields, fields.copy)


def _of_workflow(db: Reader, row: Row) -> Stored:
    return Stored(row.role, [row.digest, row.role], partial(_workflow_fields, db, row.version))


def _workflow_fields(db: Reader, version: str) -> Fields:
    row, source = versions.stored(db, version), versions.bundle(db, version).as_arguments()
    files = {file.pop("path"): file for file in source.pop("files")}
    found = {"definition": row.definition, **source, "files": files, "vars": row.vars}
    return {key: value for key, value in found.items() if value} | {"role": row.role}


def _of_schedule(db: Reader, row: Row) -> Stored:
    schedule = Schedule(*row)
    fields = partial(_schedule_fields, schedule)
    return Stored(schedule.role, settings_of(schedule), fields, schedule.id)


def _schedule_fields(schedule: Schedule) -> Fields:
    fields = _without(settings_of(schedule), ("name", "options", "author")) | schedule.options
    fields["skips"] = schedule.skips and list(map(iso, schedule.skips))
    return fields | {key: iso(fields[key]) for key in ("anchor", "paused_until")}


def _without(fields: Fields, names: Collection[str]) -> Fields:
    return {key: value for key, value in fields.items() if key not in names}


_RUNS, _VERSIONS = workflows.runs.c, workflows.versions.c
_WORKFLOWS = _named(_RUNS.name, _RUNS.name, _VERSIONS.version, _VERSIONS.digest, _VERSIONS.role)
_READERS: dict[str, tuple[sa.Executable, Callable[[Reader, Row], Stored]]] = {
    "queue": (_named(queues.c.name, queues), _of_queue),
    "plan": (_named(plans.c.name, plans), _of_plan),
    "workflow": (_WORKFLOWS.where(_RUNS.current, _VERSIONS.version == _RUNS.latest), _of_workflow),
    "schedule": (_named(schedules.c.name, schedules), _of_schedule),
}
