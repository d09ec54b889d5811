"""Faults to plant in a Hub's process, to show that a campaign finds them."""

from collections.abc import Callable
from typing import Any, NamedTuple
from unittest.mock import patch

from tockwork_server.runners import status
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


PLANTS = {
    "forget-status": Plant(_forget_status_files, "no attempt starts twice"),
    "ignore-broadcasts": Plant(_ignore_broadcasts, "no broadcast is lost"),
}
