"""Tries a plan in transactions that are undone, to learn what each step would do."""

import asyncio
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile, zip_longest
from typing import Any

from tockwork_server import advice
from tockwork_server.errors import Forbidden, Invalid, Refusal, TooLarge, Unavailable
from tockwork_server.handlers import Call, Result
from tockwork_server.parts import Parts
from tockwork_server.registry import Registry, Task
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Tx
from tockwork_tasks.plan.inspection import Inspection, in_step
from tockwork_tasks.plan.interpreter import Interpreter, Unknown
from tockwork_tasks.plan.model import (
    MOST_FAULTS,
    MOST_STEPS,
    Effect,
    Fault,
    Plan,
    Step,
    StepEnd,
    effect_of,
    gathered,
    subject_of,
    tally,
)
from tockwork_tasks.plan.together import PreparedCalls, write_at_once

CALLS_AT_ONCE = 500  # every other writer waits for them


@dataclass
class Findings:
    plan: Plan
    faults: list[Fault]  # the plan is refused for these
    failures: list[Fault] = field(default_factory=list)  # as things stand, a run would stop here
    effects: dict[int, str] = field(default_factory=dict)
    subjects: dict[int, str | None] = field(default_factory=dict)
    warnings: dict[str, None] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        found = [*self.faults, *self.failures]
        found.sort(key=lambda fault: fault.step.number if fault.step else 0)
        errors = {each.step.number: each.refusal.message for each in reversed(found) if each.step}
        steps = [
            {
                "step": step.number,
                "id": step.id,
                "task": step.task,
                "subject": self.subjects.get(step.number, step.subject),
                "state": "failed" if step.number in errors else "succeeded",
                "effect": None if step.number in errors else self.effects.get(step.number),
                "result": None,
                "error": errors.get(step.number),
            }
            for step in self.plan.steps
        ]
        return {
            "id": None,
            "state": "failed" if found else "succeeded",
            "steps": steps,
            "faults": [fault.as_json() for fault in found[:MOST_FAULTS]],
            "warnings": list(self.warnings)[:MOST_FAULTS],
        }


async def dry_run_of(
    hub: Parts, caller: Caller, document: dict[str, Any], vars: dict[str, Any]
) -> Findings:
    inspection = await asyncio.to_thread(Inspection, hub, caller, document, vars)
    plan, faults = inspection.plan, inspection.faults
    if len(faults) >= MOST_FAULTS or any(isinstance(each.refusal, TooLarge) for each in faults):
        return Findings(plan, faults)
    faulty = {fault.step.number for fault in faults if fault.step}
    prepared = PreparedCalls()
    sound = [step for step in plan.steps if step.number not in faulty]
    await prepared.prepare(Interpreter(hub, caller, plan), sound)
    dry_run = _DryRun(Interpreter(hub, caller, plan), prepared, Findings(plan, faults), faulty)
    while dry_run.steps_left:
        await hub.store.write(lambda tx: tx.dry_run(dry_run.go_on))
    return dry_run.findings


class _Full(Exception):
    """The transaction has made its share of the calls."""


