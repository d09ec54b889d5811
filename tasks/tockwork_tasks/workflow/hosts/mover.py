"""Moves the runs of a node that is condemned or down, and the tasks that wait for it as a host.

The node that is up longest does it.
"""

import asyncio
from contextlib import suppress
from functools import partial

from tockwork_server import nodes
from tockwork_server.errors import Conflict, Invalid
from tockwork_server.nodes import NodeRow
from tockwork_server.notices.inbox import Notice
from tockwork_server.parts import Parts
from tockwork_server.store.store import LOOK_AGAIN
from tockwork_server.store.transaction import Tx
from tockwork_tasks.workflow.engine import advance, control, hooks, journal, queries, tries
from tockwork_tasks.workflow.engine.rows import RunRow
from tockwork_tasks.workflow.engine.run import Run
from tockwork_tasks.workflow.hosts import run_hosts
from tockwork_tasks.workflow.hosts.run_hosts import RunHosts
from tockwork_tasks.workflow.running import folders, site
from tockwork_tasks.workflow.versions import DefinitionCache, key_of


def _up(hosts: RunHosts) -> set[str]:
    return {name for name, node in hosts.nodes.items() if node.state == "up"}


class Mover:
    def __init__(self, hub: Parts) -> None:
        self._hub = hub

    async def run(self) -> None:
        hub = self._hub
        await hub.service(site.SiteFile).look()
        if root := hub.node.fixed_root:
            await self._root_carried_runs(root)
        with hub.store.signals.watch(nodes.TOPIC, site.TOPIC, run_hosts.TOPIC) as watch:
            while True:
                await watch.wait(LOOK_AGAIN if await self._look() else 3600)

    async def _root_carried_runs(self, root: str) -> None:
        """Runs that came from SQLite have their folders in one base folder, perhaps this one."""
        hub = self._hub
        for row in await hub.store.read(queries.rootless_runs):
            folder = hub.home.root / row.folder
            if row.node == hub.node.name or folder.exists():
                await asyncio.to_thread(folders.mark, folder)
                await hub.store.write(partial(queries.change_run, id=row.id, values={"root": root}))

    async def _look(self) -> bool:
        """Says whether any run had to leave its node."""
        hub = self._hub
        hosts = await hub.store.read(partial(RunHosts, hub))
        if not self._is_in_charge(hosts):
            return False
        due = [row for row in hosts.runs if row.stranded or self._cause(hosts, row)]
        markers = {row.id: str(folders.marker_of(row.folder)) for row in due}
        answers = await hosts.ask(hosts.everyone, list(markers.values())) if due else {}
        for row in due:
            with suppress(Invalid):  # the run's own timer aborts it
                await hub.service(DefinitionCache).load(key_of(row))
                try:
                    to: NodeRow | str = hosts.choose(hosts.everyone, answers, markers[row.id], None)
                except Conflict as error:
                    to = error.message
                await hub.store.write(partial(self._act, row, to))
        if not _up(hosts).issuperset(map(hub.node.heir_of, hosts.nodes)):
            for row in hosts.runs:
                if not await hub.store.read(partial(queries.not_yet_started, run=row.id)):
                    continue
                with suppress(Invalid):
                    await hub.service(DefinitionCache).load(key_of(row))
                    await hub.store.write(partial(self._resend, row))
        return bool(due)

    def _resend(self, seen: RunRow, tx: Tx) -> None:
        hosts = RunHosts(self._hub, tx)
        row = next((row for row in hosts.runs if row.id == seen.id), None)
        if row and key_of(row) == key_of(seen):
            with advance.changing(self._hub, tx, row, in_steps=True) as run:
                tries.leave_absent_hosts(run, _up(hosts))

    def _is_in_charge(self, hosts: RunHosts) -> bool:
        up = [node for node in hosts.nodes.values() if node.takes_duties]
        first = min(up, key=lambda node: (node.up_since, node.name), default=None)
        return first is not None and first.id == self._hub.node.id

    def _host_of(self, row: RunRow) -> str:
        return str(self._hub.node.heir_of(row.node))

    def _cause(self, hosts: RunHosts, row: RunRow) -> str | None:
        """Why the run must leave its node."""
        name = self._host_of(row)
        if name not in hosts.nodes:
            return f"Its node, {name!r}, was given up"
        if hosts.nodes[name].state == "down":
            return f"Its node, {name!r}, is down"
        return f"Its node, {name!r}, is condemned" if hosts.condemned(name) else None

    def _act(self, seen: RunRow, to: NodeRow | str, tx: Tx) -> None:
        """`to` is a node, or why there is none. All that was seen before is checked again."""
        hub, hosts = self._hub, RunHosts(self._hub, tx)
        row = next((row for row in hosts.runs if row.id == seen.id), None)
        if row is None or row.epoch != seen.epoch or not self._is_in_charge(hosts):
            return
        run, cause, host = Run(hub, tx, row), self._cause(hosts, row), self._host_of(row)
        if cause is None:
            row.stranded = None
        elif hosts.condemned(host) == "forced":
            self._stop(run, host)
        elif isinstance(to, str):
            self._strand(run, f"{cause}, and no other can take it. {to}")
        elif not hosts.bar(to.name):
            control.take_over(run, hosts.nodes[to.name])
            journal.record(run, "moved", f"{cause}, so it has moved to {to.name!r}.")
            run.save()
            hooks.fall_behind(hub, tx, row)
        advance.close(run)

    def _stop(self, run: Run, host: str) -> None:
        run.row.stranded = None
        control.stop(run, "now", f"the forced condemning of its node, {host!r}")
        self._tell(run, "stopped", f"has stopped. {run.row.reason}")

    def _strand(self, run: Run, words: str) -> None:
        if run.row.stranded is None:
            journal.record(run, "stranded", words)
            self._tell(run, "stranded", f"cannot move. {words}")
        run.row.stranded = words

    def _tell(self, run: Run, kind: str, words: str) -> None:
        name = run.row.name
        message, actions = f"The workflow {name!r} {words}", [journal.ask_why(run)]
        notice = Notice(f"workflow.{kind}", name, message, actions=actions)
        self._hub.inbox.post(run.tx, notice)
