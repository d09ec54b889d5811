"""One try at a job, as its runner sees it."""

import asyncio
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tockwork_server.home import Home
from tockwork_server.jobs import logs
from tockwork_server.jobs.model import Job, Outcome

if TYPE_CHECKING:
    from tockwork_server.hub import Hub


def status_path_of(home: Home, job: Job) -> Path:
    # The time keeps a file from another database, or from before a restore, from matching.
    return home.attempts / f"{job.id}.{job.attempt}.{job.started}"


@dataclass
class Attempt:
    hub: "Hub"
    job: Job
    resumed: bool  # claimed before a restart, so it may have begun already
    args: dict[str, Any] = field(default_factory=dict)  # with the job type's defaults
    # Resolves, to the outcome to report, when the runner must end the work early.
    stop: asyncio.Future[Outcome] = field(default_factory=asyncio.Future)

    @cached_property
    def log_path(self) -> Path:
        return logs.path_of(self.hub.home, self.job.id, self.job.attempt)

    @cached_property
    def status_path(self) -> Path:
        return status_path_of(self.hub.home, self.job)

    def variables(self) -> dict[str, str]:
        """What the job's process is told, on top of the Hub's environment."""
        return {
            "TOCKWORK_JOB_ID": str(self.job.id),
            "TOCKWORK_ATTEMPT": str(self.job.attempt),
            **(self.job.env or {}),
        }

    def args_as_text(self) -> str:
        return json.dumps(self.args, ensure_ascii=False)

    def end_early(self, outcome: Outcome) -> None:
        if not self.stop.done():
            self.stop.set_result(outcome)
