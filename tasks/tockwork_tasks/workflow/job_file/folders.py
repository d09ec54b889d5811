"""The folders that most jobs need. In bash, making and removing them would triple a job's cost."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def usual_folders(run_folder: Path, job: str) -> Iterator[None]:
    """Around the job POINT/TASK/NN. Its work folder is removed afterwards if it is empty."""
    point, task, _ = job.split("/")
    work = run_folder / "work" / point / task
    for folder in (work, run_folder / "share/cycle" / point):
        with suppress(OSError):  # The job tries again, and says in its log why it cannot.
            folder.mkdir(parents=True, exist_ok=True)
    yield
    with suppress(OSError):
        work.rmdir()
