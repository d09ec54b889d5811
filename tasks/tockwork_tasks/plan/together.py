"""Many steps in one transaction, for an atomic plan and for a dry run."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from tockwork_server.errors import Refusal, TooLarge, Unavailable
from tockwork_server.handlers import Call
from tockwork_server.registry import Task
from tockwork_server.store.transaction import Tx
from tockwork_tasks.plan.model import MOST_STEPS, Ending, Step, gathered
from tockwork_tasks.plan.program import Budget, Operation, Program, Unknown

_LONGEST_LATE_WORK = 60  # seconds


class _Admitted(NamedTuple):
    task: Task
    call: Call
    characters: int  # that it took of the budget


class Ahead:
    """The checks and the slow parts of the calls whose arguments are known, before the transaction."""

    def __init__(self) -> None:
        self._admitted: dict[tuple[int, int], _Admitted] = {}
        self._ready: dict[tuple[int, int], Operation | Refusal] = {}

    async def prepare(self, program: Program, steps: list[Step]) -> None:
        await asyncio.to_thread(self._admit, program, steps)
        for place, (task, call, _) in self._admitted.items():
            if _is_slow(task):
                try:
                    self._ready[place] = await _slow_part(task, call)
                except Refusal as refusal:
                    self._ready[place] = refusal

    def _admit(self, program: Program, steps: list[Step]) -> None:
        budget = program.budget
        for step in steps:
            if program.hub.registry.find(step.task).schema.get("waits"):
                continue
            with suppress(Unknown, Refusal):  # the transaction meets these again
                for index, item in enumerate(program.items(step)):
                    if len(self._admitted) == MOST_STEPS:
                        return
                    spent = budget.characters
                    task, call = program.call(step, index, item)
                    admitted = _Admitted(task, call, budget.characters - spent)
                    self._admitted[step.number, index] = admitted

    def call(self, program: Program, step: Step, index: int, item: object) -> tuple[Task, Call]:
        if (known := self._admitted.get((step.number, index))) is None:
            return program.call(step, index, item)
        program.budget.begin_call()
        program.budget.characters += known.characters
        return known.task, known.call

    def operation(self, step: Step, index: int, task: Task, call: Call) -> Operation | None:
        """None if the call has a slow part that could not be done ahead."""
        if not _is_slow(task):
            read = task.handler.read
            return (lambda tx: read(tx, call)) if read else partial(task.write, call)
        ready = self._ready.get((step.number, index))
        if isinstance(ready, Refusal):
            raise ready
        return ready


class Undone(Exception):
    """A step of an atomic plan failed."""

    def __init__(self, step: Step, error: str) -> None:
        self.step = step
        self.error = error


async def atomically(program: Program) -> Callable[[Tx], list[Ending]]:
    """The operation that runs every step and gives their endings, or else raises Undone."""
    ahead, loop = Ahead(), asyncio.get_running_loop()
    await ahead.prepare(program, program.plan.steps)

    def call_once(tx: Tx, step: Step, index: int, item: object) -> Ending:
        if program.budget.calls >= MOST_STEPS:
            raise TooLarge(f"An atomic plan makes at most {MOST_STEPS:,} calls. Split it.")
        task, call = ahead.call(program, step, index, item)
        operation = ahead.operation(step, index, task, call)
        if operation is None:  # it uses an earlier result, so the transaction has to wait for it
            late = asyncio.run_coroutine_threadsafe(_slow_part(task, call), loop)
            operation = late.result(_LONGEST_LATE_WORK)
        result = program.guarded(task, call, operation)(tx)
        program.budget.spend(result)
        return Ending(result)

    def run_step(tx: Tx, step: Step) -> Ending:
        try:
            items = program.items(step)
            endings = [call_once(tx, step, index, item) for index, item in enumerate(items)]
        except Unavailable:
            raise
        except Refusal as refusal:
            raise Undone(step, refusal.message) from None
        ending = endings[0] if step.for_each is None else gathered(items, endings)
        program.remember(step, ending.result)
        return ending

    def run_all(tx: Tx) -> list[Ending]:
        program.budget, program.results = Budget(), {}  # an operation may be run again
        return [run_step(tx, step) for step in program.plan.steps]

    return run_all


def _is_slow(task: Task) -> bool:
    return bool(task.handler.prepare or task.handler.answer)


async def _slow_part(task: Task, call: Call) -> Operation:
    if task.writes:
        return await task.stage(call)
    result = await task.perform(call)
    return lambda _: result
