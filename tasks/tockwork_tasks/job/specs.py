"""Checking a job that is to be stored: what refuses it, and what would keep it waiting."""

import json
from collections.abc import Collection, Sequence
from functools import cache

from tockwork_server import nodes
from tockwork_server.advice import Action, warning
from tockwork_server.errors import Forbidden, Invalid, did_you_mean
from tockwork_server.jobs import queries
from tockwork_server.jobs.model import DEFAULTS, Spec
from tockwork_server.parts import Parts
from tockwork_server.registry import Registry
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Reader
from tockwork_tasks.inbox import audience

LIST_TYPES = Action("List the job types", "job.types")
MOST_WARNED_OF = 20
LONGEST_NAME = 400  # bytes, since five names share an index entry, for which PostgreSQL has 2,704


def vet(hub: Parts, author: Caller, spec: Spec) -> None:
    """Refuse a job that its author may not run, or whose arguments are wrong."""
    command = spec["command"]
    if job_type := hub.job_types.get(command):
        if job_type.internal:
            raise Forbidden(f"Only the Hub itself submits {command!r} jobs.", field="command")
        job_type.admit(author, spec.get("args", {}))
    elif command in hub.service(Registry):
        raise Invalid(f"The task {command!r} cannot be a job. Call it directly.", field="command")
    vet_names(hub, spec)


def vet_names(hub: Parts, spec: Spec) -> None:
    for key in ("command", "queue", "node"):
        if len((spec.get(key) or "").encode()) > LONGEST_NAME:
            raise Invalid(f"{key!r} is longer than {LONGEST_NAME} bytes. Shorten it.", field=key)
    if names := spec.get("notify"):
        hub.shared.require_notifiers(names, "notify")


def warnings(hub: Parts, db: Reader, *specs: Spec) -> list[str]:
    kinds = list({(spec["command"], spec.get("node")): spec for spec in specs}.values())
    found = [text for spec in kinds[:MOST_WARNED_OF] for text in _obstacles(hub, db, spec)]
    return list(dict.fromkeys(found)) + _mistyped_queues(db, specs) + audience.warnings(hub, specs)


def warnings_of_each(hub: Parts, db: Reader, specs: Sequence[Spec]) -> list[list[str]]:
    """The store is asked once for all the jobs that are alike."""

    @cache
    def of_kind(command: str, node: str | None, queue: str) -> list[str]:
        kind = {"command": command, "node": node, "queue": queue}
        return _obstacles(hub, db, kind) + _mistyped_queues(db, [kind])

    return [
        of_kind(spec["command"], spec.get("node"), spec.get("queue", DEFAULTS["queue"]))
        + audience.warnings(hub, [spec])
        for spec in specs
    ]


def _mistyped_queues(db: Reader, specs: Sequence[Spec]) -> list[str]:
    """Any name makes a queue, so a mistyped one would escape the limit of the one that was meant."""
    names = dict.fromkeys(spec.get("queue", DEFAULTS["queue"]) for spec in specs)
    names.pop(DEFAULTS["queue"], None)
    if not (names and (limited := queries.queue_limits(db))):
        return []
    known = queries.queue_names(db)
    return [
        warning(
            "unknown_queue",
            f"The queue {name!r} is not set up, so it has no limit.{hint} If not, set it up.",
            Action(f"Set up {name} with no limit", "queue.put", {"name": name, "limit": 0}),
        )
        for name in [name for name in names if name not in known][:MOST_WARNED_OF]
        if (hint := did_you_mean(name, limited, cutoff=0.7))
    ]


def _obstacles(hub: Parts, db: Reader, spec: Spec) -> list[str]:
    """What would keep a job waiting. It is no error, since a node may yet join."""
    command, node = spec["command"], spec.get("node")
    if command in hub.job_types and node in (None, hub.node.name):
        return []
    known = nodes.read_all(db)
    offered = {*hub.job_types, *(name for each in known for name in each.job_types)}
    names = [each.name for each in known]
    found: list[str] = []
    if command not in offered:
        message = (
            f"No node offers the job type {command!r} yet, so its jobs will wait."
            f"{type_hint(command, offered)} The owner declares job types in tockwork.toml."
        )
        found.append(warning("no_worker", message, LIST_TYPES))
    if node is not None and node not in names:
        message = (
            f"No node is named {node!r} yet, so its jobs will wait.{did_you_mean(node, names)}"
        )
        found.append(warning("unknown_node", message, Action("List the nodes", "node.list")))
    return found


def how_to_declare(command: str) -> str:
    """Ends in lines that tockwork.toml takes as they are."""
    return (
        "The owner adds these lines to tockwork.toml, with the program to run:\n"
        f'[job_types.{json.dumps(command, ensure_ascii=False)}]\nargv = ["/path/to/program"]'
    )


def type_hint(command: str, offered: Collection[str]) -> str:
    """A sentence, with a leading space, on what an unknown command may have meant; or nothing."""
    hint = did_you_mean(command, offered, cutoff=0.7)
    if not hint and {" ", "/"} & set(command):
        return " To run a command line, use the job type 'shell' with the argument 'script'."
    return hint
