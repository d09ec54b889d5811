"""Takes one run through its steps. Each step's result is committed with its effect."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any, TypeVar

from tockwork_server import events
from tockwork_server.errors import Conflict, Internal, Refusal, Unavailable
from tockwork_server.handlers import Call, Result
from tockwork_server.jobs import queries as job_table
from tockwork_server.parts import Parts
from tockwork_server.registry import Task
from tockwork_server.store.columns import storable
from tockwork_server.store.transaction import Reader, Tx
from tockwork_tasks.plan import queries, runs
from tockwork_tasks.plan.interpreter import Budget, Interpreter, LimitReached, size_of
from tockwork_tasks.plan.model import Plan, Step, StepEnd, gathered, subject_of
from tockwork_tasks.plan.rows import RunRow
from tockwork_tasks.plan.targets import if_as_approved
from tockwork_tasks.plan.together import AtomicStepFailed, atomically

log = logging.getLogger(__name__)
T = TypeVar("T")

_GOOD_ENDS = ("succeeded", "completed", "stopped")
_LONGEST_ERROR = 2000


class Superseded(Exception):
    """The run was cancelled, or another driver has it."""


class Driver:
    _run: RunRow
    _interpreter: Interpreter

    def __init__(self, hub: Parts, id: int, epoch: int) -> None:
        self._hub = hub
        self._id = id
        self._epoch = epoch
        self._turn = 0
        self._begun: Result | None = None
        self._endings: list[StepEnd] = []  # of the items of the step under way
        self._subject: str | None = None

    async def drive(self) -> None:
        await self._hub.store.read(self._load)
        run = self._run
        if (run.state, run.epoch) != ("running", self._epoch):
            raise Superseded
        try:
            if run.atomic:
                await self._run_at_once()
                return
            for step in self._interpreter.plan.steps[run.done :]:
                await self._run_step(step)
            await self._commit(lambda tx: runs.end(self._hub, tx, run, "succeeded"))
        except _Stopped:
            return

    def _load(self, db: Reader) -> None:
        self._run = run = queries.run(db, self._id)
        self._turn = run.turn
        plan = Plan.of(queries.document(db, run.id))
        self._interpreter = Interpreter(self._hub, runs.caller_of(run), plan)
        self._interpreter.results = queries.named_results(db, run.id, run.done)
        self._interpreter.budget = Budget(run.calls, run.characters)
        if queries.expected(db, run.id) is not None:
            self._interpreter.guard = partial(if_as_approved, run.id)
        self._endings = queries.item_endings(db, run.id)
        if step := queries.step(db, run.id, run.done + 1):
            self._begun = step.begun

    async def _run_at_once(self) -> None:
        steps = self._interpreter.plan.steps

        def succeed(tx: Tx) -> None:
            ended = list(zip(steps, run_all(tx), strict=True))
            queries.change_steps(tx, self._id, {s.number: self._columns(s, e) for s, e in ended})
            queries.change_run(tx, self._id, done=len(steps))
            runs.end(self._hub, tx, self._run, "succeeded")

        def fail(undone: AtomicStepFailed, tx: Tx) -> None:
            for step in steps[: undone.step.number - 1]:
                queries.change_step(tx, self._id, step.number, state="undone")
            self._fail(tx, undone.step, StepEnd(error=undone.error))

        run_all = await atomically(self._interpreter)
        try:
            await self._commit(succeed)
        except AtomicStepFailed as undone:
            await self._commit(partial(fail, undone))

    async def _run_step(self, step: Step) -> None:
        self._subject = None
        try:
            if step.for_each is None:
                ending = await self._call(step, 0, None, partial(self._close, step))
            else:
                ending = await self._run_items(step)
        except LimitReached as exhausted:
            stop = StepEnd(error=exhausted.message)
            await self._commit(lambda tx: self._fail(tx, step, stop))
            raise _Stopped from None
        if _stops(step, ending):
            raise _Stopped
        self._interpreter.remember(step, ending.result)
        self._endings = []

    async def _run_items(self, step: Step) -> StepEnd:
        try:
            items = self._interpreter.items(step)
        except Refusal as refusal:
            return await self._commit(partial(self._close, step, StepEnd(error=refusal.message)))
        for index in range(len(self._endings), len(items)):
            close = partial(self._close_item, step, index, len(items))
            ending = await self._call(step, index, items[index], close)
            if _stops(step, ending):
                return ending
            if ending.error:
                self._interpreter.budget.spend(items[index])
            self._endings.append(ending)
        return await self._commit(partial(self._close, step, gathered(items, self._endings)))

    async def _call(
        self, step: Step, index: int, item: Any, close: Callable[[StepEnd, Tx], StepEnd]
    ) -> StepEnd:
        """Make one call, and commit its ending through `close`."""
        begun, self._begun = self._begun, None
        try:
            task, call = self._interpreter.call(step, index, item)
            self._subject = subject_of(call.args) if step.for_each is None else None
            if task.name == "plan.run" and "wait" not in call.given:
                call.args["wait"] = None
            if task.name == "job.wait":
                await self._require_followed(call.args["id"])
            if not task.writes:
                ending = _judged(task, call, await task.perform(call))
            elif step.wait:
                ending = await self._see_through(step, task, call, begun)
            elif task.handler.finish:
                begun = begun or await self._begin(step, task, call)
                ending = _judged(task, call, await task.finish(call, begun))
            else:
                write = self._interpreter.guarded(task, call, await task.stage(call))
                ending = await self._commit(lambda tx: close(StepEnd(write(tx)), tx))
                self._interpreter.budget.spend(ending.result)
                return ending
        except (Unavailable, Superseded, LimitReached):
            raise
        except Refusal as refusal:
            ending = StepEnd(error=refusal.message)
        except Exception:
            log.exception("Step %d of the plan run %d failed", step.number, self._id)
            ending = StepEnd(error=Internal().message)
        self._interpreter.budget.spend(ending.result)
        ending = ending._replace(error=ending.error and storable(ending.error[:_LONGEST_ERROR]))
        return await self._commit(partial(close, ending))

    async def _see_through(
        self, step: Step, task: Task, call: Call, begun: Result | None
    ) -> StepEnd:
        started = await task.finish(call, begun or await self._begin(step, task, call))
        if task.name in ("job.submit", "job.retry"):
            await self._require_followed(started["id"])
        outcome = await task.follow(call, started)
        failure = None if outcome.state == "succeeded" else f"It ended as {outcome.state}."
        return StepEnd(started | (outcome.result or {}), failure and (outcome.error or failure))

    async def _require_followed(self, id: int) -> None:
        """A temporary Hub leaves older jobs alone, so with no other node this wait would not end."""
        hub = self._hub
        if hub.tenure.leaves_alone(id) and not await hub.store.read(
            lambda db: job_table.get(db, id).is_final or hub.node.peers(db)
        ):
            raise Conflict(f"Job {id} goes on only once `tockwork serve` runs. Start that first.")

    async def _begin(self, step: Step, task: Task, call: Call) -> Result:
        """The write of a task that then waits. After a restart only the wait is done again."""
        write = self._interpreter.guarded(task, call, await task.stage(call))
        if isinstance(call.prepared, runs.Launch):
            call.prepared.awaited = call.args["wait"] is None

        def begin(tx: Tx) -> Result:
            result = write(tx)
            queries.change_step(tx, self._id, step.number, begun=result)
            return result

        return await self._commit(begin)

    def _close(self, step: Step, ending: StepEnd, tx: Tx) -> StepEnd:
        if _stops(step, ending):
            self._fail(tx, step, ending)
            return ending
        self._record(tx, step, ending, begun=None)
        if step.for_each is not None:
            queries.drop_items(tx, self._id)
        queries.change_run(tx, self._id, done=step.number)
        events.emit(tx, "plan.changed", id=self._id, state="running")
        return ending

    def _close_item(self, step: Step, index: int, total: int, ending: StepEnd, tx: Tx) -> StepEnd:
        if _stops(step, ending):
            queries.change_step(tx, self._id, step.number, items_total=total)
            self._fail(tx, step, ending._replace(error=f"Item {index + 1}: {ending.error}"))
            return ending
        queries.add_item(tx, self._id, index, ending)
        progress = {"items_done": index + 1, "items_total": total, "begun": None}
        queries.change_step(tx, self._id, step.number, **progress)
        return ending

    def _fail(self, tx: Tx, step: Step, ending: StepEnd) -> None:
        """A resume makes the call of a step with `wait` again. Any other only waits again."""
        self._record(tx, step, ending, **({"begun": None} if step.wait else {}))
        runs.end(self._hub, tx, self._run, "failed", f"{step.label}: {ending.error}")

    def _record(self, tx: Tx, step: Step, ending: StepEnd, **values: Any) -> None:
        queries.change_step(tx, self._id, step.number, **self._columns(step, ending), **values)

    def _columns(self, step: Step, ending: StepEnd) -> dict[str, Any]:
        values = ending._asdict() | {"subject": self._subject or step.subject}
        if step.for_each is not None and "results" in (ending.result or ()):
            count = len(ending.result["results"]) + len(ending.result["failed"])
            values |= {"items_done": count, "items_total": count}
        state = "failed" if ending.error else "succeeded"
        return values | {"state": state, "size": size_of(ending.result)}

    async def _commit(self, operation: Callable[[Tx], T]) -> T:
        """Commit, unless anything else has moved the run on since this driver last did."""
        turn, spent = self._turn, asdict(self._interpreter.budget)

        def guarded(tx: Tx) -> T:
            if not queries.take_turn(tx, self._id, self._epoch, turn, **spent):
                raise Superseded
            return operation(tx)

        result = await self._hub.store.write(guarded)
        self._turn += 1
        return result


class _Stopped(Exception):
    """A step failed, and that is recorded."""


def _stops(step: Step, ending: StepEnd) -> bool:
    return ending.error is not None and not step.continue_on_error


def _judged(task: Task, call: Call, result: Result) -> StepEnd:
    """A wait fails unless what it waited for ended well."""
    waited = task.schema.get("waits") and (not task.writes or call.args.get("wait", 0) != 0)
    state = result.get("state")
    if not waited or state is None or state in _GOOD_ENDS:
        return StepEnd(result)
    kind = task.name.partition(".")[0]
    what = f"The {kind} {result.get('id') or result.get('name') or 'to check'}"
    if state in ("queued", "running"):
        return StepEnd(result, f"{what} was still {state} when the wait ran out.")
    why = result.get("error") or result.get("reason") or ""
    return StepEnd(result, f"{what} ended as {state}. {why}".strip())
