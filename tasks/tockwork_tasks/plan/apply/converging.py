"""Makes an apply's calls in a transaction, and notes what they changed."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Any

from tockwork_server.advice import about, warning
from tockwork_server.errors import Refusal, Unavailable
from tockwork_server.handlers import Call, Result
from tockwork_server.registry import Registry
from tockwork_server.store.transaction import Tx
from tockwork_tasks.plan import owners, stored
from tockwork_tasks.plan.apply.changeset import Changeset
from tockwork_tasks.plan.apply.differences import change
from tockwork_tasks.plan.apply.wanted import PAUSE, AppliedFile, Wanted
from tockwork_tasks.plan.model import StoredKey, refuse
from tockwork_tasks.plan.owners import Ownership
from tockwork_tasks.plan.stored import Fields, Stored
from tockwork_tasks.plan.together import write_together
from tockwork_tasks.queue import queries as queues
from tockwork_tasks.workflow.engine import queries as workflows

MOST_WARNINGS = 100

_NAMESPACES = {kind: namespace for namespace, kind in stored.KINDS.items()}


class Convergence:
    def __init__(self, call: Call, file: AppliedFile, changeset: Changeset) -> None:
        self._call = call
        self._file = file
        self._changeset = changeset
        self._changes: dict[StoredKey, Result] = {}
        self._warnings: dict[str, str] = {}  # by their own text, which many puts may share

    def as_json(self) -> Result:
        changes = list(self._changes.values())
        return {
            "name": self._file.name,
            "changed": bool(changes),
            "changes": changes,
            "unchanged": len(self._file.wanted.keys() - self._changes.keys()),
            "warnings": list(self._warnings.values())[:MOST_WARNINGS],
        }

    def put(self, tx: Tx, keys: Sequence[StoredKey], before: dict[StoredKey, Stored]) -> None:
        old = {key: before[key].fields() for key in keys if key in before}
        for _, alike in groupby(sorted(keys, key=attrgetter("kind")), attrgetter("kind")):
            self._store(tx, [self._file.wanted[key] for key in alike], old)
        after, ownerships = stored.load(tx, keys), {}
        for key in keys:
            wanted, new = self._file.wanted[key], after[key]
            pauses = wanted.pause is not None
            ownerships[key] = Ownership(
                self._file.name, new.id, pauses, wanted.digest, new.digest, tx.now
            )
            fields = new.fields()
            if key not in old and "anchor" not in wanted.put.given:
                fields.pop("anchor", None)  # it is the present, which a check cannot know
            self._note(key, before.get(key), old.get(key), fields)
        owners.release(tx, filter(self._changeset.ownerships.__contains__, keys))
        owners.add(tx, ownerships)

    def remove(self, tx: Tx, keys: Sequence[StoredKey], before: dict[StoredKey, Stored]) -> None:
        for key in filter(before.__contains__, keys):
            if key.kind == "workflow" and _has_results(tx, key.name):
                text = (
                    "The file no longer names it, but it has run, so it is kept with its results. "
                    f"To delete both: tockwork workflow delete {key.name}"
                )
                self._warn(key, [warning("workflow_kept", text)])
                continue
            old = before[key].fields()
            if key.kind == "queue":
                self._write(tx, "queue.put", dict.fromkeys(old, 0) | {"name": key.name})
                queues.remove(tx, key.name)
                owners.release(tx, [key])
            else:
                self._write(tx, f"{_NAMESPACES[key.kind]}.delete", {"name": key.name})
            self._note(key, before[key], old, None)

    def _store(self, tx: Tx, alike: list[Wanted], old: dict[StoredKey, Fields]) -> None:
        puts = [self._put_of(each, old.get(each.entry.key)) for each in alike]
        results = write_together(tx, alike[0].task, puts)
        for wanted in alike:
            try:
                if (result := next(results))["changed"]:
                    self._warn(wanted.entry.key, result.get("warnings", ()))
                if wanted.pause and (wanted.pause.args.get("until") or not _is_paused(result)):
                    self._call.hub.service(Registry).find(PAUSE).write(wanted.pause, tx)
            except Unavailable:
                raise
            except Refusal as refusal:
                refuse([wanted.entry.fault(refusal)])

    def _put_of(self, wanted: Wanted, old: Fields | None) -> Call:
        """A pause ends with the file's word for it, unless it was made by hand."""
        key, put, changeset = wanted.entry.key, wanted.put, self._changeset
        ownership = changeset.ownerships[key] if key in changeset.mine else None
        more: dict[str, Any] = {}
        if ownership and ownership.pauses and not wanted.speaks_of_pause:
            more["paused"] = False
        if old and key.kind == "schedule" and "anchor" not in put.given:
            more |= _anchor(
                wanted, old, is_edited=not ownership or ownership.declared != wanted.digest
            )
        return replace(put, args=put.args | more, given=put.given | more)

    def _write(self, tx: Tx, name: str, args: dict[str, Any]) -> None:
        hub = self._call.hub
        task = hub.service(Registry).find(name)
        task.write(task.admit(hub, self._call.caller, args), tx)

    def _note(
        self, key: StoredKey, before: Stored | None, old: Fields | None, new: Fields | None
    ) -> None:
        hide_old = before is not None and not self._call.caller.may(before.role)
        found = change(key, old, new, hide_old=hide_old)
        ownership, is_mine = self._changeset.ownerships.get(key), key in self._changeset.mine
        if before and not is_mine:
            found = (found or key._asdict() | {"fields": []}) | {"effect": "taken over"}
        if found:
            drift = bool(is_mine and before and ownership and ownership.stored != before.digest)
            self._changes[key] = found | {"drift": drift}

    def _warn(self, key: StoredKey, texts: Sequence[str]) -> None:
        for text in texts:
            self._warnings.setdefault(text, about(f"The {key}", text))


def _anchor(wanted: Wanted, old: Fields, *, is_edited: bool) -> dict[str, str]:
    """The same rule keeps its anchor, or an edit would run `in 20 minutes` once more.

    The file's `now` holds when the file brings a new rule.
    """
    if wanted.put.given["rule"].lower().split() == old["rule"].lower().split():
        return {"anchor": old["anchor"]}
    return {"anchor": "now"} if is_edited and "anchor" in wanted.entry.args else {}


def _is_paused(schedule: Result) -> bool:
    """For good, and not only until some time."""
    return bool(schedule["paused"] and not schedule["paused_until"])


def _has_results(tx: Tx, name: str) -> bool:
    return any(run.state != "new" for run in workflows.runs_of(tx, name))
