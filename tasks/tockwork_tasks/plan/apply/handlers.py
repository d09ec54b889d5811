"""plan.apply, diff and owner."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from tockwork_server.errors import Refusal, Unavailable
from tockwork_server.handlers import Call, Result, answers, reads, writes
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.plan import owners, stored
from tockwork_tasks.plan.apply import wanted
from tockwork_tasks.plan.apply.changeset import changeset_of, owner_of
from tockwork_tasks.plan.apply.converging import Convergence
from tockwork_tasks.plan.dry_run import CALLS_AT_ONCE
from tockwork_tasks.plan.model import StoredKey, refuse


def _vet(call: Call) -> None:
    wanted.vet(call.hub, call.caller, call.args)


async def _prepare(call: Call) -> wanted.AppliedFile:
    file = await asyncio.to_thread(wanted.read, call.hub, call.caller, call.args)
    for each in file.wanted.values():
        try:
            await each.task.stage(each.put)
        except Unavailable:
            raise
        except Refusal as refusal:
            refuse([each.entry.fault(refusal)])
    return file


@writes("plan.apply", vet=_vet, prepare=_prepare)
def apply(tx: Tx, call: Call) -> Result:
    found = changeset_of(tx, call, call.prepared)
    convergence = Convergence(call, call.prepared, found)
    past_undoing = tx.now - call.hub.shared.retention_seconds
    gone = found.ownerships.keys() - found.mine - call.prepared.wanted.keys()
    owners.release(tx, [key for key in gone if found.ownerships[key].applied < past_undoing])
    convergence.put(tx, found.to_put, found.found)
    convergence.remove(tx, found.to_remove, found.found)
    owners.touch(tx, found.to_remove)
    return convergence.as_json()


@answers("plan.diff")
async def diff(call: Call) -> Result:
    """No put depends on another, so they can be tried a few hundred at a time."""
    await asyncio.to_thread(_vet, call)
    file, store = await _prepare(call), call.hub.store
    found = await store.read(lambda db: changeset_of(db, call, file))
    convergence = Convergence(call, file, found)
    for act, keys in (convergence.put, found.to_put), (convergence.remove, found.to_remove):
        for start in range(0, len(keys), CALLS_AT_ONCE):
            await store.write(partial(_try, act, keys[start : start + CALLS_AT_ONCE]))
    return convergence.as_json()


@reads("plan.owner")
def owner(db: Reader, call: Call) -> Result:
    return {"owner": owner_of(db, StoredKey(call.args["kind"], call.args["name"]))}


def _try(
    act: Callable[[Tx, Sequence[StoredKey], dict[StoredKey, stored.Stored]], None],
    keys: list[StoredKey],
    tx: Tx,
) -> None:
    tx.dry_run(lambda tx: act(tx, keys, stored.load(tx, keys)))
