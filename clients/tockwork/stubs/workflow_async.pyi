"""workflow.* as methods.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

import builtins
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from tockwork.results.workflow import (
    Workflow,
    WorkflowClean,
    WorkflowConfig,
    WorkflowEvents,
    WorkflowExtTrigger,
    WorkflowGraph,
    WorkflowHistory,
    WorkflowHold,
    WorkflowKill,
    WorkflowList,
    WorkflowMessage,
    WorkflowRelease,
    WorkflowRemove,
    WorkflowRuntime,
    WorkflowSet,
    WorkflowShow,
    WorkflowSource,
    WorkflowState,
    WorkflowTasks,
    WorkflowTrigger,
    WorkflowValidate,
    WorkflowWhy,
)

class Tasks:
    async def clean(self, *, name: str, before: str, dry_run: bool = ...) -> WorkflowClean:
        """List the work, share/cycle and log/job folders of a run's old cycles. With `dry_run`
        false, delete them. The record of their tasks stays."""

    async def config(self, *, name: str, item: str = ...) -> WorkflowConfig:
        """A run's definition as it is rendered, with inheritance resolved: all that is set, or
        one section or setting. Defaults and broadcasts are left out; workflow.runtime has one
        instance's broadcasts. It needs the role that stored the workflow."""

    async def delete(self, *, name: str) -> Workflow:
        """Delete a workflow with all of its runs and their folders. Stop it first."""

    async def events(
        self,
        *,
        name: str,
        id: str = ...,
        tasks: bool = ...,
        newest_first: bool = ...,
        run: int = ...,
        limit: int = ...,
        cursor: str = ...,
    ) -> WorkflowEvents:
        """What happened in a run, oldest first."""

    async def ext_trigger(
        self, *, name: str, message: str, id: str, idempotency_key: str = ...
    ) -> WorkflowExtTrigger:
        """Tell a workflow of an outside event. It lets one task that has this message as its
        external trigger go, now or later."""

    async def get(self, *, name: str, run: int = ...) -> Workflow:
        """A workflow's state, and how many of its tasks are in each state."""

    async def graph(
        self, *, name: str, start: str = ..., stop: str = ..., past: bool = ..., window: bool = ...
    ) -> WorkflowGraph:
        """The task instances of a workflow and the dependencies between them. By default all of
        a finite workflow, and the active cycles of an endless one."""

    async def history(self, *, name: str, limit: int = ..., cursor: str = ...) -> WorkflowHistory:
        """A workflow's runs, newest first."""

    async def hold(
        self, *, name: str, ids: builtins.list[str] = ..., after: str = ...
    ) -> WorkflowHold:
        """Keep task instances, future ones too, from starting until workflow.release. Give `ids`
        or `after`."""

    async def kill(self, *, name: str, ids: builtins.list[str]) -> WorkflowKill:
        """Kill the jobs of task instances. Each fails, and is held if it has a retry left."""

    async def list(
        self,
        *,
        state: Literal[
            "new", "running", "paused", "stalled", "stopped", "completed", "aborted"
        ] = ...,
        limit: int = ...,
        cursor: str = ...,
    ) -> WorkflowList:
        """The workflows, by name."""

    async def message(self, *, name: str, job: int) -> WorkflowMessage:
        """Take in the messages that a task's job has written. `cylc message` calls this; outside
        a job, use workflow.set."""

    async def pause(self, *, name: str) -> Workflow:
        """Start no more tasks until workflow.play. Running ones go on."""

    async def play(
        self,
        *,
        name: str,
        paused: bool = ...,
        fresh: bool = ...,
        mode: Literal["live", "simulation", "dummy", "skip"] = ...,
        start: str = ...,
        start_tasks: builtins.list[str] = ...,
        initial: str = ...,
        final: str = ...,
        stop_after: str = ...,
        abort_on_failure: bool = ...,
        idempotency_key: str = ...,
    ) -> Workflow:
        """Start a workflow, resume a paused one, or go on with a stopped one from where it was.
        To run a finished one again, give `fresh`. It returns at once: workflow.wait waits. As
        a job or a schedule's command, it lasts as long as the run."""

    async def put(
        self,
        *,
        name: str,
        source: str = ...,
        definition: Mapping[str, Any] = ...,
        files: Sequence[Mapping[str, Any]] = ...,
        vars: Mapping[str, Any] = ...,
        clear_vars: bool = ...,
        environ: Mapping[str, str] = ...,
    ) -> Workflow:
        """Store a workflow: tasks with dependencies, perhaps repeated over cycles. It does not
        start: call workflow.play. A run that is under way keeps its definition until
        workflow.reload."""

    async def release(
        self, *, name: str, ids: builtins.list[str] = ..., all: bool = ...
    ) -> WorkflowRelease:
        """Let held task instances start. Give `ids` or `all`."""

    async def reload(self, *, name: str) -> Workflow:
        """Make the run use the definition that workflow.put stored last, or an edit of its run
        folder's flow.cylc. Running jobs are not touched."""

    async def remove(self, *, name: str, ids: builtins.list[str]) -> WorkflowRemove:
        """Take task instances out of the run and forget their outputs. Running ones are killed."""

    async def runtime(self, *, name: str, id: str) -> WorkflowRuntime:
        """The settings with which a task instance would run now, and where each comes from."""

    async def set(
        self,
        *,
        name: str,
        ids: builtins.list[str],
        outputs: builtins.list[str] = ...,
        prerequisites: builtins.list[str] = ...,
    ) -> WorkflowSet:
        """Complete outputs of task instances without running them, so that what depends on them
        goes on. By default they count as succeeded, with their required outputs. Or satisfy
        their prerequisites."""

    async def show(self, *, name: str, ids: builtins.list[str] = ...) -> WorkflowShow:
        """Each prerequisite, trigger and output of task instances, and whether it is met. To
        learn in words why one does not run, use workflow.why."""

    async def source(self, *, name: str) -> WorkflowSource:
        """The arguments of the workflow.put that would store this workflow again, and the role
        that it runs with. flow.cylc text and files need the admin role."""

    async def state(
        self,
        *,
        name: str,
        point: str = ...,
        offset: str = ...,
        task: str = ...,
        limit: int = ...,
        cursor: str = ...,
    ) -> WorkflowState:
        """Only the states and completed outputs of a workflow's task instances. A job of any
        workflow may ask this."""

    async def stop(
        self,
        *,
        name: str,
        mode: Literal["clean", "now", "kill"] = ...,
        after: str = ...,
        at: str = ...,
    ) -> Workflow:
        """Stop a workflow's run. workflow.play goes on with it later."""

    async def tasks(
        self,
        *,
        name: str,
        state: Literal[
            "waiting",
            "submitted",
            "running",
            "succeeded",
            "failed",
            "submit-failed",
            "expired",
            "removed",
        ] = ...,
        point: str = ...,
        task: str = ...,
        newest_first: bool = ...,
        since: str = ...,
        search: str = ...,
        active: bool = ...,
        run: int = ...,
        limit: int = ...,
        cursor: str = ...,
    ) -> WorkflowTasks:
        """A run's task instances, finished ones too, by cycle point and name. One appears once
        something that it waits for has happened."""

    async def trigger(
        self,
        *,
        name: str,
        ids: builtins.list[str],
        downstream: bool = ...,
        dry_run: bool = ...,
        idempotency_key: str = ...,
    ) -> WorkflowTrigger:
        """Run task instances now, whatever they wait for: also failed or finished ones, also
        while paused. Several that depend on each other run in their order. A full queue makes
        one wait; a second trigger starts it even so."""

    async def validate(
        self,
        *,
        source: str = ...,
        definition: Mapping[str, Any] = ...,
        files: Sequence[Mapping[str, Any]] = ...,
        vars: Mapping[str, Any] = ...,
    ) -> WorkflowValidate:
        """Check a workflow without storing it. A fault is an error that gives its place and
        cause."""

    async def wait(self, *, name: str, timeout: float = ...) -> Workflow:
        """Wait until a workflow is no longer running: it has completed, stalled, stopped,
        aborted or been paused."""

    async def why(self, *, name: str, id: str = ...) -> WorkflowWhy:
        """Why a workflow, or one of its task instances, is not running, and the calls that would
        mend it."""
