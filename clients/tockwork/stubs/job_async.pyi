"""job.* as methods.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

import builtins
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from tockwork.results.job import (
    Job,
    JobGet,
    JobList,
    JobLog,
    JobRetry,
    JobSubmit,
    JobSubmitMany,
    JobTypes,
    JobWhy,
)

class Tasks:
    async def cancel(self, *, id: int) -> Job:
        """Cancel a job. A running one's whole process group gets TERM, then KILL. A job that has
        ended is left as it is."""

    async def get(self, *, id: int) -> JobGet:
        """Show a job, with each of its attempts."""

    async def list(
        self,
        *,
        state: Literal["queued", "running", "succeeded", "failed", "cancelled", "lost"] = ...,
        command: str = ...,
        queue: str = ...,
        origin: str = ...,
        owner: str = ...,
        node: str = ...,
        since: str = ...,
        until: str = ...,
        search: str = ...,
        limit: int = ...,
        cursor: str = ...,
    ) -> JobList:
        """List jobs, newest first."""

    async def log(
        self,
        *,
        id: int,
        offset: int = ...,
        tail: int = ...,
        max_bytes: int = ...,
        base64: bool = ...,
        attempt: int = ...,
    ) -> JobLog:
        """Read what a job printed, also while it runs. To follow it, pass each answer's `end` as
        the next `offset`."""

    async def retry(self, *, id: int, idempotency_key: str = ...) -> JobRetry:
        """Queue a failed, cancelled or lost job again, or cut short its wait for its time or a
        retry. The caller needs the role that submitting it would."""

    async def submit(
        self,
        *,
        command: str,
        args: Mapping[str, Any] = ...,
        queue: str = ...,
        priority: int = ...,
        retries: int = ...,
        retry_delay: float = ...,
        timeout: float | None = ...,
        node: str | None = ...,
        transfer: bool | None = ...,
        notify: builtins.list[str] | None = ...,
        at: str = ...,
        unique: str = ...,
        idempotency_key: str = ...,
    ) -> JobSubmit:
        """Run a job once, as soon as there is room or at a later time. It returns at once;
        job.wait gives the end."""

    async def submit_many(
        self, *, jobs: Sequence[Mapping[str, Any]], idempotency_key: str = ...
    ) -> JobSubmitMany:
        """Submit many jobs: all of them or, if one is refused, none."""

    async def types(self, *, tasks: bool = ..., limit: int = ..., cursor: str = ...) -> JobTypes:
        """List the job types that a `command` may name, each with its arguments and the role
        that it needs. A task that writes, such as workflow.play, is one too."""

    async def wait(self, *, id: int, timeout: float = ...) -> Job:
        """Wait until a job has ended for good, and show it."""

    async def why(self, *, id: int) -> JobWhy:
        """Say why a job is not running, and what would mend that."""
