"""All that a namespace gives the Hub."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Protocol

import sqlalchemy as sa

import tockwork_schemas
from tockwork_server.jobs.model import Job
from tockwork_server.jobs.types import JobType
from tockwork_server.store.migrate import Tables
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import TABLES

if TYPE_CHECKING:
    from tockwork_server.hub import Hub

JobHook = Callable[["Hub", Tx, Job], object]


class Service(Protocol):
    """A background loop, with its state. It runs while the Hub does, and again if it raises."""

    def __init__(self, hub: "Hub") -> None: ...

    async def run(self) -> None: ...


@dataclass(frozen=True)
class JobHooks:
    """Called for the jobs whose `origin` is the namespace, inside the job's own transaction."""

    started: JobHook | None = None  # each attempt
    ended: JobHook | None = None  # for good, with no retry to come
    reopened: JobHook | None = None  # by job.retry, which it may refuse by raising
    recover: JobHook | None = None  # after `started` or `ended` raised, and was undone
    submitted: JobHook | None = None  # before `started`, if the job's type `begins_later`
    # Optional, for speed: what `started` or `ended` does, for many. If it raises, each goes alone.
    together: Callable[["Hub", Tx, Sequence[Job]], None] | None = None


@dataclass(frozen=True)
class Retention:
    """How a namespace's history ends."""

    # Deletes a bounded batch of what ended before the given time, and says whether more may be left.
    prune: Callable[["Hub", Tx, float], bool] | None = None
    job_columns: Sequence[sa.Column[Any]] = ()  # indexed; a job is kept while one names it


@dataclass(frozen=True)
class Namespace:
    name: str
    handlers: Sequence[ModuleType] = ()  # every Handler in these modules is registered
    schemas: Path = tockwork_schemas.TASKS  # the folder with a TASK.json for each
    tables: Tables | None = None
    services: Sequence[type[Service]] = ()
    job_types: Sequence[JobType] = ()
    job_hooks: JobHooks = JobHooks()
    retention: Retention = Retention()
    # The nodes that its own settings condemn, each as graceful or forced.
    condemned: Callable[[Reader], Mapping[str, str]] | None = None


def tables_of(namespaces: Sequence[Namespace]) -> list[Tables]:
    """The server's tables, and then the namespaces'."""
    return [TABLES, *(each.tables for each in namespaces if each.tables)]
