"""The timers of this node's runs. Jobs' ends move a run on by themselves; this does the rest."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Hashable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from tockwork_server.background import cancel_all
from tockwork_server.errors import Conflict, Invalid, Refusal, Unavailable
from tockwork_server.parts import Parts
from tockwork_server.store.store import LOOK_AGAIN
from tockwork_server.store.transaction import Tx
from tockwork_tasks.workflow.definition.model import XtriggerCall
from tockwork_tasks.workflow.engine import advance, control, hooks, locks, queries, triggers
from tockwork_tasks.workflow.engine.rows import Gate, RunRow, TimedRun
from tockwork_tasks.workflow.engine.run import TIMERS, Run
from tockwork_tasks.workflow.running import folders
from tockwork_tasks.workflow.running.xtriggers import make_call
from tockwork_tasks.workflow.versions import DefinitionCache, key_of

log = logging.getLogger(__name__)


class RunTimers:
    def __init__(self, hub: Parts) -> None:
        self._hub = hub
        self._chores: dict[Hashable, asyncio.Task[None]] = {}

    async def run(self) -> None:
        store = self._hub.store
        try:
            with store.signals.watch(TIMERS) as watch:
                self._begin("take up", self._take_up)
                while True:
                    await watch.wait(self._begin_what_is_due(await store.read(queries.timed_runs)))
        finally:
            await cancel_all(self._chores.values())

    def _is_mine(self, row: TimedRun | RunRow) -> bool:
        return self._hub.node.owns(row.node, row.node_id)

    def _begin_what_is_due(self, timed: Sequence[TimedRun]) -> float:
        """Gives the seconds until the next look."""
        clock = self._hub.clock
        now, wait = clock() - clock.leaps.in_doubt(), LOOK_AGAIN
        for row in filter(self._is_mine, timed):
            if row.due <= now:
                self._begin(row.id, partial(self._tick, row.id))
            else:
                wait = min(wait, row.due - now)
        return wait

    def _begin(self, key: Hashable, chore: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Start a chore, unless the same one is under way."""

        async def see_through() -> None:
            try:
                await chore()
            except Exception as error:
                if not isinstance(error, Unavailable | Conflict):
                    log.exception("A workflow's timer failed")
                await asyncio.sleep(1)
            finally:
                del self._chores[key]
                self._hub.store.signals.wake([TIMERS])

        if key not in self._chores:
            self._chores[key] = asyncio.create_task(see_through())

    async def _take_up(self) -> None:
        """Twice, since a job may send a message just before the Hub takes calls."""
        store = self._hub.store
        await self._renew_shims()
        for pause in (0, 1, LOOK_AGAIN):
            await asyncio.sleep(pause)
            if not any(map(self._is_mine, await store.read(queries.live_runs))):
                return
            await store.insist(self._catch_up)

    async def _renew_shims(self) -> None:
        """Jobs that began before this start may need the `cylc` of a new install."""
        hub = self._hub
        for row in await hub.store.read(queries.live_runs):
            folder = hub.home.root / row.folder
            with suppress(OSError):  # the next job says what is wrong
                if row.count(Gate.JOB) and Path(folders.marker_of(folder)).exists():
                    await folders.prepare(hub, row.id, folder, row.version)

    def _catch_up(self, tx: Tx) -> None:
        for row in filter(self._is_mine, queries.live_runs(tx)):
            if row.node_id != self._hub.node.id or row.count(Gate.JOB):
                hooks.fall_behind(self._hub, tx, row)

    async def _tick(self, id: int) -> None:
        hub = self._hub
        seen = await hub.store.read(lambda db: queries.find_run(db, id))
        if seen is None:
            return
        try:
            await hub.service(DefinitionCache).load(key_of(seen))
            is_inherited = seen.is_live and seen.node_id != hub.node.id
            step = self._restart if is_inherited else partial(hooks.tick, hub)
            calls = await self._as_owner(seen, step)
        except (Unavailable, Conflict):
            raise
        except Exception as error:
            if not isinstance(error, Refusal):
                log.exception("The workflow %r failed", seen.name)
            reason = error.message if isinstance(error, Refusal) else "See the Hub's log."
            await self._as_owner(seen, partial(control.abort, hub, reason=f"Fatal error. {reason}"))
            return
        for signature, call in (calls or {}).items():
            self._begin((id, signature), partial(self._call, seen, signature, call))

    def _restart(self, tx: Tx, row: RunRow) -> None:
        if row.is_live:
            with advance.changing(self._hub, tx, row) as run:
                control.restart(run)

    async def _call(self, seen: RunRow, signature: str, call: XtriggerCall) -> None:
        def record(change: Callable[[Run], None], tx: Tx, row: RunRow) -> None:
            with advance.changing(self._hub, tx, row, in_steps=True) as run:
                change(run)

        try:
            if (results := await make_call(self._hub, seen, call)) is None:
                return
            change = partial(triggers.satisfy, signature=signature, results=results)
        except Invalid as error:
            change = partial(triggers.note_failure, signature=signature, error=error.message)
        await self._as_owner(seen, partial(record, change))

    async def _as_owner(self, seen: RunRow, operation: Callable[[Tx, RunRow], Any]) -> Any:
        """Do nothing if the run has gone, or has been taken by a node, since it was seen."""

        def fenced(tx: Tx) -> Any:
            row = locks.run(tx, seen.id)
            mine = row and row.epoch == seen.epoch and self._is_mine(row)
            return operation(tx, row) if row and mine else None

        return await self._hub.store.write(fenced, concurrent=True)
