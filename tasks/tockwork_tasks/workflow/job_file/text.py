"""Puts a job file together. Each of the task's scripts is a function, so it may `return`."""

from tockwork_tasks.workflow.definition.settings import TaskSettings
from tockwork_tasks.workflow.job_file import login
from tockwork_tasks.workflow.job_file.context import JobContext, path_word
from tockwork_tasks.workflow.job_file.links import check_of_link
from tockwork_tasks.workflow.job_file.variables import (
    own_variables,
    task_variables,
    work_variables,
    workflow_variables,
)

_SCRIPTS = ("init", "env", "pre", "post", "err", "exit")

# Scripts hand CYLC_JOB_ID to kill or to their batch system, so it is the id that those take.
_PROCESS_GROUP = (
    "kill -0 -- -$$ 2>/dev/null || read -r _ _ _ _ tockwork_id _ 2>/dev/null </proc/$$/stat"
)
_IDENTIFIED = 'echo "CYLC_JOB_ID=${tockwork_id:-$$}" 2>/dev/null >>"$CYLC_TASK_LOG_ROOT.status"'

_STARTED = """\
TZ=UTC printf 'CYLC_JOB_PID=%s\\nCYLC_JOB_INIT_TIME=%(%FT%TZ)T\\n' $$ -1 \\
    2>/dev/null >>"$CYLC_TASK_LOG_ROOT.status" || :"""

# A file of messages, even with none in it, tells the Hub that the init-scripts are over.
_REPORT_START = 'echo >>"${TOCKWORK_MESSAGES:-/dev/null}"'

# Cylc gives scripts these. Two wait until it can know of the job's start, as the Hub always can.
_HELPERS = """\
cylc__job_abort() { cylc message --severity=CRITICAL -- "aborted: $1"; exit 1; }
cylc__job__wait_cylc_message_started() { :; }
CYLC_TASK_MESSAGE_STARTED_PID="""

# EXIT comes last. Set before the signals, it has the work's subshell catch them too, and that then
# loses one that arrives just before an exec.
_TRAPS = """\
tockwork_failed() {
    local status=$?
    trap '' TERM XCPU
    trap - ERR EXIT
    case $1 in TERM) status=143 ;; XCPU) status=152 ;; esac
    trap "exit $((status ? status : 1))" EXIT
    tockwork_err_script "$1" >&2
    exit
}
trap 'tockwork_failed TERM' TERM
trap 'tockwork_failed XCPU' XCPU
trap 'tockwork_failed ERR' ERR
trap 'tockwork_failed EXIT' EXIT"""

_PREPARATION = """\
export PATH="$CYLC_WORKFLOW_SHARE_DIR/bin:$CYLC_WORKFLOW_RUN_DIR/bin:$tockwork_shim:$PATH"
export PYTHONPATH="$CYLC_WORKFLOW_SHARE_DIR/lib/python:$CYLC_WORKFLOW_RUN_DIR/lib/python:\
${PYTHONPATH:-}"
export PYTHONUNBUFFERED=true
[[ -d $CYLC_TASK_WORK_DIR && -d $CYLC_TASK_SHARE_CYCLE_DIR && -d $CYLC_TASK_LOG_DIR ]] ||
    command -p mkdir -p "$CYLC_TASK_WORK_DIR" "$CYLC_TASK_SHARE_CYCLE_DIR" "$CYLC_TASK_LOG_DIR"
cd "$CYLC_TASK_WORK_DIR\""""

_WORK = ("env_script", "environment", "pre_script", "script", "post_script")

# The subshell keeps a script's own exit, exec and traps from what follows it.
_WORK_AND_SEQUEL = """\
(
:
{work}
)
cd
command -p rmdir "$CYLC_TASK_WORK_DIR" 2>/dev/null || :
trap - ERR EXIT TERM XCPU
(tockwork_exit_script) || :"""


def starts_later(context: JobContext, settings: TaskSettings) -> bool:
    """Whether the task has started only after its init-scripts, and not with its process."""
    return bool(context.global_init_script or settings.value("init-script"))


def job_file(context: JobContext, settings: TaskSettings) -> str:
    """The text that bash runs, inside `folders.usual_folders`. Exit status 0 means success."""
    bodies = {f"{name}_script": settings.value(f"{name}-script") or "" for name in _SCRIPTS}
    bodies["script"] = settings.value("script") or ""
    bodies["global_init_script"] = context.global_init_script
    bodies["environment"] = own_variables(context, settings)
    has_sequel = any(map(settings.value, ("err-script", "exit-script", "work sub-directory")))
    needed = ("err_script", "exit_script") if has_sequel else ()
    bodies = {name: body for name, body in bodies.items() if body or name in needed}

    def calls(*names: str) -> str:
        return "\n".join(f"tockwork_{name}" for name in names if name in bodies)

    parts = [
        "#!/usr/bin/env bash",
        login.call(context.run.folder),
        *(f"tockwork_{name}() {{\n:\n{body}\n\n}}" for name, body in bodies.items()),
        _HELPERS,
        workflow_variables(context.run),
        task_variables(context, settings),
        f"tockwork_id=${context.id_variable}" if context.id_variable else _PROCESS_GROUP,
        _IDENTIFIED,
        "export CYLC_RUN_DIR=~/cylc-run",
        check_of_link(bodies.values()),
        f"tockwork_shim={path_word(f'{context.run.folder}/{context.shim}')}",
        'PATH="$tockwork_shim:$PATH"',
        calls("global_init_script", "init_script"),
        _REPORT_START if starts_later(context, settings) else "",
        _TRAPS if has_sequel else "",
        "set -euo pipefail",
        work_variables(settings),
        _PREPARATION,
        _STARTED,
        _WORK_AND_SEQUEL.format(work=calls(*_WORK)) if has_sequel else calls(*_WORK),
    ]
    return "\n".join(filter(None, parts)) + "\n"
