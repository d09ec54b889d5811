"""Many steps in one transaction, for an atomic plan and for a dry run."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from tockwork_server.errors import Refusal, TooLarge, Unavailable
from tockwork_server.handlers import Call, Result
from tockwork_server.registry import Registry, Task
from tockwork_server.store.transaction import Tx
from tockwork_tasks.plan.interpreter import Budget, Interpreter, Operation, Unknown
from tockwork_tasks.plan.model import MOST_STEPS, Step, StepEnd, gathered

_LONGEST_LATE_WORK = 60  # seconds
_WRITTEN_AT_ONCE = 1000


class _Admitted(NamedTuple):
    task: Task
    call: Call
    characters: int  # that it took of the budget
    series: list[Call]  # it and its neighbours that call the same task
    place: int  # in the series


class PreparedCalls:
    """The checks and the slow parts of the calls whose arguments are known, before the transaction."""

    def __init__(self) -> None:
        self._admitted: dict[tuple[int, int], _Admitted] = {}
        self._ready: dict[tuple[int, int], Operation | Refusal] = {}

    async def prepare(self, interpreter: Interpreter, steps: list[Step]) -> None:
        await asyncio.to_thread(self._admit, interpreter, steps)
        for place, (task, call, *_) in self._admitted.items():
            if _is_slow(task):
                try:
                    self._ready[place] = await _slow_part(task, call)
                except Refusal as refusal:
                    self._ready[place] = refusal

    def _admit(self, interpreter: Interpreter, steps: list[Step]) -> None:
        budget, last = interpreter.budget, None
        for step in steps:
            try:
                if interpreter.hub.service(Registry).find(step.task).schema.get("waits"):
                    raise Unknown
                for index, item in enumerate(interpreter.items(step)):
                    if len(self._admitted) == MOST_STEPS:
                        return
                    spent = budget.characters
                    task, call = interpreter.call(step, index, item)
                    series: list[Call] = last.series if last and last.task is task else []
                    last = _Admitted(task, call, budget.characters - spent, series, len(series))
                    series.append(call)
                    self._admitted[step.number, index] = last
            except (Unknown, Refusal):  # the transaction meets these again
                last = None

    def series(self, step: Step, index: int) -> list[Call] | None:
        """The calls that this one can be written with."""
        known = self._admitted.get((step.number, index))
        return known.series if known and known.task.handler.write_all else None

    def onwards(self, step: Step, index: int, most: int) -> list[Call]:
        """This call and the next of its series, if it has one."""
        series, known = self.series(step, index), self._admitted.get((step.number, index))
        return series[known.place : known.place + most] if series and known else []

    def call(
        self, interpreter: Interpreter, step: Step, index: int, item: object
    ) -> tuple[Task, Call]:
        if (known := self._admitted.get((step.number, index))) is None:
            return interpreter.call(step, index, item)
        interpreter.budget.begin_call()
        interpreter.budget.characters += known.characters
        return known.task, known.call

    def operation(self, step: Step, index: int, task: Task, call: Call) -> Operation | None:
        """None if the call has a slow part that could not be done ahead."""
        if not _is_slow(task):
            return partial(task.write if task.writes else task.read, call)
        ready = self._ready.get((step.number, index))
        if isinstance(ready, Refusal):
            raise ready
        return ready


class AtomicStepFailed(Exception):
    """A step of an atomic plan failed."""

    def __init__(self, step: Step, error: str) -> None:
        self.step = step
        self.error = error


async def atomically(interpreter: Interpreter) -> Callable[[Tx], list[StepEnd]]:
    """The operation that runs every step and gives their endings, or raises AtomicStepFailed."""
    prepared, loop = PreparedCalls(), asyncio.get_running_loop()
    await prepared.prepare(interpreter, interpreter.plan.steps)
    under_way: list[Iterator[Result]] = []  # the results of the series that has begun

    def call_once(tx: Tx, step: Step, index: int, item: object) -> StepEnd:
        if interpreter.budget.calls >= MOST_STEPS:
            raise TooLarge(f"An atomic plan makes at most {MOST_STEPS:,} calls. Split it.")
        task, call = prepared.call(interpreter, step, index, item)
        if not interpreter.guard and (series := prepared.series(step, index)):
            if call is series[0]:
                under_way[:] = [write_together(tx, task, series)]
            result = next(under_way[0])
        else:
            result = interpreter.guarded(task, call, operation_of(step, index, task, call))(tx)
        interpreter.budget.spend(result)
        return StepEnd(result)

    def operation_of(step: Step, index: int, task: Task, call: Call) -> Operation:
        """If the call uses an earlier result, the transaction has to wait for its slow part."""
        if operation := prepared.operation(step, index, task, call):
            return operation
        late = asyncio.run_coroutine_threadsafe(_slow_part(task, call), loop)
        return late.result(_LONGEST_LATE_WORK)

    def run_step(tx: Tx, step: Step) -> StepEnd:
        try:
            items = interpreter.items(step)
            endings = [call_once(tx, step, index, item) for index, item in enumerate(items)]
        except Unavailable:
            raise
        except Refusal as refusal:
            raise AtomicStepFailed(step, refusal.message) from None
        ending = endings[0] if step.for_each is None else gathered(items, endings)
        interpreter.remember(step, ending.result)
        return ending

    def run_all(tx: Tx) -> list[StepEnd]:
        interpreter.budget, interpreter.results = Budget(), {}  # an operation may be run again
        return [run_step(tx, step) for step in interpreter.plan.steps]

    return run_all


def write_together(tx: Tx, task: Task, calls: list[Call]) -> Iterator[Result]:
    """The result of each call. A refusal comes in the place of the call that is at fault."""
    for start in range(0, len(calls), _WRITTEN_AT_ONCE):
        some = calls[start : start + _WRITTEN_AT_ONCE]
        yield from write_at_once(tx, task, some) or (task.write(call, tx) for call in some)


def write_at_once(tx: Tx, task: Task, calls: list[Call]) -> list[Result]:
    """No results, and no change, if the calls must be made one by one, as to find a refusal's."""
    if task.handler.write_all and len(calls) > 1:
        try:
            with tx.savepoint():
                return task.write_all(tx, calls)
        except Unavailable:
            raise
        except Refusal:
            pass
    return []


def _is_slow(task: Task) -> bool:
    return bool(task.handler.prepare or task.handler.answer)


async def _slow_part(task: Task, call: Call) -> Operation:
    if task.writes:
        return await task.stage(call)
    result = await task.perform(call)
    return lambda _: result
