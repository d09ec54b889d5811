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


def read_log(job: int) -> Action:
    return Action(f"Read the log of job {job}", "job.log", {"id": job})


def retry(job: int) -> Action:
    return Action(f"Retry job {job}", "job.retry", {"id": job})


def cancel(job: int) -> Action:
    return Action(f"Cancel job {job}", "job.cancel", {"id": job})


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


def about(subject: str, text: str) -> str:
    """A warning, said of one part of something larger."""
    message = f"{subject}: {text}"
    return warning(text.code, message, *text.actions) if isinstance(text, CodedWarning) else message


def with_warning_details(result: dict[str, Any]) -> dict[str, Any]:
    """A result that was stored has its details already, and its warnings only as text."""
    if not result.get("warnings"):
        return result
    known = {each["message"]: each for each in result.get("warning_details", ())}
    details = [known.get(text) or _details(text) for text in result["warnings"]]
    return result | {"warning_details": details}


def _details(text: str) -> dict[str, Any]:
    coded = text if isinstance(text, CodedWarning) else warning("warning", text)
    return {"code": coded.code, "message": str(text), "actions": as_json(coded.actions)}
