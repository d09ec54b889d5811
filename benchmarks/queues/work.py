"""The job that every queue runs."""

import time


def job(stamps: str | None = None, sent: float = 0) -> None:
    """Nothing, unless it is asked to note how long it took to start."""
    if stamps:
        waited = time.monotonic() - sent
        with open(stamps, "a") as file:  # noqa: PTH123
            print(waited, file=file)
