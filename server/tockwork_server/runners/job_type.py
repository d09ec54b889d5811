"""What a job's `command` names."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tockwork_schemas import Schema
from tockwork_server.errors import Refusal
from tockwork_server.jobs.fairness import Needs
from tockwork_server.jobs.model import End, Job, Outcome
from tockwork_server.roles import Caller
from tockwork_server.runners.attempt import Attempt
from tockwork_server.validation import Checker

Resume = Callable[[], Awaitable[list[End] | None]]  # a runner's, bound to the attempts


class InBatches(ABC):
    """Runs several short jobs in turn, in one slot."""

    size = 1  # how many it now takes at once

    @abstractmethod
    async def start(self, attempts: Sequence[Attempt]) -> list[End]:
        """The ends of all, or of all but one that is slow, on which it sets `follow`."""


@dataclass(frozen=True)
class JobType:
    """`run` is cancelled when the Hub stops, and called again with a resumed attempt afterwards."""

    name: str
    description: str
    run: Callable[[Attempt], Awaitable[Outcome]] | InBatches
    args: Schema | None = None  # None takes any
    signature: Schema | None = None  # in place of `args`, as it was last read from a function
    role: str = "operate"
    free_texts: tuple[str, ...] = ()  # the arguments for which it needs admin, if no role was set
    kind: str = "built-in"
    vet: Callable[[Caller, dict[str, Any]], object] | None = None  # beyond the schema
    code: tuple[str, ...] = ()  # the arguments that are run as code
    holds_slot: bool = True
    runner: str | None = None  # the name of the `Runner` that it hands its work to
    begins_later: bool = False  # the work starts some time after the claim, with `Jobs.begin`
    listen: Callable[[Attempt], Coroutine[Any, Any, None]] | None = None  # runs beside an attempt
    # Wraps the resuming of work that its runner finds again, for which `run` is not called.
    rejoin: Callable[[Attempt, Resume], Awaitable[list[End] | None]] | None = None
    internal: bool = False  # only a namespace submits it
    last_word: Callable[[Job], Outcome | None] | None = None  # asked before it is lost
    calls_as: Callable[[Job], Caller] | None = None  # with its key; else as its author

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self.args or self.signature or {})

    @property
    def needs(self) -> Needs:
        batch = self.run.size if isinstance(self.run, InBatches) else 1
        return Needs(self.holds_slot, batch, self.begins_later, self.runner)

    @property
    def how_to_open(self) -> str:
        """For a type that has `free_texts`."""
        return (
            f"The job type {self.name!r} hands free text to a program, in "
            f"{', '.join(self.free_texts)}. If any text is safe there, the owner can open it to "
            f'operators: write role = "operate" under [job_types."{self.name}"] in tockwork.toml.'
        )

    def require_role(self, caller: Caller, field: str = "command") -> None:
        if not caller.may(self.role):
            what = f"The job type {self.name!r}"
            caller.require(
                self.role,
                f"{self.how_to_open} Until then it" if self.free_texts else what,
                field=field,
            )

    def admit(self, author: Caller, args: dict[str, Any]) -> dict[str, Any]:
        """Check the author's role and the arguments, and return these with their defaults."""
        admitted = self.admit_at_start(author, args)
        if self.signature:
            self._checker.check(args, within="args")
        return admitted

    def admit_at_start(self, author: Caller, args: dict[str, Any]) -> dict[str, Any]:
        """A function may have been deployed anew, and is then the judge of its own signature."""
        self.require_role(author)
        if self.args:
            self._checker.check(args, within="args")
        if self.vet:
            try:
                self.vet(author, args)
            except Refusal as refusal:
                refusal.field = f"args.{refusal.field}" if refusal.field else "args"
                raise
        return self._checker.with_defaults(args) if self.args else args

    async def start(self, attempts: Sequence[Attempt]) -> list[End]:
        if isinstance(self.run, InBatches):
            return await self.run.start(attempts)
        if attempts[0].job.batch:  # the type was changed since the claim
            return [End(each.job, None) for each in attempts]
        return [End(attempts[0].job, await self.run(attempts[0]))]
