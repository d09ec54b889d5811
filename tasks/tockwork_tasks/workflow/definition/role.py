"""Whether a definition chooses code, and so needs the admin role."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tockwork_tasks.workflow.definition.definition import Definition
from tockwork_tasks.workflow.definition.settings import ARGS, COMMAND
from tockwork_tasks.workflow.definition.xtriggers import WALL_CLOCK, WORKFLOW_STATE
from tockwork_tasks.workflow.reader.flow_settings import TIMEOUTS
from tockwork_tasks.workflow.reader.tree import Setting, SettingPath

# A path stands for everything below it. A setting that is not listed here needs admin.
_WORKFLOW: set[SettingPath] = {
    ("meta", "title"),
    ("meta", "description"),
    ("task parameters",),
    ("scheduling",),
    ("scheduler", "allow implicit tasks"),
    ("scheduler", "cycle point format"),
    ("scheduler", "cycle point time zone"),
    ("scheduler", "events", "mail events"),
    ("scheduler", "events", "restart timeout"),
    *(("scheduler", "events", timeout) for timeout in TIMEOUTS),
    *(("scheduler", "events", f"abort on {timeout}") for timeout in TIMEOUTS),
}
RETRIES_AND_LIMITS: set[SettingPath] = {
    ("execution retry delays",),
    ("execution time limit",),
    ("submission retry delays",),
    ("events", "execution timeout"),
}
_TASK: set[SettingPath] = {
    (ARGS,),
    ("inherit",),
    ("completion",),
    ("outputs",),
    ("meta",),
    ("run mode",),
    ("skip",),
    *RETRIES_AND_LIMITS,
    ("events", "mail events"),
}
OPERATOR_VARIABLES = ("meta", "operator variables")
PLAIN_WORD = re.compile(r"\w[\w.-]*", re.ASCII)


class NeededRole(NamedTuple):
    """`because` names the first setting that needs admin."""

    role: str
    because: str | None = None


def needed_role(definition: Definition, job_role: Callable[[str], str]) -> NeededRole:
    """`job_role` gives the role that a job type needs, from its name."""
    for path, setting in definition.tree.walk():
        if not _is_open(path, setting, job_role):
            return NeededRole("admin", str(setting.place))
    for xtrigger in definition.xtriggers.values():
        built_in = xtrigger.function in (WALL_CLOCK, WORKFLOW_STATE)
        if not built_in or xtrigger.kwargs.get("alt_cylc_run_dir"):
            return NeededRole("admin", str(xtrigger.place))
    return NeededRole("operate")


def _is_open(path: SettingPath, setting: Setting, job_role: Callable[[str], str]) -> bool:
    listed = _WORKFLOW
    if path[0] == "runtime":
        path, listed = path[2:], _TASK
        if path == (COMMAND,):
            return job_role(setting.value) != "admin"
        if path == ("platform",):
            return bool(PLAIN_WORD.fullmatch(setting.value))
    return any(path[:depth] in listed for depth in (1, 2, 3))
