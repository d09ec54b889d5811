"""The lines of bash that set a job's variables."""

import re
import shlex
from collections.abc import Mapping
from functools import lru_cache

from tockwork_tasks.workflow.definition.settings import ENVIRONMENT, TaskSettings
from tockwork_tasks.workflow.environment import folder_variables, name_variables
from tockwork_tasks.workflow.job_file.context import JobContext, RunContext, path_word
from tockwork_tasks.workflow.reader.flow_settings import VARIABLE_NAME
from tockwork_tasks.workflow.reader.rendered import CYLC_VERSION

_HOME_FOLDER = re.compile(r"~[^/\s]*(/|\Z)")

_CYLC_7_NAMES = {
    "CYLC_SUITE_NAME": "CYLC_WORKFLOW_ID",
    "CYLC_SUITE_DEF_PATH": "CYLC_WORKFLOW_RUN_DIR",
    "CYLC_SUITE_SHARE_PATH": "CYLC_WORKFLOW_SHARE_DIR",
    "CYLC_SUITE_INITIAL_CYCLE_TIME": "CYLC_WORKFLOW_INITIAL_CYCLE_POINT",
    "CYLC_SUITE_FINAL_CYCLE_TIME": "CYLC_WORKFLOW_FINAL_CYCLE_POINT",
    "CYLC_TASK_CYCLE_TIME": "CYLC_TASK_CYCLE_POINT",
    "CYLC_TASK_WORK_PATH": "CYLC_TASK_WORK_DIR",
} | {
    f"CYLC_SUITE_{name}": f"CYLC_WORKFLOW_{name}"
    for name in (
        *("HOST", "OWNER", "UUID", "INITIAL_CYCLE_POINT", "FINAL_CYCLE_POINT"),
        *("RUN_DIR", "LOG_DIR", "SHARE_DIR", "WORK_DIR"),
    )
}
_CYLC_7_EXPORTS = "export " + " ".join(f'{old}="${new}"' for old, new in _CYLC_7_NAMES.items())


@lru_cache(maxsize=128)
def workflow_variables(run: RunContext) -> str:
    values = {
        **dict(run.rose_environment),
        "CYLC_VERSION": CYLC_VERSION,
        "CYLC_DEBUG": "false",
        "CYLC_VERBOSE": "false",
        "CYLC_UTC": str(run.utc_mode),
        "CYLC_CYCLING_MODE": run.cycling_mode,
        **name_variables(run.workflow),
        "CYLC_WORKFLOW_UUID": run.uuid,
        "CYLC_WORKFLOW_HOST": "localhost",
        "CYLC_WORKFLOW_INITIAL_CYCLE_POINT": run.initial_point,
        "CYLC_WORKFLOW_FINAL_CYCLE_POINT": str(run.final_point),
    }
    if run.utc_mode:
        values["TZ"] = "UTC"
    if run.cycling_mode != "integer":
        values["ISODATETIMECALENDAR"] = run.cycling_mode
    owner = 'export CYLC_WORKFLOW_OWNER="${USER:-${LOGNAME:-$UID}}"'
    folders = _folder_exports(folder_variables(run.folder))
    return "\n".join((_literal_exports(values), folders, owner))


def task_variables(context: JobContext, settings: TaskSettings) -> str:
    folders = {
        "CYLC_TASK_LOG_DIR": context.log_folder,
        "CYLC_TASK_LOG_ROOT": f"{context.log_folder}/job",
        "CYLC_TASK_SHARE_CYCLE_DIR": f"{context.run.folder}/share/cycle/{context.point}",
    }
    values = {
        "CYLC_TASK_JOB": context.job,
        "CYLC_TASK_ID": f"{context.point}/{context.task}",
        "CYLC_TASK_NAME": context.task,
        "CYLC_TASK_CYCLE_POINT": context.point,
        "CYLC_TASK_NAMESPACE_HIERARCHY": " ".join(reversed(context.lineage)),
        "CYLC_TASK_SUBMIT_NUMBER": str(context.submit_number),
        "CYLC_TASK_TRY_NUMBER": str(context.try_number),
        "CYLC_TASK_FLOW_NUMBERS": "1",
        "CYLC_TASK_COMMS_METHOD": "http",
        **{f"CYLC_TASK_PARAM_{name}": str(value) for name, value in settings.parameters.items()},
    }
    if context.run.cycling_mode != "integer":
        values["ISODATETIMEREF"] = context.point
    return "\n".join((_literal_exports(values), _folder_exports(folders)))


def work_variables(settings: TaskSettings) -> str:
    """These follow the init-scripts, whose variables `work sub-directory` may use."""
    inside_work = settings.value("work sub-directory") or "$CYLC_TASK_ID"
    work = f'CYLC_TASK_WORK_DIR="$CYLC_WORKFLOW_WORK_DIR/{inside_work}"'
    return "\n".join((work, "export CYLC_TASK_WORK_DIR", _CYLC_7_EXPORTS))


def own_variables(context: JobContext, settings: TaskSettings) -> str:
    """`[environment]`, in order. `export A=$(false)` would succeed, so each takes two commands."""
    declared, literals = settings.section(ENVIRONMENT), {**context.literals, **settings.literals()}
    first = _literal_exports({name: literals[name] for name in literals if name not in declared})
    lines = [first] if first else []
    for name, value in declared.items():
        word = shlex.quote(literals[name]) if name in literals else _evaluated(value or "")
        lines.append(f"{name}={word}\nexport {name}")
    return "\n".join(lines)


def _evaluated(value: str) -> str:
    """In double quotes, but for a leading ~ or ~user/, which bash expands only outside them."""
    home = _HOME_FOLDER.match(value)
    head = home[0] if home else ""
    return head if head == value else f'{head}"{value[len(head) :]}"'


def _folder_exports(folders: Mapping[str, str]) -> str:
    return "\n".join(f"export {name}={path_word(path)}" for name, path in folders.items())


def _literal_exports(values: Mapping[str, str]) -> str:
    """A name that bash cannot take is quoted: the job fails on it, and runs none of it."""
    names = (name if VARIABLE_NAME.fullmatch(name) else shlex.quote(f"{name}?") for name in values)
    words = map(shlex.quote, values.values())
    return "\n".join(f"export {name}={word}" for name, word in zip(names, words, strict=True))
