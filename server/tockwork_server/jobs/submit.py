"""Checking a job that is to be stored, and putting it in the table.

A spec is a job as `job.submit` takes it: `command`, and perhaps `args` and the options.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tockwork_schemas import load_type
from tockwork_server import events
from tockwork_server.jobs.model import Job, Lane
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Tx
from tockwork_server.tables import jobs

if TYPE_CHECKING:
    from tockwork_server.hub import Hub

Spec = Mapping[str, Any]

# The keys of a spec, with their defaults.
DEFAULTS = {key: rules.get("default") for key, rules in load_type("job_spec")["properties"].items()}

_UNSET = dict.fromkeys(Job._fields)


def enqueue(
    hub: "Hub",
    tx: Tx,
    author: Caller,
    spec: Spec,
    *,
    origin: str | None = None,
    owner: str | None = None,
    env: dict[str, str] | None = None,
) -> Job:
    """Add a job. If there is room, it is claimed in the same transaction."""
    row = _kept(hub, new_row(tx, author, spec, origin=origin, owner=owner, env=env))
    job = Job._make({**_UNSET, **row, "id": tx.insert_one(jobs, row)}.values())
    events.emit(tx, "job.queued", id=job.id)
    hub.executor.look_for_work(tx)
    return job


def enqueue_rows(hub: "Hub", tx: Tx, rows: Sequence[dict[str, Any]]) -> list[int]:
    """Add many jobs, each made by `new_row`, far faster than one by one. Ids come in their order."""
    if not rows:
        return []
    rows = [_kept(hub, row) for row in rows]
    ids = tx.insert(jobs, rows)
    events.emit(tx, "job.queued", id=ids[0], count=len(ids))
    hub.executor.look_for_work(tx)
    return ids


def new_row(
    tx: Tx,
    author: Caller,
    spec: Spec,
    *,
    origin: str | None = None,
    owner: str | None = None,
    env: dict[str, str] | None = None,
) -> dict[str, Any]:
    row = {key: spec.get(key, default) for key, default in DEFAULTS.items()}
    only_on = row.pop("node")
    return row | {
        "only_on": only_on,
        "author": author.name,
        "role": author.role,
        "origin": origin,
        "owner": owner,
        "env": env,
        "created": tx.now,
        "state": "queued",
        "lane": Lane(row["queue"], origin, only_on, row["command"]).encode(),
        "attempt": 0,
        "retried": 0,
    }


def _kept(hub: "Hub", row: dict[str, Any]) -> dict[str, Any]:
    if not hub.node.keeps_its_jobs or row["only_on"]:
        return row
    return row | {"lane": Lane.decode(row["lane"])._replace(only_on=hub.node.name).encode()}
