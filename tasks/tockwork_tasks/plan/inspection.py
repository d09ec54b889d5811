"""Finds the faults of a plan that show without the store: names, schemas, roles and references."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from tockwork_schemas import Schema, load_type
from tockwork_server.errors import Forbidden, Invalid, Refusal, did_you_mean, quoted
from tockwork_server.parts import Parts
from tockwork_server.registry import Registry, Task
from tockwork_server.roles import Caller
from tockwork_server.validation import Checker, path_text
from tockwork_tasks.plan import references
from tockwork_tasks.plan.interpreter import (
    UNKNOWN,
    Interpreter,
    LimitReached,
    Unknown,
    require_data,
)
from tockwork_tasks.plan.model import MOST_FAULTS, Fault, Plan, Step
from tockwork_tasks.plan.references import JsonPath
from tockwork_tasks.plan.value_kinds import ValueKind, commands_in, kind_at


class Inspection:
    """`vars` are those of one run. With None, all that depends on a variable or an item is left."""

    def __init__(
        self, hub: Parts, caller: Caller, document: dict[str, Any], vars: dict[str, Any] | None
    ) -> None:
        self._hub = hub
        self._earlier: dict[str, Step] = {}
        self._used: set[str] = set()
        self.faults = [Fault(None, each) for each in _checker("plan").faults(document)]
        if self.faults:
            document = _sound_part(document)
        steps = [self._read(number, step) for number, step in enumerate(document["steps"], 1)]
        declared = document.get("vars", {})
        self.plan = Plan(steps, declared | (vars or {}), document.get("atomic", False))
        self._interpreter = Interpreter(hub, caller, self.plan)
        if vars is None:
            self._interpreter.vars = UNKNOWN
        self._inspect_steps()
        if not self.faults:
            self._refuse_unused(vars or {}, [*declared, *self._used])
        self.faults.sort(key=lambda fault: fault.step.number if fault.step else 0)

    def _read(self, number: int, given: Any) -> Step:
        """A step that lacks the format's form is kept only by its names."""
        fields = given if isinstance(given, dict) else {}
        refusals = list(_checker("step").faults(given)) if given is fields else [_NO_STEP]
        if not refusals:
            return Step(number, **given)
        id = fields.get("id")
        step = Step(number, str(fields.get("task", "?")), id=id if isinstance(id, str) else None)
        self.faults += [Fault(step, refusal) for refusal in refusals]
        return step

    def _inspect_steps(self) -> None:
        malformed = {fault.step.number for fault in self.faults if fault.step}
        for step in self.plan.steps:
            if len(self.faults) >= MOST_FAULTS:
                return
            try:
                if step.number not in malformed:
                    self.faults += [Fault(step, refusal) for refusal in self._faults_of(step)]
            except Refusal as refusal:
                self.faults.append(Fault(step, refusal))
                if isinstance(refusal, LimitReached):
                    return
            if step.id:
                self._earlier.setdefault(step.id, step)

    def _refuse_unused(self, given: dict[str, Any], known: list[str]) -> None:
        for name in sorted(set(given).difference(known))[:20]:
            message = f"The plan has no variable {quoted(name)}.{did_you_mean(name, known[:200])}"
            self.faults.append(Fault(None, Invalid(message, field="vars")))

    def _faults_of(self, step: Step) -> Iterator[Refusal]:
        task = self._hub.service(Registry).find(step.task)
        caller = self._interpreter.caller_of(step)
        caller.require(task.role, task.name, field="task")
        found = [*self._misplaced(step, task), *self._bad_references(step)]
        if found := found or self._bad_calls(step, task):
            yield from found
            return
        for name in commands_in(step.task, step.args):  # a reference may have hidden these
            if job_type := self._hub.job_types.get(name):
                job_type.require_role(caller, field="args")

    def _misplaced(self, step: Step, task: Task) -> Iterator[Refusal]:
        if step.id in self._earlier:
            first = self._earlier[step.id].number
            yield Invalid(f"Step {first} has the id {step.id!r} already.", field="id")
        if task.schema.get("secret"):
            yield Invalid(
                f"{task.name} gives a secret, which a run would store. Call it directly.",
                field="task",
            )
        if task.schema.get("in_person"):
            yield Invalid(f"Only a person calls {task.name}, and never a plan.", field="task")
        if step.wait and (task.schema.get("waits") or not task.handler.work):
            cause = "waits by itself" if task.schema.get("waits") else "starts nothing to wait for"
            yield Invalid(f"{task.name} {cause}. Remove wait.", field="wait")
        if "wait" in step.args and task.handler.work and not task.schema.get("waits"):
            yield Invalid("Write wait beside task, and not in args.", field="args.wait")
        if self.plan.atomic and (step.wait or task.schema.get("waits")):
            yield Invalid(
                "An atomic plan is one transaction, so it cannot wait, as this step does. "
                "Remove the step, or atomic.",
                field="task",
            )
        if self.plan.atomic and step.continue_on_error:
            yield Invalid(
                "An atomic plan is all or nothing. Remove continue_on_error, or atomic.",
                field="continue_on_error",
            )
        if isinstance(step.for_each, str) and not references.whole_name(step.for_each):
            yield Invalid(
                "for_each is a list, or one reference to a list, such as ${vars.files}.",
                field="for_each",
            )

    def _bad_references(self, step: Step) -> Iterator[Refusal]:
        for path, text in step.texts():
            in_args = path[0] == "args"
            types = self._hub.job_types
            kind = kind_at(types, step.task, step.args, path[1:]) if in_args else ValueKind.DATA
            if kind is ValueKind.PLAN:
                continue
            has_item = in_args and step.for_each is not None
            try:
                require_data(kind, path[1:], text)
                if has_item and not kind.is_code and "${item}" in text.replace("$${", ""):
                    raise Invalid("${item} has no dot, so it is no reference. Write ${each.item}.")
                for name in references.names_in(text):
                    self._check_reference(name, has_item)
            except Refusal as refusal:
                refusal.field = path_text(path)
                yield refusal

    def _check_reference(self, name: str, has_item: bool) -> None:
        root, first, *rest = references.keys_of(name)
        if root == "vars":
            self._used.add(first)
            if self._interpreter.vars is not UNKNOWN and first not in self.plan.vars:
                hint = did_you_mean(first, list(self.plan.vars)[:200])
                raise Invalid(f"${{{name}}} has no value.{hint} Give it in vars, or with --var.")
        elif root == "steps":
            if first not in self._earlier:
                hint = did_you_mean(first, list(self._earlier)[-200:])
                raise Invalid(f"${{{name}}} needs an earlier step with the id {first!r}.{hint}")
            _require_in_schema(name, self._result_schema(self._earlier[first]), rest)
        elif root != "each":
            raise Invalid(
                f"${{{name}}} must begin with vars, steps or each."
                f"{did_you_mean(root, references.ROOTS)} For the plain text, write $${{."
            )
        elif not has_item:
            raise Invalid(f"${{{name}}} has a value only in the args of a step with for_each.")
        elif first not in ("item", "index"):
            raise references.missing(name, first, ["item", "index"])

    def _result_schema(self, step: Step) -> Schema:
        result: Schema = {}
        with suppress(Refusal):
            result = self._hub.service(Registry).find(step.task).schema["result"]
        if step.for_each is None:
            return result
        lists = {"results": {"type": "array", "items": result}, "failed": {}, "errors": {}}
        return {"properties": lists, "additionalProperties": False}

    def _bad_calls(self, step: Step, task: Task) -> list[Refusal]:
        """The faults of the first call that has any."""
        items: list[tuple[Any, Any]] = [(UNKNOWN, UNKNOWN)]
        if self._interpreter.vars is not UNKNOWN:
            with suppress(Unknown):
                items = list(enumerate(self._interpreter.items(step))) or items
        for index, item in items:
            unknown: list[JsonPath] = []
            try:
                args = self._interpreter.arguments(step, index, item, unknown)
                found = self._bad_arguments(step, task, args, list(map(path_text, unknown)))
            except LimitReached:
                raise
            except Refusal as refusal:
                found = [refusal]
            if found:
                return [in_step(step, index, refusal) for refusal in found]
        return []

    def _bad_arguments(
        self, step: Step, task: Task, args: dict[str, Any], unknown: list[str]
    ) -> list[Refusal]:
        """`unknown` has the places where a reference still stands, which prove nothing."""
        required = {"name", *task.schema["args"].get("required", ())}
        known = {key: args[key] for key in args if key in required or key not in unknown}
        try:
            task.admit(self._hub, self._interpreter.caller_of(step), known)
        except Refusal as refusal:
            against_schema: list[Refusal] = list(task.checker.faults(known))
            sure = [each for each in against_schema if each.field not in unknown]
            return sure if against_schema or _may_stem_from(refusal, unknown) else [refusal]
        return []


