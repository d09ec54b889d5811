"""Tells the owner, once after an upgrade, of the stored work that the upgrade affects.

A migration leaves a row in `upgrades`. Each namespace says what such a row means for its data.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from tockwork_server.notices.inbox import Inbox, Notice
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.tables import upgrades

log = logging.getLogger(__name__)

MOST_IN_A_NOTICE = 200

# A sentence for each thing that is affected, which names it and says what to do.
Finder = Callable[[Reader], Iterable[str]]


def report(tx: Tx, finders: Sequence[tuple[str, Finder]], inbox: Inbox) -> None:
    """Each finder comes with the release whose data it looks at."""
    for release in tx.scalars(upgrades.delete().returning(upgrades.c.release)):
        found = [line for of, find in finders if of == release for line in _lines(tx, find)]
        for line in found:
            tx.after_commit(partial(log.warning, "After the upgrade from %s: %s", release, line))
        if found:
            inbox.post(tx, Notice("upgrade.affects", release, _message(release, found)))


def _lines(tx: Tx, find: Finder) -> list[str]:
    try:
        with tx.savepoint():
            return list(find(tx))
    except Exception:  # a damaged row must not keep the Hub from starting
        log.exception("Stored work could not be checked after the upgrade")
        return ["Some stored work could not be checked. The Hub's log has the details."]


def _message(release: str, found: Sequence[str]) -> str:
    lines = [f"- {line}" for line in found[:MOST_IN_A_NOTICE]]
    if more := len(found) - len(lines):
        lines.append(f"The Hub's log names {more:,} more.")
    return "\n".join([f"The upgrade from tockwork {release} affects this stored work:", *lines])
