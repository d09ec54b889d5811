"""All that a namespace gives the Hub."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

import sqlalchemy as sa

import tockwork_schemas
from tockwork_server.clock_steps import Correction
from tockwork_server.jobs.model import Job
from tockwork_server.parts import Parts
from tockwork_server.privacy import Record
from tockwork_server.roles import Caller
from tockwork_server.runners.job_type import JobType
from tockwork_server.store.migrate import Tables
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import TABLES


class Service(Protocol):
    """A background loop, with its state. It runs while the Hub does, and again if it raises."""

    def __init__(self, hub: Parts) -> None: ...

    async def run(self) -> None: ...


@dataclass(frozen=True)
class Retention:
    """How a namespace's history ends."""

    # Deletes a bounded batch of what ended before the given time, and says whether more may be left.
    prune: Callable[[Parts, Tx, float], bool] | None = None
    job_columns: Sequence[sa.Column[Any]] = ()  # indexed; a job is kept while one names it


@dataclass(frozen=True)
class Gauge:
    name: str  # after `tockwork_`
    meaning: str
    label: str | None
    values: Mapping[str, float] | float  # by that label's value, if it has one


@dataclass(frozen=True)
class Namespace:
    name: str
    handlers: Sequence[ModuleType] = ()  # every Handler in these modules is registered
    schemas: Path = tockwork_schemas.TASKS  # the folder with a TASK.json for each
    tables: Tables | None = None
    services: Sequence[type[Service]] = ()
    duties: Sequence[type[Service]] = ()  # services that a temporary Hub does not run
    job_types: Callable[[Parts], Sequence[JobType]] = lambda hub: ()
    # Called in their own transaction with jobs whose `origin` is the namespace. A job's state says
    # why: running (with `pending`, only submitted), final with no retry to come, or queued again by
    # job.retry, which the hook may refuse by raising.
    on_jobs: Callable[[Parts, Tx, Sequence[Job]], object] | None = None
    concurrent: bool = False  # `on_jobs` locks the rows that it acts on: see `Store.write`
    retention: Retention = Retention()
    # Called at each node's first start on a restored store, to drop files that are newer than it.
    on_restore: Callable[[Parts, Tx], object] | None = None
    # Called once the clock has been set far back, to move the times that it waits for.
    on_clock: Callable[[Parts, Tx, Correction], object] | None = None
    # The nodes that its own settings condemn, each as graceful or forced.
    condemned: Callable[[Reader], Mapping[str, str]] | None = None
    # What a caller who is no admin may not see of an object in any task's result: see `privacy`.
    screen: Callable[[Parts, Caller, Record], Record | None] | None = None
    metrics: Callable[[Reader], Iterable[Gauge]] = lambda db: ()  # its part of /metrics
    # By earlier release: a sentence on each stored thing that the upgrade from it affects.
    affected: Mapping[str, Callable[[Parts, Reader], Iterable[str]]] = field(default_factory=dict)

    def tell(self, hub: Parts, tx: Tx, jobs: Sequence[Job]) -> None:
        assert self.on_jobs
        if not self.concurrent:
            tx.exclude_others()
        self.on_jobs(hub, tx, jobs)


def tables_of(namespaces: Sequence[Namespace]) -> list[Tables]:
    """The server's tables, and then the namespaces'."""
    return [TABLES, *(each.tables for each in namespaces if each.tables)]
