"""Advice as data. Programs read the code and the actions, so the sentences may change."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

PROPOSE = "plan.propose"


@dataclass(frozen=True)
class Action:
    """A call that mends a trouble or shows more of it, ready to send.

    Any role may be shown `args`. So they name things, and never copy a job's arguments.
    """

    label: str  # as on a button: "Retry", "Backfill 3 runs"
    task: str
    args: Mapping[str, Any] = field(default_factory=dict)

    def as_proposal(self) -> "Action":
        """The call that asks an admin to approve this one."""
        plan = {"steps": [{"task": self.task, "args": dict(self.args), "literal": True}]}
        return Action(f"Propose: {self.label}", PROPOSE, {"plan": plan, "reason": self.label})

    @property
    def proposed(self) -> "Action | None":
        """The reverse of `as_proposal`."""
        match self.args if self.task == PROPOSE else None:
            case {"plan": {"steps": [{"task": task, "args": args}]}, "reason": label}:
                return Action(label, task, args)
        return None


def as_json(actions: Iterable[Action]) -> list[dict[str, Any]]:
    return [{"label": each.label, "task": each.task, "args": dict(each.args)} for each in actions]


@dataclass(frozen=True)
class Why:
    """The answer to "why is it not running?"."""

    code: str
    reason: str
    advice: str
    actions: Sequence[Action] = ()

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"actions": as_json(self.actions)}


class CodedWarning(str):
    """An item of a result's `warnings`, which callers get as text."""

    code: str
    actions: Sequence[Action]


def warning(code: str, message: str, *actions: Action) -> CodedWarning:
    made = CodedWarning(message)
    made.code, made.actions = code, actions
    return made
