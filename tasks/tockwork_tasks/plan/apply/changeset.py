"""What an apply has to do, and whether it may: it touches only what its file owns."""

from dataclasses import dataclass

from tockwork_server.errors import Conflict, counted, first_few
from tockwork_server.handlers import Call
from tockwork_server.store.transaction import Reader
from tockwork_tasks.plan import owners, stored
from tockwork_tasks.plan.apply.wanted import AppliedFile
from tockwork_tasks.plan.model import MOST_FAULTS, Fault, StoredKey
from tockwork_tasks.plan.owners import Ownership
from tockwork_tasks.plan.stored import Stored

FREELY_REMOVED = 2

_CLASHES_IN_A_MESSAGE = 10


@dataclass(frozen=True)
class Changeset:
    found: dict[StoredKey, Stored]
    ownerships: dict[StoredKey, Ownership]  # of any file, also on what is gone
    mine: set[StoredKey]  # what exists, and is this file's
    to_put: list[StoredKey]
    to_remove: list[StoredKey]


def changeset_of(db: Reader, call: Call, file: AppliedFile) -> Changeset:
    ownerships = owners.of_owner(db, file.name)
    ownerships |= owners.of_keys(db, file.wanted.keys() - ownerships.keys())
    found = stored.load(db, {*ownerships, *file.wanted})
    held = {
        key: ownership for key, ownership in ownerships.items() if _holds(ownership, found.get(key))
    }
    mine = {key for key, ownership in held.items() if ownership.owner == file.name}
    if not call.args["take_over"]:
        _refuse_clashes(
            file, [key for key in file.wanted if key in found and key not in mine], held
        )
    to_remove = sorted(mine.difference(file.wanted))
    if not call.args["allow_shrink"]:
        _refuse_a_wipe(file, len(mine), to_remove)

    def is_as_applied(key: StoredKey) -> bool:
        """A workflow's template may give another text each time, so only schedules are spared."""
        if key.kind != "schedule" or key not in mine:
            return False
        ownership = ownerships[key]
        return (ownership.declared, ownership.stored) == (
            file.wanted[key].digest,
            found[key].digest,
        )

    to_put = [key for key in file.wanted if not is_as_applied(key)]
    return Changeset(found, ownerships, mine, to_put, to_remove)


def removals(db: Reader, owner: str, named: set[StoredKey]) -> list[StoredKey]:
    """What a file owns, and would remove if it named only these."""
    ownerships = owners.of_owner(db, owner)
    found = stored.load(db, ownerships.keys() - named)
    return sorted(key for key, each in found.items() if _holds(ownerships[key], each))


def owner_of(db: Reader, key: StoredKey) -> str | None:
    ownership = owners.of_keys(db, [key]).get(key)
    return (
        ownership.owner
        if ownership and _holds(ownership, stored.load(db, [key]).get(key))
        else None
    )


def _holds(ownership: Ownership, found: Stored | None) -> bool:
    return found is not None and found.id == ownership.schedule


def _refuse_clashes(
    file: AppliedFile, clashes: list[StoredKey], held: dict[StoredKey, Ownership]
) -> None:
    def fault(key: StoredKey) -> Fault:
        whose = f"belongs to the file {held[key].owner!r}" if key in held else "was made by hand"
        advice = "Choose another name, or make it this file's with --take-over."
        return file.wanted[key].entry.fault(Conflict(f"The {key} {whose}. {advice}", field="name"))

    if faults := [fault(key) for key in clashes[:MOST_FAULTS]]:
        raise Conflict(
            "\n".join(each.message for each in faults[:_CLASHES_IN_A_MESSAGE]),
            field="plan",
            code="name_taken",
            faults=[each.as_json() for each in faults],
        )


def _refuse_a_wipe(file: AppliedFile, owned: int, to_remove: list[StoredKey]) -> None:
    """A YAML file that was cut off between two steps is still a sound file."""
    named, removed = len(file.wanted), len(to_remove)
    if removed and (not named or (removed > FREELY_REMOVED and named * 2 < owned)):
        raise Conflict(
            f"The file names {counted(named, 'thing')}, and would remove {removed:,} of the "
            f"{owned:,} that it owns: {first_few([str(key) for key in to_remove])}. "
            "It may have been cut off. If it is whole, add --allow-shrink.",
            code="would_shrink",
        )
