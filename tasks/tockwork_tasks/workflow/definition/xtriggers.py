"""Reads the xtriggers that the graph uses: `label = function(arguments):interval`."""

import re
from collections.abc import Iterable
from typing import Any

from tockwork_server.errors import Invalid, did_you_mean, quoted
from tockwork_tasks.workflow.cycling.cycling import Cycling
from tockwork_tasks.workflow.definition.faults import at
from tockwork_tasks.workflow.definition.model import Dependency, Xtrigger
from tockwork_tasks.workflow.definition.names import check_length
from tockwork_tasks.workflow.definition.parameters import interpolated
from tockwork_tasks.workflow.reader import values
from tockwork_tasks.workflow.reader.tree import Place, Section

WALL_CLOCK, WORKFLOW_STATE = "wall_clock", "workflow_state"
DEFAULT_INTERVAL = 10.0
TEMPLATE_VARIABLES = (
    *("point", "name", "id", "workflow", "user_name", "debug"),
    *("workflow_run_dir", "workflow_share_dir", "workflow_work_dir"),
    *("workflow_name", "suite_name", "suite_run_dir", "suite_share_dir"),
)

_CALL = re.compile(r"(\w+)\s*\((.*)\)(?:\s*:([^()]*))?", re.DOTALL)
_ARGUMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|[^,])+""")
_KEYWORD = re.compile(r"(\w+)\s*=(.*)", re.DOTALL)
_WORDS = {"True": True, "true": True, "False": False, "false": False, "None": None}
_STATE = (
    "workflow_task_id",
    "offset",
    "flow_num",
    "is_trigger",
    "is_message",
    "alt_cylc_run_dir",
    "accept_pre_start_tasks",
)
_OLD_STATE = ("workflow", "task", "point", "offset", "status", "message", "cylc_run_dir")


def used_xtriggers(
    scheduling: Section, dependencies: Iterable[Dependency], cycling: Cycling
) -> dict[str, Xtrigger]:
    declared = scheduling.section("xtriggers").settings
    sequential = bool(scheduling.value("sequential xtriggers"))
    used = {label: each.place for each in dependencies for label in each.xtriggers}
    found = {}
    for label, place in used.items():
        if label in declared:
            text, place = declared[label].value, declared[label].place
        elif label == WALL_CLOCK:
            text = "wall_clock()"
        else:
            where = place.term("[scheduling][xtriggers]", "xtriggers")
            raise place.invalid(
                f"The xtrigger {quoted(label)} is not declared in {where}."
                + did_you_mean(label, (*declared, WALL_CLOCK))
            )
        with at(place):
            check_length(label)
            if not re.fullmatch(r"\w+", label, re.ASCII) or label.startswith("_cylc"):
                raise Invalid(
                    "An xtrigger's label holds letters, digits and _, and no _cylc first."
                )
            found[label] = read_xtrigger(text, cycling, sequential, place)
    return found


def read_xtrigger(text: str, cycling: Cycling, sequential: bool, place: Place) -> Xtrigger:
    function, args, kwargs, interval = _read_call(text)
    if function == WALL_CLOCK:
        kwargs = {"offset": "PT0S", **_named(function, ("offset", "sequential"), args, kwargs)}
        args, sequential = [], True
        cycling.wall_clock(cycling.initial, str(kwargs["offset"]))
    sequential = kwargs.pop("sequential", sequential)
    if not isinstance(sequential, bool):
        raise Invalid("An xtrigger's 'sequential' is True or False.")
    if function in (WORKFLOW_STATE, "suite_state"):
        function, args, kwargs = WORKFLOW_STATE, [], _state_arguments(args, kwargs)
    return Xtrigger(function, tuple(args), kwargs, interval, sequential, place)


def _read_call(text: str) -> tuple[str, list[Any], dict[str, Any], float]:
    """The function, its arguments, its keywords and the seconds between calls."""
    call = _CALL.fullmatch(text)
    if not call:
        raise Invalid(f"{quoted(text)} is no xtrigger. Write function(arguments):PT10S.")
    args, kwargs = [], {}
    for item in filter(None, map(str.strip, _ARGUMENT.findall(call[2]))):
        if keyword := _KEYWORD.fullmatch(item):
            kwargs[keyword[1]] = _argument(keyword[2].strip())
        else:
            args.append(_argument(item))
    try:
        interval = values.duration((call[3] or "").strip())
    except ValueError as error:
        raise Invalid(f"The xtrigger's interval: {error}") from None
    return call[1], args, kwargs, DEFAULT_INTERVAL if interval is None else interval


def _argument(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if re.fullmatch(r"[+-]?[0-9]{1,99}", text):
        return int(text)
    if re.fullmatch(r"[+-]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][+-]?[0-9]{1,2})?", text):
        return float(text)
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1]
    for name in re.findall(r"%\((\w*)\)", text):
        if name not in TEMPLATE_VARIABLES:
            raise Invalid(
                f"%({name})s is not a template variable of xtriggers."
                + did_you_mean(name, TEMPLATE_VARIABLES)
            )
    if "%(" in text and interpolated(text, dict.fromkeys(TEMPLATE_VARIABLES, "")) is None:
        raise Invalid(f"{quoted(text)} is a broken template. Write %(point)s, and %% for %.")
    return text


def _named(
    function: str, names: tuple[str, ...], args: list[Any], kwargs: dict[str, Any]
) -> dict[str, Any]:
    if len(args) > len(names):
        raise Invalid(f"{function} takes at most {len(names)} arguments.")
    for name in kwargs:
        if name not in names:
            raise Invalid(f"{function} has no argument {quoted(name)}.{did_you_mean(name, names)}")
        if name in names[: len(args)]:
            raise Invalid(f"{function} is given {name} twice.")
    return dict(zip(names, args, strict=False)) | kwargs


def _state_arguments(args: list[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    """The keywords of today's workflow_state, also for a call in the form before Cylc 8.3."""
    kwargs = {"workflow" if name == "suite" else name: each for name, each in kwargs.items()}
    if "//" in str(args[0] if args else "") or not ({"task", "point"} & set(kwargs) or args[2:]):
        named = _named(WORKFLOW_STATE, _STATE, args, kwargs)
        if not re.fullmatch(r"[^:]+//[^/]+/[^/]+", str(named.get("workflow_task_id"))):
            raise Invalid(
                "workflow_state needs a task's full id, as in other//%(point)s/task:succeeded."
            )
        return named
    old = _named(WORKFLOW_STATE, _OLD_STATE, args, kwargs)
    if not all(name in old for name in _OLD_STATE[:3]):
        raise Invalid("This form of workflow_state needs workflow, task and point.")
    selector = old.get("message") or old.get("status") or "succeeded"
    named = {
        "workflow_task_id": f"{old['workflow']}//{old['point']}/{old['task']}:{selector}",
        "offset": old.get("offset"),
        "is_message": bool(old.get("message")),
        "alt_cylc_run_dir": old.get("cylc_run_dir"),
    }
    return {name: each for name, each in named.items() if each}
