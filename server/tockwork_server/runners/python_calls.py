"""Calling a job's function in a Python worker: on its one event loop, and so that TERM unwinds it."""

import importlib
import os
import signal
import sys
import threading
from collections.abc import Coroutine
from typing import Any


class Interrupted(BaseException):
    """Raised in a function that is being ended. Like KeyboardInterrupt, it is no `Exception`."""


def find(target: str) -> Any:
    """What `module:function` names."""
    module, _, attributes = target.partition(":")
    if module not in sys.modules:
        importlib.invalidate_caches()
    function: Any = sys.modules.get(module) or importlib.import_module(module)
    for name in attributes.split("."):
        function = getattr(function, name)
    return function


class Calls:
    def __init__(self, target: str) -> None:
        self.is_interrupted = False
        self._has_left_tasks = False
        self._target = target
        self._threads = threading.active_count()
        self._loop: Any = None
        self._task: Any = None
        self._executor: Any = None
        signal.signal(signal.SIGTERM, self._interrupt)
        os.register_at_fork(after_in_child=self._leave_term_alone)

    def make(self, args: dict[str, Any]) -> Any:
        result = find(self._target)(**args)
        return self._await(result) if isinstance(result, Coroutine) else result

    def have_left_work(self) -> bool:
        """Whether a job has left a thread or a task behind, which would run into the next job."""
        return self._has_left_tasks or threading.active_count() > self._threads

    def die_if_interrupted(self) -> None:
        if self.is_interrupted:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.raise_signal(signal.SIGTERM)

    def _await(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        import asyncio  # few jobs need it, and it doubles a worker's start-up

        if self._loop is None or self._loop.is_closed():
            try:
                self._loop = asyncio.get_event_loop()  # which a module may have used already
            except RuntimeError:
                self._loop = None
            if self._loop is None or self._loop.is_closed():
                self._loop = asyncio.new_event_loop()
            self._renew_executor()
        loop = self._loop
        self._task = loop.create_task(coroutine)
        try:
            return loop.run_until_complete(self._task)
        finally:
            self._task = None
            if left := asyncio.all_tasks(loop):
                self._has_left_tasks = True
                for task in left:
                    task.cancel()
                loop.run_until_complete(asyncio.wait(left))
            if threading.active_count() > self._threads:
                self._renew_executor()

    def _renew_executor(self) -> None:
        """Its idle threads, as after a DNS lookup, would pass for a job's own."""
        from concurrent.futures import ThreadPoolExecutor

        if self._executor:
            self._executor.shutdown()
        self._executor = ThreadPoolExecutor()
        self._loop.set_default_executor(self._executor)

    def _interrupt(self, *_: object) -> None:
        """A coroutine that waits is cancelled. Code that runs or blocks gets an exception."""
        if self.is_interrupted:
            return
        self.is_interrupted = True
        if self._task is None:
            raise Interrupted
        running = sys.modules["asyncio"].current_task(self._loop)
        if running is not self._task:
            self._loop.call_soon_threadsafe(self._task.cancel)
        if running is not None:
            raise Interrupted

    def _leave_term_alone(self) -> None:
        """A job's fork dies of TERM as any process does, which multiprocessing counts on."""
        if signal.getsignal(signal.SIGTERM) == self._interrupt:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
