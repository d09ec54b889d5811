"""Tells the owner, once after an upgrade, of the stored work that the upgrade affects.

A migration leaves a row in `upgrades`. Each namespace says what such a row means for its data.
"""

import logging
from collections.abc import Sequence
from functools import partial

from tockwork_server.namespace import Namespace
from tockwork_server.notices.inbox import Notice
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Tx
from tockwork_server.tables import upgrades

log = logging.getLogger(__name__)

MOST_IN_A_NOTICE = 200


def report(hub: Parts, namespaces: Sequence[Namespace], tx: Tx) -> None:
    for release in tx.scalars(upgrades.delete().returning(upgrades.c.release)):
        asked = [each for each in namespaces if release in each.affected]
        found = [line for each in asked for line in _lines(hub, tx, each, release)]
        for line in found:
            tx.after_commit(partial(log.warning, "After the upgrade from %s: %s", release, line))
        if found:
            hub.inbox.post(tx, Notice("upgrade.affects", release, _message(release, found)))


def _lines(hub: Parts, tx: Tx, namespace: Namespace, release: str) -> list[str]:
    try:
        with tx.savepoint():
            return list(namespace.affected[release](hub, tx))
    except Exception:  # a damaged row must not keep the Hub from starting
        log.exception("Stored work could not be checked after the upgrade")
        return ["Some stored work could not be checked. The Hub's log has the details."]


def _message(release: str, found: Sequence[str]) -> str:
    lines = [f"- {line}" for line in found[:MOST_IN_A_NOTICE]]
    if more := len(found) - len(lines):
        lines.append(f"The Hub's log names {more:,} more.")
    return "\n".join([f"The upgrade from tockwork {release} affects this stored work:", *lines])
