"""The runtime settings that an operator may override, and who may see a setting's value."""

import re

from tockwork_tasks.workflow.definition.definition import Definition
from tockwork_tasks.workflow.definition.role import (
    OPERATOR_VARIABLES,
    PLAIN_WORD,
    RETRIES_AND_LIMITS,
)
from tockwork_tasks.workflow.definition.settings import COMMAND, ENVIRONMENT
from tockwork_tasks.workflow.reader.tree import SettingPath

DIRECTIVES = (
    *("--mem", "--memory", "--mem-per-cpu", "--cpus-per-task", "-c", "--ntasks", "-n"),
    *("--time", "-t", "--partition", "-p"),
)

_AMOUNT = re.compile(r"\w[\w.,:-]*", re.ASCII)
_STRUCTURE = (COMMAND, "meta", "inherit", "completion", "outputs", "run mode", "skip")


def operator_variables(definition: Definition) -> list[str]:
    listed: str = definition.tree.value(*OPERATOR_VARIABLES) or ""
    return listed.replace(",", " ").split()


def why_closed(definition: Definition, path: SettingPath, text: str) -> str | None:
    """Why an operator may not give this setting this value, or None if it may."""
    if path[0] == ENVIRONMENT:
        return _why_unlisted(operator_variables(definition), path[1])
    if path[0] == "directives":
        if path[1] not in DIRECTIVES:
            return f"The open directives are {', '.join(DIRECTIVES)}."
        return None if _AMOUNT.fullmatch(text) else "The value is not a plain amount, such as 64G."
    if path == ("platform",):
        return None if PLAIN_WORD.fullmatch(text) else "The value is not a platform's plain name."
    if path in RETRIES_AND_LIMITS:
        return None
    return (
        "Only retry delays, time limits, the platform, resource directives and the workflow's "
        "operator variables are open."
    )


def visible_to(definition: Definition, path: SettingPath, text: str) -> str:
    """The least role that may see a setting's value."""
    if path[0] in _STRUCTURE or path == ("events", "mail events"):
        return "read"
    if why_closed(definition, path, text):
        return "admin"
    return "operate" if path[0] == ENVIRONMENT else "read"


def _why_unlisted(listed: list[str], name: str) -> str | None:
    if name in listed:
        return None
    return (
        f"{name} is not open to operators. To open it, the owner writes "
        f'"operator variables = {", ".join([*listed, name])}" under [meta] in flow.cylc '
        "(in JSON, operator_variables), and reloads."
    )