def _may_stem_from(refusal: Refusal, unknown: list[str]) -> bool:
    field = refusal.field or ""
    # A fault in a rule names the rule's own field, such as `minute`.
    return not isinstance(refusal, Forbidden) and any(
        field.startswith(place) or place.startswith(field) or place.endswith(".rule")
        for place in unknown
    )


_NO_STEP = Invalid('A step is an object, such as {"task": "job.list", "args": {}}.')


def in_step(step: Step, index: Any, refusal: Refusal) -> Refusal:
    """The refusal of a call, as one of its step."""
    item = f"Item {index + 1}: " if step.for_each is not None and index is not UNKNOWN else ""
    field = f"args.{refusal.field}" if refusal.field else "args"
    return type(refusal)(item + refusal.message, field=field, actions=refusal.actions)


@cache
def _checker(part: str) -> Checker:
    schema = load_type("plan")
    steps = schema["properties"]["steps"]
    if part == "step":
        return Checker(steps["items"], "key")
    properties = schema["properties"] | {"steps": steps | {"items": {}}}
    return Checker(schema | {"properties": properties}, "key")


def _sound_part(document: dict[str, Any]) -> dict[str, Any]:
    kinds = {"steps": list, "vars": dict, "atomic": bool}
    return {
        key: document[key] if isinstance(document.get(key), kind) else kind()
        for key, kind in kinds.items()
    }


def _require_in_schema(name: str, schema: Any, keys: list[str]) -> None:
    for key in keys:
        if not isinstance(schema, dict):
            return
        known = schema.get("properties", {})
        if schema.get("additionalProperties") is False and key not in known:
            raise references.missing(name, key, list(known))
        schema = schema.get("items") if key.isdigit() else known.get(key)
