"""What a job's `command` names."""

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tockwork_schemas import Schema
from tockwork_server.errors import Refusal
from tockwork_server.jobs.attempt import Attempt
from tockwork_server.jobs.model import Job, Outcome
from tockwork_server.roles import Caller
from tockwork_server.validation import Checker

if TYPE_CHECKING:
    from tockwork_server.hub import Hub

Runner = Callable[[Attempt], Awaitable[Outcome]]


@dataclass(frozen=True)
class JobType:
    """`run` is cancelled when the Hub stops, and called again with a resumed attempt afterwards."""

    name: str
    description: str
    run: Runner
    args: Schema | None = None  # None takes any
    role: str = "operate"
    kind: str = "built-in"
    vet: Callable[["Hub", Caller, dict[str, Any]], object] | None = None  # beyond the schema
    code: tuple[str, ...] = ()  # the arguments that are run as code
    holds_slot: bool = True
    begins_later: bool = False  # than its claim; its runner says when, with `lifecycle.begin`
    listen: Callable[[Attempt], Coroutine[Any, Any, None]] | None = None  # while it is in Slurm
    awaited_at_stop: bool = False  # a graceful stop gives it time to end
    internal: bool = False  # only a namespace submits it
    last_word: Callable[["Hub", Job], Outcome | None] | None = None  # asked before it is lost

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self.args or {})

    def admit(self, hub: "Hub", author: Caller, args: dict[str, Any]) -> dict[str, Any]:
        """Check the author's role and the arguments, and return these with their defaults."""
        author.require(self.role, f"The job type {self.name!r}", field="command")
        if self.args:
            self._checker.check(args, within="args")
        if self.vet:
            try:
                self.vet(hub, author, args)
            except Refusal as refusal:
                refusal.field = f"args.{refusal.field}" if refusal.field else "args"
                raise
        return self._checker.with_defaults(args)