class _DryRun:
    def __init__(
        self,
        interpreter: Interpreter,
        prepared: PreparedCalls,
        findings: Findings,
        faulty: set[int],
    ) -> None:
        self.findings = findings
        self.steps_left = deque(interpreter.plan.steps)
        self._interpreter = interpreter
        self._prepared = prepared
        self._faulty = faulty
        self._items: Sequence[Any] = ()  # of the step under way
        self._results: list[dict[str, Any]] = []  # of those items, so far
        self._last_call = 0  # of this transaction
        self._tried: dict[int, Result | None] = {}  # with an earlier call, by the call's `id`
        self._written: set[str | None] = set()  # subjects that a slow part saw as they were before
        self._unsure: set[str | None] = set()  # subjects of the steps that were left out or undone
        self._in_step_with_a_run = True  # no wait, and no step left out or undone, so far

    def go_on(self, tx: Tx) -> None:
        """Try the next calls. What earlier transactions did is undone, so nothing builds on it."""
        if self._last_call:
            self._unsure |= self._written
            self._interpreter.results = {}
            self._in_step_with_a_run = False
        self._last_call, self._tried = self._interpreter.budget.calls + CALLS_AT_ONCE, {}
        with suppress(_Full):
            while self.steps_left:
                if self.steps_left[0].number in self._faulty:
                    self._leave_out(self.steps_left[0])
                else:
                    self._try_step(tx, self.steps_left[0])
                self.steps_left.popleft()
                self._results = []

    def _leave_out(self, step: Step) -> None:
        self._unsure.add(self.findings.subjects.get(step.number, step.subject))
        self._in_step_with_a_run = False

    def _try_step(self, tx: Tx, step: Step) -> None:
        task = self._interpreter.hub.service(Registry).find(step.task)
        effect: str = Effect.UNFORESEEN
        results, begun_earlier = self._results, bool(self._results)
        try:
            if task.schema.get("waits"):
                effect = Effect.RUN if task.writes else Effect.WAITED_FOR
                raise Unknown
            if not begun_earlier:
                self._items = self._interpreter.items(step)
            for index in range(len(results), len(self._items)):
                results.append(self._try_call(tx, step, index, self._items[index]))
        except Unavailable:
            raise
        except Unknown:
            self._leave_out(step)
        except Refusal as refusal:
            self._judge(step, in_step(step, len(results), refusal))
            self._leave_out(step)
        else:
            effect = self._note(step, task, results)
            if step.wait:  # its result will be that of the work's end
                self._in_step_with_a_run = False
            elif step.for_each is None:
                self._interpreter.remember(step, results[0])
            elif not begun_earlier:
                self._interpreter.remember(
                    step, gathered(self._items, [*map(StepEnd, results)]).result
                )
        self.findings.effects[step.number] = effect

    def _try_call(self, tx: Tx, step: Step, index: int, item: Any) -> dict[str, Any]:
        if self._interpreter.budget.calls >= MOST_STEPS:
            raise Unknown
        if self._interpreter.budget.calls >= self._last_call:
            raise _Full
        task, call = self._prepared.call(self._interpreter, step, index, item)
        subject = subject_of(call.args)
        if step.for_each is None:
            self.findings.subjects[step.number] = subject
        if not self._is_sure(call):
            raise Unknown
        try:
            operation = self._prepared.operation(step, index, task, call)
        except Refusal as refusal:
            if subject in self._written and not self._interpreter.plan.atomic:
                raise Unknown from refusal
            raise
        if operation is None:
            raise Unknown
        if id(call) not in self._tried:
            self._try_series(tx, step, index, task)
        if (result := self._tried.get(id(call))) is None:
            with tx.savepoint():
                result = operation(tx)
        if task.writes and subject is not None:
            self._written.add(subject)
        self._interpreter.budget.spend(result)
        return result

    def _is_sure(self, call: Call) -> bool:
        subject = subject_of(call.args)
        return subject is None or subject not in self._unsure

    def _try_series(self, tx: Tx, step: Step, index: int, task: Task) -> None:
        room = self._last_call - self._interpreter.budget.calls + 1
        calls = list(takewhile(self._is_sure, self._prepared.onwards(step, index, room)))
        self._tried = dict(zip_longest(map(id, calls), write_at_once(tx, task, calls)))

    def _judge(self, step: Step, refusal: Refusal) -> None:
        # What is missing now, or in the way, may not be by the time that the step runs.
        is_fault = isinstance(refusal, Invalid | Forbidden | TooLarge)
        if is_fault and not (step.continue_on_error or self._needs_a_run(step)):
            self.findings.faults.append(Fault(step, refusal))
        elif self._in_step_with_a_run and not step.continue_on_error:
            self.findings.failures.append(Fault(step, refusal))
        else:
            message = f"{step.label} would fail as things stand: {refusal}"
            self.findings.warnings[advice.warning("would_fail", message, *refusal.actions)] = None

    @staticmethod
    def _needs_a_run(step: Step) -> bool:
        """Whether it uses results, which in a dry run are those of work that never began."""
        return "${steps." in repr((step.args, step.for_each))

    def _note(self, step: Step, task: Task, results: list[dict[str, Any]]) -> str:
        for result in results:
            for warning in result.get("warnings", ()):
                self.findings.warnings[advice.about(step.label, warning)] = None
        usual = Effect.RUN if task.writes else Effect.READ
        usual = Effect.DELETED if task.name.endswith(".delete") else usual
        effects = [effect_of(result) or usual for result in results]
        return effects[0] if step.for_each is None else tally(effects) or "no items"
