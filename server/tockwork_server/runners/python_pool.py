"""Warm worker processes. A worker serves one job type, so no two types' imports or globals meet."""

import asyncio
import os
import signal
import time
from collections import defaultdict, deque
from collections.abc import Callable
from functools import partial
from typing import Any

from tockwork_server.runners.machine import Machine
from tockwork_server.runners.process_tree import signal_group
from tockwork_server.runners.python_link import Link, Reply, SignatureRequest, WorkerSpec

IDLE_SECONDS = 300
BETWEEN_STARTS = 0.02  # seconds; many that start at once would starve the Hub
SHORT = 0.0005  # seconds for a job that is not worth more workers than there are cores

_CORES = os.cpu_count() or 1

Waiter = asyncio.Future[Link | None]


class PythonPool:
    """A `kind` is any object that stands for a job type, as one reading of the settings gave it."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._single_uses = asyncio.Semaphore(2 * _CORES)
        self._workers: dict[Link, object] = {}  # with their kinds
        self._idle: dict[Link, asyncio.TimerHandle] = {}
        self._waiting: dict[object, deque[Waiter]] = defaultdict(deque)
        self._next_start: dict[object, float] = {}

    async def hire(self, kind: object, spec: Callable[[], WorkerSpec]) -> Link | None:
        """The first worker that is free, or None if a new one died before it was ready."""
        for worker in [each for each in reversed(self._idle) if self._workers[each] is kind]:
            self._idle.pop(worker).cancel()
            if worker.is_fit:
                return worker
            self.dismiss(worker)
        waiter: Waiter = asyncio.get_running_loop().create_future()
        self._waiting[kind].append(waiter)
        try:
            while not waiter.done():
                if (wait := self._next_start.get(kind, 0) - time.monotonic()) > 0:
                    await asyncio.wait([waiter], timeout=wait)
                elif worker := await self._start(kind, spec()):
                    either: list[asyncio.Future[Any]] = [waiter, worker.ready]
                    await asyncio.wait(either, return_when="FIRST_COMPLETED")
                    if not (waiter.done() or worker.ready.result()):
                        self.dismiss(worker)
                        return None
            return waiter.result()
        finally:
            waiter.cancel()

    async def ask_once(self, spec: WorkerSpec, request: SignatureRequest) -> Reply | None:
        """Ask a new worker, which is then killed with whatever it has started."""
        async with self._single_uses:
            worker = Link(spec, lambda _: None)
            try:
                await worker.connect()
                # A link sets the result of its reply, so that must never be cancelled.
                is_ready = await asyncio.shield(worker.ready)
                return await asyncio.shield(worker.ask(request)) if is_ready else None
            finally:
                signal_group(worker.pid, signal.SIGKILL)
                worker.close()

    def rest(self, worker: Link) -> None:
        """Take back a worker that is free."""
        if not worker.is_fit:
            self.dismiss(worker)
            return
        waiting = self._waiting[self._workers[worker]]
        while waiting:
            if not (waiter := waiting.popleft()).done():
                waiter.set_result(worker)
                return
        loop = asyncio.get_running_loop()
        self._idle[worker] = loop.call_later(IDLE_SECONDS, self.dismiss, worker)
        if len(self._idle) > self.machine.settings.node["slots"]:
            self.dismiss(next(iter(self._idle)))

    def dismiss(self, worker: Link) -> None:
        if timer := self._idle.pop(worker, None):
            timer.cancel()
        if self._workers.pop(worker, None):
            worker.close()

    def retire_all(self) -> None:
        """Let every worker go once it is idle, so that later jobs import their code anew."""
        self._next_start.clear()
        for worker in self._workers:
            worker.is_fit = False
        for worker in list(self._idle):
            self.dismiss(worker)

    def close(self) -> None:
        for worker in list(self._workers):
            self.dismiss(worker)

    async def _start(self, kind: object, spec: WorkerSpec) -> Link:
        self._next_start[kind] = time.monotonic() + BETWEEN_STARTS / max(1, _CORES // 2)
        worker = Link(spec, partial(self._on_reply, kind))
        self._workers[worker] = kind
        await worker.connect()
        return worker

    def _on_reply(self, kind: object, worker: Link) -> None:
        reply = worker.reply.result()
        is_short = reply and reply.seconds < SHORT * len(reply.outcomes)
        if is_short and list(self._workers.values()).count(kind) >= _CORES // 2:
            self._next_start[kind] = time.monotonic() + BETWEEN_STARTS
        self.rest(worker)
