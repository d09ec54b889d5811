"""Which applied file owns each stored thing."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import bindparam

from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.plan.model import Key
from tockwork_tasks.plan.tables import owned

_NAMES_AT_ONCE = 500

_OF_OWNER = sa.select(owned).where(owned.c.owner == bindparam("owner"))
_NAMED = sa.select(owned).where(
    owned.c.kind.in_(bindparam("kinds", expanding=True)),
    owned.c.name.in_(bindparam("names", expanding=True)),
)
_ONE = owned.c.kind == bindparam("of"), owned.c.name == bindparam("which")
_RELEASE, _TOUCH = owned.delete().where(*_ONE), owned.update().where(*_ONE)


class Claim(NamedTuple):
    """A claim on a schedule outlasts its removal, so that an undo gives it back to its file."""

    owner: str  # the file's name
    schedule: int  # its id, or 0 for another kind
    pauses: bool  # the file pauses it
    declared: str  # a digest of what the file said
    stored: str  # and one of what that made
    applied: float


def of_owner(db: Reader, owner: str) -> dict[Key, Claim]:
    return {Key(*row[:2]): Claim(*row[2:]) for row in db.all(_OF_OWNER, {"owner": owner})}


def of_keys(db: Reader, keys: Collection[Key]) -> dict[Key, Claim]:
    kinds, names = list({key.kind for key in keys}), [key.name for key in keys]
    parts = (
        names[start : start + _NAMES_AT_ONCE] for start in range(0, len(names), _NAMES_AT_ONCE)
    )
    rows = (row for part in parts for row in db.all(_NAMED, {"kinds": kinds, "names": part}))
    return {key: Claim(*row[2:]) for row in rows if (key := Key(*row[:2])) in keys}


def add(tx: Tx, claims: dict[Key, Claim]) -> None:
    tx.insert(owned, [key._asdict() | claim._asdict() for key, claim in claims.items()])


def release(tx: Tx, keys: Iterable[Key]) -> None:
    tx.run(_RELEASE, [{"of": kind, "which": name} for kind, name in keys])


def touch(tx: Tx, keys: Iterable[Key]) -> None:
    tx.run(_TOUCH, [{"of": kind, "which": name, "applied": tx.now} for kind, name in keys])
