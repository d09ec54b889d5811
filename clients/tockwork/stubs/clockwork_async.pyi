"""clockwork.* as methods.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

import builtins
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from tockwork.results.clockwork import (
    ClockworkBackfill,
    ClockworkDismiss,
    ClockworkFire,
    ClockworkHistory,
    ClockworkList,
    ClockworkPause,
    ClockworkPreview,
    ClockworkPut,
    ClockworkResume,
    ClockworkSkip,
    ClockworkStatus,
    ClockworkUndo,
    ClockworkUpcoming,
    ClockworkWhy,
    Schedule,
)

class Tasks:
    async def backfill(
        self, *, name: str, start: str, end: str, again: bool = ..., idempotency_key: str = ...
    ) -> ClockworkBackfill:
        """Run a schedule for its rule's past times from start to end, both included: oldest
        first, one after another. Times that succeeded or are on their way are left out. Where
        runs were dropped, it runs those times, even if the rule has changed since. It may be
        of any length."""

    async def delete(self, *, name: str) -> Schedule:
        """Delete a schedule; clockwork.undo brings it back. A job of it that has started goes on
        to its end."""

    async def dismiss(self, *, name: str, run: int = ...) -> ClockworkDismiss:
        """Say that a schedule's dropped runs need not be made up. They stay in the history, and
        clockwork.why names them no more."""

    async def fire(self, *, name: str, idempotency_key: str = ...) -> ClockworkFire:
        """Run a schedule once, now, even if it is paused. By while_busy it may wait or be
        skipped; else job.wait on its `job` gives the end."""

    async def get(self, *, name: str) -> Schedule:
        """Show a schedule, with its next times and its last run."""

    async def history(self, *, name: str, limit: int = ..., cursor: str = ...) -> ClockworkHistory:
        """List a schedule's runs, newest first."""

    async def list(
        self, *, search: str = ..., limit: int = ..., cursor: str = ...
    ) -> ClockworkList:
        """List the schedules by name, each with its rule in words, its next times and its last
        run."""

    async def pause(self, *, name: str, until: str = ...) -> ClockworkPause:
        """Stop a schedule from firing, until a time or until it is resumed. Paused time counts
        no missed run. A job that it has submitted goes on."""

    async def preview(
        self,
        *,
        rule: str,
        zone: str = ...,
        after: str = ...,
        anchor: str = ...,
        schedule: str = ...,
        month: str = ...,
        count: int = ...,
    ) -> ClockworkPreview:
        """Show a rule in words with its next times, and store nothing. It also tells the Hub's
        time."""

    async def put(
        self,
        *,
        name: str,
        rule: str = ...,
        command: str = ...,
        args: Mapping[str, Any] = ...,
        zone: str = ...,
        while_busy: Literal["wait", "skip", "parallel", "replace"] = ...,
        missed: Literal["all", "once", "none"] = ...,
        at_most: int = ...,
        jitter: float = ...,
        warn_after: float | None = ...,
        success_within: float | None = ...,
        notify_on: Literal["failure", "output", "change", "always"] = ...,
        skips: builtins.list[str] = ...,
        paused: bool = ...,
        anchor: str = ...,
        queue: str = ...,
        priority: int = ...,
        retries: int = ...,
        retry_delay: float = ...,
        timeout: float | None = ...,
        node: str | None = ...,
        transfer: bool | None = ...,
        notify: builtins.list[str] | None = ...,
        clear: Sequence[
            Literal[
                "args",
                "queue",
                "priority",
                "retries",
                "retry_delay",
                "timeout",
                "node",
                "transfer",
                "notify",
                "notify_on",
                "warn_after",
                "success_within",
            ]
        ] = ...,
    ) -> ClockworkPut:
        """Store a schedule, which runs a job at each time of a rule, or once (a reminder is the
        rule 'in 20 minutes' with the command notify). A new one needs name, rule and command.
        On an existing name, only the fields given change. Check the `words`, `times` and
        `warnings` of the result."""

    async def resume(self, *, name: str) -> ClockworkResume:
        """Let a paused schedule fire again, from its next time."""

    async def skip(
        self, *, name: str, time: str = ..., idempotency_key: str = ...
    ) -> ClockworkSkip:
        """Leave out one firing of a schedule, and no other. It shows in the history, and
        clockwork.undo takes it back. Without `time`, each call skips one more."""

    async def status(self) -> ClockworkStatus:
        """Say which node fires the schedules, and give the Hub's time and zone."""

    async def undo(self, *, name: str, idempotency_key: str = ...) -> ClockworkUndo:
        """Take back a schedule's last put, skip or delete. A deleted one returns with its
        history; a new one is removed. Again goes further back. For a pause use
        clockwork.resume."""

    async def upcoming(self, *, hours: float = ..., limit: int = ...) -> ClockworkUpcoming:
        """Show what fires in the coming hours, across schedules. The one that fires soonest
        comes first."""

    async def why(self, *, name: str) -> ClockworkWhy:
        """Say why a schedule did not run, or what became of its recent runs, and what would mend
        that."""
