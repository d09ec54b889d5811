"""A plan, its steps, and what can be wrong with them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from tockwork_server.errors import Forbidden, Invalid, Refusal, TooLarge
from tockwork_tasks.plan.references import JsonPath, texts_in

MOST_STEPS = 10_000
MOST_FAULTS = 1000
_FAULTS_IN_A_MESSAGE = 10


@dataclass(frozen=True)
class Step:
    number: int  # from 1
    task: str
    args: dict[str, Any] = field(default_factory=dict)
    id: str | None = None
    for_each: list[Any] | str | None = None
    continue_on_error: bool = False
    wait: bool = False  # for the end of the work that the call starts
    role: str = "admin"  # at most
    literal: bool = False  # its arguments hold no references

    @property
    def label(self) -> str:
        return f"Step {self.number} ({self.id or self.task[:80]})"

    @property
    def subject(self) -> str | None:
        return subject_of(self.args)

    def texts(self) -> Iterator[tuple[JsonPath, str]]:
        """Those that may hold a reference, each with its path in the step."""
        return texts_in({"for_each": self.for_each, "args": {} if self.literal else self.args})


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    vars: dict[str, Any]
    atomic: bool

    @classmethod
    def of(cls, document: dict[str, Any]) -> "Plan":
        """From a document in the full form that the format's schema has passed."""
        steps = [Step(number, **step) for number, step in enumerate(document["steps"], 1)]
        return cls(steps, document.get("vars", {}), document.get("atomic", False))


class StoredKey(NamedTuple):
    """A stored thing."""

    kind: str  # queue, plan, workflow or schedule
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r}"


class StepEnd(NamedTuple):
    """How a step, or its call for one item, ended. A wait that fails has a result too."""

    result: Any = None
    error: str | None = None


class Fault(NamedTuple):
    step: Step | None
    refusal: Refusal  # its field is a path within the step, or else within the plan

    @property
    def message(self) -> str:
        return f"{self.step.label}: {self.refusal}" if self.step else self.refusal.message

    def as_json(self) -> dict[str, Any]:
        where = {"step": self.step.number if self.step else None, "field": self.refusal.field}
        return where | {"kind": self.refusal.kind, "message": self.message}


def full_form(plan: Any) -> dict[str, Any]:
    """A plan as an object with `steps`. One step alone, or a list of steps, is a plan too."""
    if isinstance(plan, list):
        plan = {"steps": plan}
    elif "steps" not in plan and {"task", "args"} & set(plan):
        plan = {"steps": [plan]}
    if isinstance(plan.get("steps"), list) and len(plan["steps"]) > MOST_STEPS:
        raise TooLarge(
            f"A plan has at most {MOST_STEPS:,} steps. Split it, or use job.submit_many.",
            field="plan",
        )
    return dict(plan)


def by_kind(keys: Iterable[StoredKey]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for key in keys:
        names.setdefault(key.kind, []).append(key.name)
    return names


def literal_step(task: str, args: dict[str, Any]) -> dict[str, Any]:
    """The step that calls a task with exactly these arguments, whatever text they hold."""
    return {"task": task, "args": args} | ({"literal": True} if any(texts_in(args)) else {})


def refuse(faults: Sequence[Fault]) -> None:
    """Raise one error for all the faults, if there are any."""
    if not faults:
        return
    kinds = {type(fault.refusal) for fault in faults}
    kind = Forbidden if Forbidden in kinds else TooLarge if kinds == {TooLarge} else Invalid
    lines = [fault.message for fault in faults[:_FAULTS_IN_A_MESSAGE]]
    if more := len(faults) - len(lines):
        lines.append(f"plan.check lists these and {more} more.")
    details: dict[str, Any] = {"role": "admin"} if kind is Forbidden else {}
    listed = [fault.as_json() for fault in faults[:MOST_FAULTS]]
    raise kind("\n".join(lines), field="plan", faults=listed, **details)


def subject_of(args: dict[str, Any]) -> str | None:
    """The name of what a call is about."""
    name = args.get("workflow", args.get("name"))
    return name[:200] if isinstance(name, str) else None


def gathered(items: Sequence[Any], endings: Sequence[StepEnd]) -> StepEnd:
    """The ending of a step with `for_each`, from those of its items."""
    failures = [(item, each.error) for item, each in zip(items, endings, strict=True) if each.error]
    result = {
        "results": [each.result for each in endings if not each.error],
        "failed": [item for item, _ in failures],
        "errors": [error for _, error in failures],
    }
    if not failures:
        return StepEnd(result)
    return StepEnd(result, f"{len(failures)} of {len(items)} failed. The first: {failures[0][1]}")


class Effect(StrEnum):
    """What a call did, or in a check would do."""

    CREATED = "created"
    CHANGED = "changed"
    LEFT_ALONE = "left alone"
    DELETED = "deleted"
    RUN = "run"
    READ = "read"
    WAITED_FOR = "waited for"
    UNFORESEEN = "decided in the run"


def effect_of(result: dict[str, Any]) -> Effect | None:
    """What a put did, by its result."""
    if "changed" not in result:
        return None
    if result.get("created"):
        return Effect.CREATED
    return Effect.CHANGED if result["changed"] else Effect.LEFT_ALONE


def tally(effects: Sequence[str]) -> str:
    return ", ".join(f"{count} {effect}" for effect, count in Counter(effects).items())
