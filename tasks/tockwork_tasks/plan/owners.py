"""Which applied file owns each stored thing."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import bindparam

from tockwork_server.store.lists import among
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.plan.model import StoredKey, by_kind
from tockwork_tasks.plan.tables import owned

_OF_OWNER = sa.select(owned).where(owned.c.owner == bindparam("owner"))
_NAMED = sa.select(owned).where(
    among(owned.c.kind, "kinds"),
    among(owned.c.name, "names"),
)
_OF_KIND = owned.c.kind == bindparam("of"), among(owned.c.name, "names")
_RELEASE, _TOUCH = owned.delete().where(*_OF_KIND), owned.update().where(*_OF_KIND)


class Ownership(NamedTuple):
    """That of a schedule outlasts its removal, so that an undo gives it back to its file."""

    owner: str  # the file's name
    schedule: int  # its id, or 0 for another kind
    pauses: bool  # the file pauses it
    declared: str  # a digest of what the file said
    stored: str  # and one of what that made
    applied: float


def of_owner(db: Reader, owner: str) -> dict[StoredKey, Ownership]:
    return {StoredKey(*row[:2]): Ownership(*row[2:]) for row in db.all(_OF_OWNER, {"owner": owner})}


def of_keys(db: Reader, keys: Collection[StoredKey]) -> dict[StoredKey, Ownership]:
    rows = db.all(
        _NAMED, {"kinds": list({key.kind for key in keys}), "names": [key.name for key in keys]}
    )
    return {key: Ownership(*row[2:]) for row in rows if (key := StoredKey(*row[:2])) in keys}


def add(tx: Tx, ownerships: dict[StoredKey, Ownership]) -> None:
    tx.insert(owned, [key._asdict() | ownership._asdict() for key, ownership in ownerships.items()])


def release(tx: Tx, keys: Iterable[StoredKey]) -> None:
    for kind, names in by_kind(keys).items():
        tx.run(_RELEASE, {"of": kind, "names": names})


def touch(tx: Tx, keys: Iterable[StoredKey]) -> None:
    for kind, names in by_kind(keys).items():
        tx.run(_TOUCH, {"of": kind, "names": names, "applied": tx.now})
