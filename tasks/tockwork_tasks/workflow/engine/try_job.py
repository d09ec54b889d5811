"""What the job of a try stores in its arguments and its handle, as JSON."""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict, cast

from tockwork_server.jobs.model import Job


class TryArgs(TypedDict):
    """Of a job that runs a task's script, or that asks a command for its platform."""

    workflow: str
    id: str  # the instance's
    run: int
    version: str
    folder: str  # the run's: absolute, or within the base folder
    job: NotRequired[str]  # as Cylc spells it: POINT/TASK/01
    platform: NotRequired[str]  # its name, or else the command to ask
    host: NotRequired[str]  # the node that the platform chose
    answer: NotRequired[str]  # what the platform's command said
    passed_over: NotRequired[Sequence[str]]  # hosts that could not take it
    starts_later: NotRequired[bool]  # its task starts only after its init-scripts


class TryHandle(TypedDict):
    """For the runner of a script. No caller sees it."""

    job_file: str
    access: NotRequired[dict[str, Any]]  # the fields of a `PlatformAccess`
    sbatch: NotRequired[Sequence[str]]  # `System.options`, of whichever system


def args_of(job: Job) -> TryArgs:
    return cast(TryArgs, job.args)


def handle_of(job: Job) -> TryHandle:
    return cast(TryHandle, job.handle)
