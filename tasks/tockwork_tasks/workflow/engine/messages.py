"""What a job reports while it runs. `cylc message` appends to a file, which is read once."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from tockwork_server.home import Home
from tockwork_server.jobs.model import Job
from tockwork_tasks.workflow.engine import effective, journal, task_pool
from tockwork_tasks.workflow.engine.rows import TaskRow
from tockwork_tasks.workflow.engine.run import Run
from tockwork_tasks.workflow.engine.try_job import args_of

LARGEST_FILE = 4 * 2**20

_EVENTS = {"WARNING": "warning", "CRITICAL": "critical", "CUSTOM": "custom"}


def log_folder(home: Home, job: Job) -> Path:
    args = args_of(job)
    return _log_folder(home.root, args["folder"], args["job"])


@lru_cache(maxsize=64)
def _log_folder(root: Path, run_folder: str, job: str) -> Path:
    return Path(root, run_folder, "log/job", job)


def path_of(home: Home, job: Job) -> Path:
    """The job's id is in the name, since a job cancelled before its start had the same folder."""
    return log_folder(home, job) / f"job.{job.id}.messages"


def take_in(run: Run, task: TaskRow, job: Job) -> None:
    custom = effective.outputs_of(run, task).messages if task.name in run.flow.tasks else {}
    if job.command == effective.SIMULATED and job.result:
        for output in filter(custom.__contains__, job.result["outputs"]):
            _complete(run, task, output, custom[output])
    if job.command not in effective.SCRIPTS:
        return
    for severity, message in _new_messages(task, path_of(run.hub.home, job)):
        outputs = [name for name, text in custom.items() if text == message]
        if severity in _EVENTS or not outputs:
            journal.record(run, _EVENTS.get(severity, "message"), message, task)
        for output in outputs:
            _complete(run, task, output, message)


def _complete(run: Run, task: TaskRow, output: str, message: str) -> None:
    if output not in (task.outputs or ()):
        journal.record(run, output, message, task)
        task_pool.complete(run, task, output)


def _new_messages(task: TaskRow, path: Path) -> Iterator[tuple[str, str]]:
    try:
        with path.open("rb") as file:
            file.seek(task.heard)
            data = file.read(LARGEST_FILE - task.heard)
    except OSError:
        return
    whole_lines, end, _ = data.rpartition(b"\n")
    task.heard += len(whole_lines) + len(end)
    for line in whole_lines.split(b"\n"):
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            said = json.loads(line)
            yield str(said["severity"]).upper(), str(said["message"])
