"""All that a campaign leaves, and the part of it that no restore has touched."""

from dataclasses import dataclass, replace

from chaos.ledger import Entry
from chaos.records import Ending, Records


@dataclass
class Evidence:
    ledger: list[Entry]
    store: Records
    logs: dict[str, str]

    def entries(self, kind: str) -> list[Entry]:
        return [entry for entry in self.ledger if entry.kind == kind]

    def ending(self, entry: Entry) -> Ending:
        return self.store.attempts.get((entry.id, entry.attempt), Ending("unknown"))

    def was_cancelled(self, entry: Entry) -> bool:
        """A caller asked for that, and the job has ended so."""
        is_cancelled = self.store.jobs.get(entry.id) == "cancelled"
        return is_cancelled and any(each.id == entry.id for each in self.entries("job.cancel"))

    def was_given_up(self, entry: Entry) -> bool:
        """Its node was silent for too long. Such an attempt may run on, and beside its retry."""
        ending = self.ending(entry)
        return ending.state == "lost" and "was silent" in (ending.error or "")

    def untouched(self) -> "Evidence":
        """Without the work that a restore has rolled back, which may be lost or be done again."""
        errands = self._errands_rolled_back()
        touched = [entry for entry in self.ledger if _errand(entry) in errands]
        ids = {entry.id for entry in self.entries("undone")}
        ids.update(entry.id for entry in touched if entry.kind in _OF_JOBS)
        ledger = [
            entry
            for entry in self.ledger
            if _errand(entry) not in errands and not (entry.kind in _OF_JOBS and entry.id in ids)
        ]
        attempts = {key: end for key, end in self.store.attempts.items() if key[0] not in ids}
        return Evidence(ledger, replace(self.store, attempts=attempts), self.logs)

    def _errands_rolled_back(self) -> set[str]:
        """Those that were under way at any time from a backup to its restore."""
        under_way, since_backup, found = set[str](), set[str](), set[str]()
        for entry in self.ledger:
            if entry.kind == "errand":
                under_way.add(_errand(entry))
                since_backup.add(_errand(entry))
            elif entry.kind == "over":
                under_way.discard(_errand(entry))
            elif entry.kind == "backup":
                since_backup = set(under_way)
            elif entry.kind == "restore":
                found |= since_backup
        return found


_OF_JOBS = ("start", "say", "end", "job.submit", "job.cancel")


def _errand(entry: Entry) -> str:
    """Its number, which is the second part of a label."""
    return [*entry.label.split("/"), ""][1]
