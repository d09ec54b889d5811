"""Faults to plant in a Hub's process, to show that a campaign finds them."""

import signal
from collections.abc import Callable
from typing import Any, NamedTuple
from unittest.mock import patch

from tockwork_server.runners import batches, process_tree, status
from tockwork_server.runners.attempt import Attempt
from tockwork_tasks.workflow.engine import broadcasts


class Plant(NamedTuple):
    sow: Callable[[], None]
    rule: str  # of the checker, which must object


def _forget_status_files() -> None:
    follow = status.follow

    async def forgetful(attempt: Attempt, *more: Any) -> Any:
        if attempt.resumed and not more:
            attempt.status_path.unlink(missing_ok=True)
        return await follow(attempt, *more)

    patch.object(status, "follow", forgetful).start()


def _ignore_broadcasts() -> None:
    patch.object(broadcasts, "layers", return_value=[]).start()


def _leave_batches_running() -> None:
    patch.object(batches, "_stop").start()


def _spare_children() -> None:
    async def end_group(_: object, session: int | None, *more: object) -> None:
        if session:
            process_tree.signal_group(session, signal.SIGKILL)

    patch.object(process_tree.ProcessTable, "end", end_group).start()


PLANTS = {
    "run-on": Plant(_leave_batches_running, "no attempt starts twice"),
    "spare-children": Plant(_spare_children, "a cancelled job leaves no process"),
    "forget-status": Plant(_forget_status_files, "no attempt starts twice"),
    "ignore-broadcasts": Plant(_ignore_broadcasts, "no broadcast is lost"),
}
