"""Recording the ends of attempts. Successes are written together, if their namespace allows."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from tockwork_server.jobs import lifecycle
from tockwork_server.jobs.model import Job, Outcome
from tockwork_server.store.transaction import Tx

if TYPE_CHECKING:
    from tockwork_server.hub import Hub

GATHER = 0.002  # seconds in which the short jobs that a commit has claimed can join the next one


class End(NamedTuple):
    job: Job
    outcome: Outcome | None  # None puts the job back
    also: Callable[[Tx], None]  # what shares its transaction


class Ends:
    def __init__(self, hub: "Hub") -> None:
        self._hub = hub
        self._waiting: list[tuple[End, asyncio.Future[bool]]] = []
        self._writing: asyncio.Task[None] | None = None

    async def record(self, end: End) -> None:
        """Return once it is durable."""
        may_join = end.job.origin is None or self._hub.job_hooks(end.job).together
        if may_join and end.outcome and end.outcome.state == "succeeded":
            written = asyncio.get_running_loop().create_future()
            self._waiting.append((end, written))
            self._writing = self._writing or asyncio.create_task(self._write_waiting())
            if await written:
                return
        await self._hub.store.insist(partial(self._write_one, end))

    async def close(self) -> None:
        if self._writing:
            await self._writing

    async def _write_waiting(self) -> None:
        while self._waiting:
            taken, self._waiting = self._waiting, []
            try:
                await self._hub.store.write(partial(self._write_all, [end for end, _ in taken]))
                is_written = True
            except Exception:
                is_written = False  # each then goes alone, and meets the error if it is its own
            for _, written in taken:
                if not written.cancelled():
                    written.set_result(is_written)
            if self._waiting:
                await asyncio.sleep(GATHER)
        self._writing = None

    def _write_all(self, ends: list[End], tx: Tx) -> None:
        lifecycle.succeed_all(
            self._hub, tx, [(job, outcome) for job, outcome, _ in ends if outcome]
        )
        for end in ends:
            end.also(tx)

    def _write_one(self, end: End, tx: Tx) -> None:
        if end.outcome is None:
            lifecycle.put_back(tx, end.job)
        else:
            lifecycle.finish(self._hub, tx, end.job, end.outcome)
        end.also(tx)
