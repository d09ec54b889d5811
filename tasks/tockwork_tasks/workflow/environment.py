"""What Cylc tells jobs, handlers, xtriggers and templates of their workflow and its user."""

import getpass
import os
from functools import cache
from pathlib import Path


def name_variables(workflow: str) -> dict[str, str]:
    return {
        "CYLC_WORKFLOW_ID": workflow,
        "CYLC_WORKFLOW_NAME": workflow,
        "CYLC_WORKFLOW_NAME_BASE": workflow.rpartition("/")[2],
    }


def folder_variables(run_folder: Path | str) -> dict[str, str]:
    return {
        "CYLC_WORKFLOW_RUN_DIR": str(run_folder),
        "CYLC_WORKFLOW_LOG_DIR": f"{run_folder}/log/scheduler",
        "CYLC_WORKFLOW_SHARE_DIR": f"{run_folder}/share",
        "CYLC_WORKFLOW_WORK_DIR": f"{run_folder}/work",
    }


@cache
def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return str(os.getuid())
