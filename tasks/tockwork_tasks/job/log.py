"""Finding an attempt's log, whichever node wrote it."""

from collections.abc import Iterator
from contextlib import contextmanager

from tockwork_server.jobs import logs, queries
from tockwork_server.jobs.log_copies import Copy
from tockwork_server.jobs.model import Job
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader


@contextmanager
def open_log(hub: Parts, db: Reader, job: Job, attempt: int) -> Iterator[logs.Log]:
    """Its file if this node wrote that, else any copy. With neither, FileNotFoundError."""
    path = logs.path_of(hub.home, job.id, attempt)
    is_here = hub.node.is_alone or (path.exists() and _node_of(db, job, attempt) == hub.node.name)
    if not is_here and (copy := Copy(db, job.id, attempt)).size:
        yield copy
    else:
        with path.open("rb") as file:
            yield logs.FileLog(file)


def _node_of(db: Reader, job: Job, attempt: int) -> str | None:
    earlier = queries.earlier_attempts(db, job.id) if attempt < job.attempt else ()
    return next((each.node for each in earlier if each.attempt == attempt), job.node)
