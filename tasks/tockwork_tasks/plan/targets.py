"""What a call would replace or act on, and the guard that this is still as it was approved."""

import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from tockwork_server.errors import Conflict
from tockwork_server.handlers import Call, Result
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.plan import queries, stored
from tockwork_tasks.plan.apply import wanted
from tockwork_tasks.plan.apply.changeset import removals
from tockwork_tasks.plan.model import StoredKey, subject_of

Digests = dict[str, str | None]  # by a key's text; None for what does not exist

_KINDS = stored.KINDS | {"broadcast": "workflow"}


def targets_of(hub: Parts, db: Reader, task: str, args: dict[str, Any]) -> dict[StoredKey, bool]:
    """Each with whether the call would remove it without naming it."""
    if task == "plan.apply":
        named = dict.fromkeys((entry.key for entry in wanted.entries(hub, args)), False)
        return named | dict.fromkeys(removals(db, wanted.name_of(args), set(named)), True)
    kind, name = _KINDS.get(task.partition(".")[0]), subject_of(args)
    return {StoredKey(kind, unicodedata.normalize("NFC", name)): False} if kind and name else {}


def digests(db: Reader, keys: Iterable[StoredKey]) -> Digests:
    keys = list(keys)
    found = stored.load(db, keys)
    return {str(key): found[key].digest if key in found else None for key in keys}


def if_as_approved(
    run: int, task: str, call: Call, write: Callable[[Tx], Result], tx: Tx
) -> Result:
    """Make a call of an approved run, unless anything but that run has changed its targets."""
    if not (keys := targets_of(call.hub, tx, task, call.args)):
        return write(tx)
    expected = queries.expected(tx, run)
    for key, digest in digests(tx, keys).items():
        if digest != expected.get(key):
            raise Conflict(
                f"The {key} has changed since this was approved. Propose it again.",
                code="changed_since_review",
            )
    result = write(tx)
    queries.expect(tx, run, expected | digests(tx, keys))
    return result
