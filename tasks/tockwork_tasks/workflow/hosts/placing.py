"""Where workflow.play puts a run: on which node, and in which folder."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tockwork_server.errors import Conflict, Unavailable
from tockwork_server.home import NO_ROOM
from tockwork_server.nodes import NodeRow
from tockwork_server.parts import Parts
from tockwork_tasks.workflow.engine import control, queries
from tockwork_tasks.workflow.engine.run import Run
from tockwork_tasks.workflow.hosts import run_hosts
from tockwork_tasks.workflow.hosts.run_hosts import RunHosts
from tockwork_tasks.workflow.running import folders, site

_ROOT = ("install", "symlink dirs", "localhost", "run")
_PASSING = {  # states of the node that takes the call
    "stopping": "The Hub is stopping. Try again when it is back.",
    "down": "This node was taken for down, and is about to join again. Try again in a moment.",
}


class Placement(NamedTuple):
    node: NodeRow | None = None
    root: str | None = None
    refusal: str | None = None  # raised in the transaction, which may find that no node is needed


async def find(hub: Parts, name: str, *, fresh: bool) -> Placement:
    row, hosts, settings = await hub.store.read(
        lambda db: (queries.find(db, name), RunHosts(hub, db), site.in_force(db))
    )
    try:
        if row is None or row.state == "new" or fresh:
            root = _root(hub, site.value(settings, *_ROOT))
            with _passing_marker(root) as marker:
                return Placement(await _choose(hub, hosts, marker, hub.node.name), root)
        if row.is_live:
            return Placement()
        home = hub.node.heir_of(row.node)
        return Placement(await _choose(hub, hosts, str(folders.marker_of(row.folder)), home))
    except Conflict as error:
        if (own := hosts.nodes.get(hub.node.name)) and own.state in _PASSING:
            raise Unavailable(_PASSING[own.state]) from error
        return Placement(refusal=f"No node can run {name!r}. {error.message}")


def settle(run: Run, place: Placement) -> None:
    """Give a run that is about to be played its node, and a new one its folder."""
    if place.refusal:
        raise Conflict(place.refusal)
    if run.row.state == "new":
        run.row.root = place.root
        run.tx.after_commit(partial(folders.mark, run.folder))
    if place.node:
        control.take_over(run, place.node)
    run.tx.signal(run_hosts.TOPIC)


async def _choose(hub: Parts, hosts: RunHosts, marker: str, home: str | None) -> NodeRow:
    """With no hosts named, the node that took the call, unless it cannot."""
    everyone, caller = hosts.everyone, [hub.node.name]
    if not hosts.available and everyone != caller:
        with suppress(Conflict):
            return hosts.choose(caller, await hosts.ask(caller, [marker]), marker, home)
    return hosts.choose(everyone, await hosts.ask(everyone, [marker]), marker, home)


def _root(hub: Parts, setting: str | None) -> str | None:
    if not setting:
        return hub.node.fixed_root
    root = os.path.expandvars(os.path.expanduser(setting))  # noqa: PTH111
    if "$" in root or not Path(root).is_absolute():
        raise Conflict(
            "[install][symlink dirs][localhost]run in global.cylc must be a full path, and any "
            f"variable in it must be set on {hub.node.name!r}."
        )
    return root


@contextmanager
def _passing_marker(root: str | None) -> Iterator[str]:
    """A file that is there only now, so that no copy of the folder has it."""
    if root is None:
        yield ""
        return
    try:
        Path(root).mkdir(mode=0o700, parents=True, exist_ok=True)
        marker = tempfile.NamedTemporaryFile(prefix=".marker-", dir=root)  # noqa: SIM115
    except OSError as error:
        if error.errno in NO_ROOM:
            raise Unavailable("The run folder's disk is full. Free some room on it.") from error
        raise Conflict(f"Its run folder cannot be made: {error.strerror}.") from error
    with marker:
        yield marker.name
