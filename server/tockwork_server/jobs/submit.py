"""Checking a job that is to be stored, and putting it in the table.

A spec is a job as `job.submit` takes it: `command`, and perhaps `args` and the options.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tockwork_schemas import load_type
from tockwork_server import events, nodes
from tockwork_server.errors import Forbidden, Invalid, did_you_mean
from tockwork_server.jobs import queries
from tockwork_server.jobs.model import Job, Lane
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import jobs

if TYPE_CHECKING:
    from tockwork_server.hub import Hub

Spec = Mapping[str, Any]

# The keys of a spec, with their defaults.
DEFAULTS = {key: rules.get("default") for key, rules in load_type("job_spec")["properties"].items()}

MOST_WARNED_OF = 20
LONGEST_NAME = 400  # bytes, since five names share an index entry, for which PostgreSQL has 2,704

_UNSET = dict.fromkeys(Job._fields)


def vet(hub: "Hub", author: Caller, spec: Spec) -> None:
    """Refuse a job that its author may not run, or whose arguments are wrong."""
    command = spec["command"]
    if job_type := hub.job_types.get(command):
        if job_type.internal:
            raise Forbidden(f"Only the Hub itself submits {command!r} jobs.", field="command")
        job_type.admit(hub, author, spec.get("args", {}))
    elif command in hub.registry:
        raise Invalid(f"The task {command!r} cannot be a job. Call it directly.", field="command")
    vet_names(hub, spec)


def vet_names(hub: "Hub", spec: Spec) -> None:
    for key in ("command", "queue", "node"):
        if len((spec.get(key) or "").encode()) > LONGEST_NAME:
            raise Invalid(f"{key!r} is longer than {LONGEST_NAME} bytes. Shorten it.", field=key)
    if names := spec.get("notify"):
        hub.shared.require_notifiers(names, "notify")


def warnings(hub: "Hub", db: Reader, *specs: Spec) -> list[str]:
    kinds = list({(spec["command"], spec.get("node")): spec for spec in specs}.values())
    found = [text for spec in kinds[:MOST_WARNED_OF] for text in _obstacles(hub, db, spec)]
    return list(dict.fromkeys(found)) + _mistyped_queues(db, specs)


def _mistyped_queues(db: Reader, specs: Sequence[Spec]) -> list[str]:
    """Any name makes a queue, so a mistyped one would escape the limit of the one that was meant."""
    names = dict.fromkeys(spec.get("queue", DEFAULTS["queue"]) for spec in specs)
    names.pop(DEFAULTS["queue"], None)
    if not (names and (limited := queries.queue_limits(db))):
        return []
    known = queries.queue_names(db)
    return [
        f"The queue {name!r} is not set up, so it has no limit.{hint} "
        "If not, queue.put ends this warning."
        for name in [name for name in names if name not in known][:MOST_WARNED_OF]
        if (hint := did_you_mean(name, limited, cutoff=0.7))
    ]


def _obstacles(hub: "Hub", db: Reader, spec: Spec) -> list[str]:
    """What would keep a job waiting. It is no error, since a node may yet join."""
    command, node = spec["command"], spec.get("node")
    if command in hub.job_types and node in (None, hub.node.name):
        return []
    known = nodes.read_all(db)
    offered = {*hub.job_types, *(name for each in known for name in each.job_types)}
    names = [each.name for each in known]
    found = []
    if command not in offered:
        found.append(
            f"No node offers the job type {command!r} yet, so its jobs will wait."
            f"{type_hint(command, offered)} "
            "The owner declares job types in tockwork.toml."
        )
    if node is not None and node not in names:
        found.append(
            f"No node is named {node!r} yet, so its jobs will wait.{did_you_mean(node, names)}"
        )
    return found


def type_hint(command: str, offered: Collection[str]) -> str:
    """A sentence, with a leading space, on what an unknown command may have meant; or nothing."""
    hint = did_you_mean(command, offered, cutoff=0.7)
    if not hint and {" ", "/"} & set(command):
        return " To run a command line, use the job type 'shell' with the argument `script`."
    return hint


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
