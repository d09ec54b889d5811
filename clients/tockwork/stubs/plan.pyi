"""plan.* as methods.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from tockwork.results.plan import (
    PlanChanges,
    PlanCheck,
    PlanHistory,
    PlanList,
    PlanOwner,
    PlanProposals,
    PlanPropose,
    PlanPut,
    PlanReview,
    PlanRun,
    PlanSource,
    Proposal,
    StoredPlan,
)

class Tasks:
    def apply(
        self,
        *,
        plan: Mapping[str, Any] | Sequence[Any],
        vars: Mapping[str, Any] = ...,
        take_over: bool = ...,
        allow_shrink: bool = ...,
    ) -> PlanChanges:
        """Make the Hub match a named plan of puts, all or nothing. An option that is left out
        gets its default, and what the plan stored before and no longer names is removed.
        plan.diff says first what would change."""

    def approve(self, *, id: int, digest: str = ...) -> Proposal:
        """Run a proposal once, with an admin's rights. Only a person can: never a chat, a job or
        a plan."""

    def cancel(self, *, id: int) -> PlanRun:
        """Stop a run before its next step. What its steps have done stays, and the jobs that it
        submitted go on."""

    def check(
        self,
        *,
        plan: Mapping[str, Any] | Sequence[Any] = ...,
        name: str = ...,
        vars: Mapping[str, Any] = ...,
        wait: float = ...,
    ) -> PlanCheck:
        """List every fault of a plan, and say what each step would create, change or leave
        alone. Nothing is changed."""

    def delete(self, *, name: str) -> StoredPlan:
        """Delete a stored plan. Its runs are kept, and those under way go on."""

    def diff(
        self,
        *,
        plan: Mapping[str, Any] | Sequence[Any],
        vars: Mapping[str, Any] = ...,
        take_over: bool = ...,
        allow_shrink: bool = ...,
    ) -> PlanChanges:
        """Say which fields plan.apply would change, with their old and new values. Nothing is
        changed."""

    def get(self, *, id: int, step: int = ..., limit: int = ..., cursor: str = ...) -> PlanRun:
        """Show a run of a plan, with each step's result."""

    def history(
        self,
        *,
        name: str = ...,
        state: Literal["running", "succeeded", "failed", "cancelled"] = ...,
        job: int = ...,
        limit: int = ...,
        cursor: str = ...,
    ) -> PlanHistory:
        """List the runs of plans, newest first."""

    def list(self, *, limit: int = ..., cursor: str = ...) -> PlanList:
        """List the stored plans."""

    def owner(
        self, *, kind: Literal["schedule", "queue", "plan", "workflow"], name: str
    ) -> PlanOwner:
        """Say which applied file owns a stored thing. The next apply of that file takes back any
        other edit."""

    def proposals(
        self,
        *,
        id: int = ...,
        state: Literal["pending", "approved", "rejected", "expired"] = ...,
        limit: int = ...,
        cursor: str = ...,
    ) -> PlanProposals:
        """Say how proposals stand, newest first: whether each was approved, and how its run
        went."""

    def propose(self, *, plan: Mapping[str, Any] | Sequence[Any], reason: str) -> PlanPropose:
        """Ask the owner to approve calls that your role forbids, such as scheduling a shell
        script or an http check. Nothing runs until the user has typed `tockwork approve ID`
        in a terminal: tell them so. plan.proposals says how it stands."""

    def put(self, *, name: str, plan: Mapping[str, Any] | Sequence[Any]) -> PlanPut:
        """Store a plan under a name, or replace the one that has it. A schedule runs it with the
        command plan.run and the args {'name': NAME}."""

    def reject(self, *, id: int) -> Proposal:
        """Turn a proposal down. Only a person can: never a chat, a job or a plan."""

    def resume(self, *, id: int, wait: float = ..., idempotency_key: str = ...) -> PlanRun:
        """Go on with a failed or cancelled run, from the step that stopped it. The steps before
        it are not run again. If it stopped at a job that failed, retry that job first."""

    def review(self, *, id: int) -> PlanReview:
        """Show a proposal to whoever decides on it: exactly what would run, and what that would
        replace."""

    def run(
        self,
        *,
        plan: Mapping[str, Any] | Sequence[Any] = ...,
        name: str = ...,
        vars: Mapping[str, Any] = ...,
        wait: float = ...,
        idempotency_key: str = ...,
    ) -> PlanRun:
        """Run several tasks in order, as one plan. It is checked first, stops at the first
        failure, and goes on after a restart of the Hub."""

    def source(self, *, name: str) -> PlanSource:
        """Show the steps of a stored plan, as the arguments of the plan.put that stores it. One
        that holds scripts or variables needs the role that stored it."""

    def wait(
        self, *, id: int, timeout: float = ..., limit: int = ..., cursor: str = ...
    ) -> PlanRun:
        """Wait until a run of a plan has ended, and show it."""
