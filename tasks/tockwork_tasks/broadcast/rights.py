"""What a caller who is no admin may broadcast: nothing that leads to a shell."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tockwork_server.errors import did_you_mean, quoted
from tockwork_server.roles import Caller
from tockwork_tasks.broadcast.evaluated import Evaluated, evaluated
from tockwork_tasks.broadcast.values import Value
from tockwork_tasks.loaders import is_loader
from tockwork_tasks.workflow.definition.role import PLATFORM_NAME, RETRIES_AND_LIMITS
from tockwork_tasks.workflow.definition.settings import ENVIRONMENT
from tockwork_tasks.workflow.engine.broadcasts import Broadcast
from tockwork_tasks.workflow.engine.flow import Flow
from tockwork_tasks.workflow.reader.tree import Path, spelled

DIRECTIVES = (
    *("--mem", "--memory", "--mem-per-cpu", "--cpus-per-task", "-c", "--ntasks", "-n"),
    *("--time", "-t", "--partition", "-p"),
)

_WHOLE = re.compile(r"[+-]?[0-9]+")
_AMOUNT = re.compile(r"\w[\w.,:-]*", re.ASCII)


class _Variables(NamedTuple):
    declared: set[str]
    evaluated: Evaluated


_variables: WeakKeyDictionary[Flow, _Variables] = WeakKeyDictionary()


def require_to_set(caller: Caller, flow: Flow, values: Mapping[Path, Value]) -> None:
    if caller.may("admin"):
        return
    for path, value in values.items():
        if cause := _against_setting(flow, path) or _against_value(flow, path, value.text):
            caller.require("admin", f"{cause} So setting {quoted(spelled(path))}", field="settings")


def require_to_remove(caller: Caller, flow: Flow, broadcasts: Iterable[Broadcast]) -> None:
    """To take an admin's script away is to choose what runs, as much as to set one."""
    if caller.may("admin"):
        return
    for each in broadcasts:
        if each.role == "admin" and _against_setting(flow, each.path):
            what = f"{quoted(spelled(each.path))} of {each.cycle}/{each.namespace}"
            caller.require("admin", f"Removing {what}, which {each.author!r} set,")


def _against_setting(flow: Flow, path: Path) -> str | None:
    if path[0] == ENVIRONMENT:
        return _against_variable(flow, path[1])
    if path[0] == "directives":
        return (
            None if path[1] in DIRECTIVES else f"The open directives are {', '.join(DIRECTIVES)}."
        )
    if path in RETRIES_AND_LIMITS or path == ("platform",):
        return None
    return (
        "Only retry delays, time limits, the platform, resource directives and the workflow's own "
        "variables are open."
    )


def _against_variable(flow: Flow, name: str) -> str | None:
    if is_loader(name):
        return f"{name} decides what code runs."
    declared, uses = _variables_of(flow)
    if name not in declared:
        return f"The workflow declares no variable {quoted(name)}.{did_you_mean(name, declared)}"
    return f"The workflow runs the value of {name} as code." if name in uses.as_code else None


def _against_value(flow: Flow, path: Path, text: str) -> str | None:
    if path[0] == ENVIRONMENT:
        if path[1] in _variables_of(flow).evaluated.as_numbers and not _WHOLE.fullmatch(text):
            return f"The workflow needs a number in {path[1]}, and the value is not a whole number."
        # A called file's $((N + 1)) runs the command in N='a[$(command)]', however N was quoted.
        after = text.partition("[")[2]
        if "$" in after or "`" in after or text.count("[") > text.count("]"):
            return "Bash's arithmetic could run a value with a [ that is open, or before $ or `."
    elif path[0] == "directives" and not _AMOUNT.fullmatch(text):
        return "The value is not a plain amount or name, such as 64G."
    elif path == ("platform",) and not PLATFORM_NAME.fullmatch(text):
        return "The value is not the plain name of a platform."
    return None


def _variables_of(flow: Flow) -> _Variables:
    if flow not in _variables:
        sections = flow.definition.tree.section("runtime").sections.values()
        scripts = [
            setting.text
            for section in sections
            for name, setting in section.settings.items()
            if name.endswith("script")
        ]
        variables = [
            (name, setting.text)
            for section in sections
            for name, setting in section.section(ENVIRONMENT).settings.items()
        ]
        declared = {name for name, _ in variables}
        _variables[flow] = _Variables(declared, evaluated(scripts, variables))
    return _variables[flow]
