"""Which outputs of a task are required or optional, and what completes it."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.workflow.definition.conditions import (
    Condition,
    all_of,
    any_of,
    is_met,
    leaves,
    parse_condition,
)
from tockwork_tasks.workflow.definition.faults import at
from tockwork_tasks.workflow.definition.model import Outputs
from tockwork_tasks.workflow.definition.names import (
    EXPIRED,
    FAILED,
    FINISHED,
    SHORT_QUALIFIERS,
    STANDARD_OUTPUTS,
    SUBMIT_FAILED,
    SUBMITTED,
    SUCCEEDED,
)
from tockwork_tasks.workflow.definition.settings import TaskSettings
from tockwork_tasks.workflow.reader.tree import Place

_OPPOSITES = ((SUCCEEDED, FAILED), (SUBMITTED, SUBMIT_FAILED))
_INSTEAD_OF_RUNNING = (SUBMIT_FAILED, EXPIRED)
_PLAIN = Outputs({}, SUCCEEDED)


class OutputMark(NamedTuple):
    """How the graph names an output: with `?` or without, for the task itself or its family."""

    output: str
    optional: bool
    by_family: bool


def task_outputs(task: str, marks: Mapping[OutputMark, Place], settings: TaskSettings) -> Outputs:
    messages = settings.section("outputs")
    _check_distinct(messages, settings)
    optional = _optional(task, marks, messages)
    if SUCCEEDED not in optional and FAILED not in optional:
        optional[SUCCEEDED] = False
    written = settings.setting("completion")
    if written is None or not written.value:
        if not messages and optional == {SUCCEEDED: False}:
            return _PLAIN
        return Outputs(messages, _default_completion(optional))
    with at(written.place):
        completion = read_completion(task, written.value, messages)
        _check_agreement(task, completion, optional)
    return Outputs(messages, completion)


def overridden_outputs(task: str, defined: Outputs, settings: TaskSettings) -> Outputs:
    """An override need not agree with the graph. A completion lapses with an output that it names."""
    if not settings.overrides:
        return defined
    messages, completion = settings.section("outputs"), defined.completion
    if written := settings.value("completion"):
        with suppress(Invalid):
            completion = read_completion(task, written, messages)
    return Outputs(messages, completion)


def _check_distinct(messages: Mapping[str, str], settings: TaskSettings) -> None:
    first: dict[str, str] = {}
    for name, message in messages.items():
        if first.setdefault(message, name) != name and (twin := settings.setting("outputs", name)):
            raise twin.place.invalid(
                f"The outputs {first[message]} and {name} have the same message. Change one."
            )


def _optional(
    task: str, marks: Mapping[OutputMark, Place], custom: Mapping[str, str]
) -> dict[str, bool]:
    """Whether each output that the graph names is optional. A task's marks beat its families'."""
    own = {mark.output for mark in marks if not mark.by_family}
    optional: dict[str, bool] = {}
    places: dict[str, Place] = {}
    for (output, is_optional, by_family), place in marks.items():
        _check_declared(task, output, custom, place)
        if output in _INSTEAD_OF_RUNNING and not is_optional:
            raise place.invalid(f"{task}:{output} can only be optional. Put ? after it.")
        if by_family and output in own:
            continue
        if optional.setdefault(output, is_optional) != is_optional:
            raise place.invalid(
                f"{task}:{output} is both required and optional (see also {places[output]}). "
                "Put ? after it everywhere or nowhere; :finish makes it optional too."
            )
        places[output] = place
    for one, other in _OPPOSITES:
        if one in optional and other in optional and not (optional[one] and optional[other]):
            raise places[other if optional[one] else one].invalid(
                f"The graph uses both {task}:{one} and {task}:{other}, so both must be optional. "
                "Put ? after each."
            )
    return optional


def _check_declared(task: str, output: str, custom: Mapping[str, str], place: Place) -> None:
    if output not in STANDARD_OUTPUTS and output not in custom:
        where = place.term(f"[runtime][{task}][outputs]", f"tasks.{task}.outputs")
        raise place.invalid(
            f"{task} has no output {quoted(output)}. Declare it in {where}."
            + did_you_mean(output, (*SHORT_QUALIFIERS, *STANDARD_OUTPUTS, *custom))
        )


def _default_completion(optional: Mapping[str, bool]) -> Condition[str]:
    required = sorted(output for output, is_optional in optional.items() if not is_optional)
    ways: list[Condition[str]] = [all_of(required)]
    if optional.get(SUCCEEDED) or optional.get(FAILED):
        ways = [all_of([*required, SUCCEEDED]), FAILED]
    if optional.get(SUBMITTED) or optional.get(SUBMIT_FAILED):
        ways.append(SUBMIT_FAILED)
    if optional.get(EXPIRED):
        ways.append(EXPIRED)
    return any_of(ways)


def read_completion(task: str, text: str, custom: Collection[str]) -> Condition[str]:
    known = {output.replace("-", "_"): output for output in (*STANDARD_OUTPUTS, *custom)}

    def output(word: str) -> str:
        if word in known:
            return known[word]
        if word == FINISHED:
            raise Invalid("Write 'succeeded or failed' in place of 'finished'.")
        if word.replace("-", "_") in known:
            raise Invalid(f"Write {word.replace('-', '_')}, with _ in place of -.")
        raise Invalid(
            f"{quoted(word)} is not an output of {task}; only its outputs, 'and', 'or' and "
            f"parentheses may stand here.{did_you_mean(word, known)}"
        )

    try:
        return parse_condition(re.findall(r"[()]|[^\s()]+", text), "and", "or", output)
    except Invalid as error:
        raise Invalid(f"The completion {quoted(text)} is wrong. {error.message}") from None


def _check_agreement(task: str, completion: Condition[str], optional: dict[str, bool]) -> None:
    used = set(leaves(completion))
    after_running = used.difference(_INSTEAD_OF_RUNNING)
    implied = {FAILED: True} if optional.get(SUCCEEDED) else {}
    for output, in_graph in (implied | optional).items():
        needed = output in used and not is_met(completion, after_running - {output})
        if in_graph and needed:
            raise Invalid(
                f"{task}:{output} is optional in the graph, but its completion requires it."
            )
        if not in_graph and not needed:
            raise Invalid(
                f"{task}:{output} is required in the graph, but its completion does without it. "
                "Require it there, or put ? after it in the graph."
            )
        if output in _INSTEAD_OF_RUNNING and output not in used:
            raise Invalid(
                f"The graph allows {task}:{output}, so its completion needs "
                f"'or {output.replace('-', '_')}'."
            )
