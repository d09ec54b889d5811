"""The folders that most jobs need. In bash, making and removing them would triple a job's cost."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from tockwork_server.home import NO_ROOM


@contextmanager
def usual_folders(
    run_folder: Path, job: str, schedule: Callable[[Callable[[], None]], object] = operator.call
) -> Iterator[None]:
    """Around the job POINT/TASK/NN. Its work folder is removed afterwards if it is empty."""
    point, task, _ = job.split("/")
    work = run_folder / f"work/{point}/{task}"
    for folder in (work, run_folder / f"share/cycle/{point}"):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:  # The job tries again, and says in its log why it cannot.
            if error.errno in NO_ROOM:
                raise  # It has not begun, and so can wait for room.
    yield
    schedule(partial(remove_empty_work_folder, run_folder, job))


def remove_empty_work_folder(run_folder: Path, job: str) -> None:
    with suppress(OSError):
        (run_folder / "work" / job.rpartition("/")[0]).rmdir()
