"""A plan under way: it turns each step into calls, with the references filled in."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from tockwork_server.errors import Invalid, Refusal, TooLarge, quoted
from tockwork_server.handlers import Call, Result
from tockwork_server.parts import Parts
from tockwork_server.registry import Registry, Task
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Tx
from tockwork_server.validation import path_text
from tockwork_tasks.plan import references
from tockwork_tasks.plan.model import MOST_STEPS, Plan, Step
from tockwork_tasks.plan.references import JsonPath
from tockwork_tasks.plan.value_kinds import ValueKind, kind_at

Operation = Callable[[Tx], Result]

MOST_CALLS = 50_000
MOST_GROWTH = 4 * 2**20  # what references add to one call
MOST_CHARACTERS = 256 * 2**20  # the arguments and results of a run


class Unknown(Exception):
    """A value that only the real run will have."""


class LimitReached(TooLarge):
    """The run has reached a limit, so no step can follow."""


UNKNOWN: Any = object()

_as_json = json.JSONEncoder(ensure_ascii=False).encode  # json.dumps would build one each time


@dataclass
class Budget:
    calls: int = 0
    characters: int = 0

    def spend(self, value: Any) -> int:
        size = size_of(value)
        self.characters += size
        return size

    def begin_call(self) -> None:
        if self.calls >= MOST_CALLS or self.characters > MOST_CHARACTERS:
            raise LimitReached(
                f"A run makes at most {MOST_CALLS:,} calls, with 256 MiB of arguments and results "
                "in all. Split the plan."
            )
        self.calls += 1


class Interpreter:
    """`results` holds those of the steps that have an id: None if a step failed without one."""

    def __init__(self, hub: Parts, caller: Caller, plan: Plan) -> None:
        self.hub = hub
        self._caller = caller
        self.plan = plan
        self.vars: Any = plan.vars
        self.results: dict[str, Any] = {}
        self.budget = Budget()
        self.guard: Callable[[str, Call, Operation, Tx], Result] | None = None

    def guarded(self, task: Task, call: Call, operation: Operation) -> Operation:
        return partial(self.guard, task.name, call, operation) if self.guard else operation

    def caller_of(self, step: Step) -> Caller:
        return self._caller.at_most(step.role)

    def remember(self, step: Step, result: Any) -> None:
        if step.id:
            self.results[step.id] = result

    def items(self, step: Step) -> Sequence[Any]:
        """What a step is called for: once, unless it has `for_each`."""
        if step.for_each is None:
            return [None]
        if isinstance(step.for_each, str):
            items = references.expand(step.for_each, lambda name: self.value_of(name, {}))
        else:
            filler = _Filler(self, {})
            items = references.rewritten(step.for_each, lambda _, text: filler.expand(text))
        if not isinstance(items, list):
            hint = " Add .items to it." if isinstance(items, dict) and "items" in items else ""
            found = quoted(references.as_text(items), 40)
            raise Invalid(f"for_each needs a list, not {found}.{hint}", field="for_each")
        if len(items) > MOST_STEPS:
            raise TooLarge(f"for_each takes at most {MOST_STEPS:,} items.", field="for_each")
        return items

    def arguments(
        self, step: Step, index: Any, item: Any, unknown: list[JsonPath] | None = None
    ) -> dict[str, Any]:
        """Given a list for them, the places of unknown values are noted and left as they are."""
        self.budget.begin_call()
        self.budget.spend(step.args)
        if step.literal:
            return step.args
        filler = _Filler(self, {"index": index, "item": item})

        def fill(path: JsonPath, text: str) -> Any:
            kind = kind_at(self.hub.job_types, step.task, step.args, path)
            if kind is ValueKind.PLAN:
                return text
            try:
                require_data(kind, path, text)
                value = filler.expand(text)
            except Unknown:
                if unknown is None:
                    raise
                unknown.append(path)
                return text
            except Refusal as refusal:
                refusal.field = path_text(path)
                raise
            return references.as_text(value) if kind is ValueKind.VARIABLE else value

        args: dict[str, Any] = references.rewritten(step.args, fill)
        return args

    def call(self, step: Step, index: int, item: Any) -> tuple[Task, Call]:
        task = self.hub.service(Registry).find(step.task)
        return task, task.admit(self.hub, self.caller_of(step), self.arguments(step, index, item))

    def value_of(self, name: str, each: dict[str, Any]) -> Any:
        root, *keys = references.keys_of(name)
        if root == "vars":
            value = self.vars
        else:
            value = (each if root == "each" else self.results).get(keys.pop(0), UNKNOWN)
        if value is UNKNOWN:
            raise Unknown
        if root == "steps" and value is None:
            raise Invalid(f"${{{name}}} has no value, because that step failed.")
        return references.look_up(name, value, keys)


class _Filler:
    """Expands the texts of one call, and bounds what that adds."""

    def __init__(self, interpreter: Interpreter, each: dict[str, Any]) -> None:
        self._interpreter = interpreter
        self._each = each
        self._added = 0

    def expand(self, text: str) -> Any:
        return references.expand(text, self._value_of)

    def _value_of(self, name: str) -> Any:
        value = self._interpreter.value_of(name, self._each)
        self._added += self._interpreter.budget.spend(value)
        if self._added > MOST_GROWTH:
            raise TooLarge("References may add at most 4 MiB to a step. Refer to a smaller part.")
        return value


def require_data(kind: ValueKind, path: JsonPath, text: str) -> None:
    if kind.is_code and (names := references.names_in(text)):
        raise Invalid(
            f"{quoted(path_text(path))} holds ${{{names[0]}}}, but it {kind.value} "
            "For the plain text, write $${."
        )


def size_of(value: Any) -> int:
    return len(_as_json(value))
