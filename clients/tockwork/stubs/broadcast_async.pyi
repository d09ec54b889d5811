"""broadcast.* as methods.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

import builtins
from collections.abc import Mapping

from tockwork.results.broadcast import (
    BroadcastCancel,
    BroadcastClear,
    BroadcastExpire,
    BroadcastHistory,
    BroadcastList,
    BroadcastPut,
)

class Tasks:
    async def cancel(
        self,
        *,
        workflow: str,
        settings: builtins.list[str],
        points: builtins.list[str] = ...,
        namespaces: builtins.list[str] = ...,
    ) -> BroadcastCancel:
        """Take back broadcast settings, so that the configured values hold again. Give the same
        points and namespaces as they were put with; broadcast.list shows them."""

    async def clear(
        self,
        *,
        workflow: str,
        points: builtins.list[str] = ...,
        namespaces: builtins.list[str] = ...,
    ) -> BroadcastClear:
        """Cancel all of a workflow's broadcasts, or all those to some points or namespaces."""

    async def expire(self, *, workflow: str, before: str) -> BroadcastExpire:
        """Remove the broadcasts to cycles earlier than a point. Those to all cycles stay."""

    async def history(
        self,
        *,
        workflow: str,
        points: builtins.list[str] = ...,
        namespaces: builtins.list[str] = ...,
        id: str = ...,
        newest_first: bool = ...,
        limit: int = ...,
        cursor: str = ...,
    ) -> BroadcastHistory:
        """Who set, cancelled or expired which broadcast in a workflow's current run, oldest
        first."""

    async def list(
        self,
        *,
        workflow: str,
        points: builtins.list[str] = ...,
        namespaces: builtins.list[str] = ...,
        id: str = ...,
        limit: int = ...,
        cursor: str = ...,
    ) -> BroadcastList:
        """The broadcasts in force in a workflow, in the order in which they were first set."""

    async def put(
        self,
        *,
        workflow: str,
        settings: builtins.list[str] = ...,
        env: Mapping[str, str] = ...,
        points: builtins.list[str] = ...,
        namespaces: builtins.list[str] = ...,
    ) -> BroadcastPut:
        """Override runtime settings of a workflow's tasks, for jobs submitted from now on; a
        running or failed task needs workflow.trigger to get them. All or nothing. The operate
        role may set retry delays, time limits, platform, resource directives and the
        variables that the workflow's [meta]operator variables lists."""
