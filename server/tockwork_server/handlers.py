"""The three kinds of handler: one that reads, one that writes, and one that only answers."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from tockwork_server.advice import Action
from tockwork_server.jobs.model import Job, Outcome
from tockwork_server.parts import Parts
from tockwork_server.roles import Caller
from tockwork_server.store.transaction import Reader, Tx

Result = dict[str, Any]

BY_ITS_STARTER = "the end of the job that started it"  # who cancels a job, in `Work.cancel`


@dataclass(slots=True)
class Call:
    hub: Parts
    caller: Caller
    args: dict[str, Any]  # checked, with the schema's defaults
    given: dict[str, Any]  # as the caller sent them
    prepared: Any = None  # what the handler's `prepare` returned
    job: Job | None = None  # that makes the call, if the task runs as a job type


@dataclass(frozen=True)
class Progress:
    """How lasting work stands, for the `why` of its job."""

    actions: Sequence[Action]
    advice: str | None = None  # in place of the job's own
    finished: str | None = None  # what a retry of the job would repeat, such as "2 finished steps"
    job: int | None = None  # that it waits for or has stopped at, whose log has the output


@dataclass(frozen=True)
class Work:
    """How a job follows and ends the lasting work that a task starts. All get the task's result."""

    follow: Callable[[Parts, Result], Awaitable[Outcome]]
    cancel: Callable[[Parts, Tx, Result], object]
    progress: Callable[[Reader, Result], Progress | None] | None = None


@dataclass(frozen=True)
class Handler:
    task: str
    answer: Callable[[Call], Awaitable[Result]] | None = None
    read: Callable[[Reader, Call], Result] | None = None
    write: Callable[[Tx, Call], Result] | None = None
    vet: Callable[[Call], object] | None = None
    guard: Callable[[Reader, Call], object] | None = None
    look: Callable[[Reader, Call], Result | None] | None = None
    prepare: Callable[[Call], Awaitable[object]] | None = None
    finish: Callable[[Call, Result], Awaitable[Result]] | None = None
    work: Work | None = None
    write_all: Callable[[Tx, list[Call]], list[Result]] | None = None
    concurrent: bool = False


def answers(task: str) -> Callable[[Callable[[Call], Awaitable[Result]]], Handler]:
    """A coroutine that changes nothing, such as a wait."""
    return lambda answer: Handler(task, answer=answer)


def reads(task: str) -> Callable[[Callable[[Reader, Call], Result]], Handler]:
    """A function of one consistent view of the store."""
    return lambda read: Handler(task, read=read)


def writes(
    task: str,
    *,
    vet: Callable[[Call], object] | None = None,
    guard: Callable[[Reader, Call], object] | None = None,
    look: Callable[[Reader, Call], Result | None] | None = None,
    prepare: Callable[[Call], Awaitable[object]] | None = None,
    finish: Callable[[Call, Result], Awaitable[Result]] | None = None,
    work: Work | None = None,
    concurrent: bool = False,
) -> Callable[[Callable[[Tx, Call], Result]], Handler]:
    """A function that writes in a transaction which it is handed and does not commit.

    `vet` refuses, quickly and without I/O, what the schema cannot; it also runs when the call is
    only stored for later, as a job or a plan's step. `prepare` does slow work before the
    transaction. `finish` runs after the commit, to wait for something, and gives the final result.
    `guard` refuses a role that is too low for the stored thing that the call names. It runs before
    the write, and before the call is offered as an action.
    `look` answers a call that asks for no change, also on a standby, and else gives None.
    A `concurrent` one locks what it acts on: see `Store.write`.
    """
    return lambda write: Handler(
        task,
        write=partial(_guarded, guard, write) if guard else write,
        vet=vet,
        guard=guard,
        look=look,
        prepare=prepare,
        finish=finish,
        work=work,
        concurrent=concurrent,
    )


def _guarded(
    guard: Callable[[Reader, Call], object], write: Callable[[Tx, Call], Result], tx: Tx, call: Call
) -> Result:
    guard(tx, call)
    return write(tx, call)


def writes_together(
    task: str, *, vet: Callable[[Call], object], work: Work | None = None, concurrent: bool = True
) -> Callable[[Callable[[Tx, list[Call]], list[Result]]], Handler]:
    """Like `writes`, but the function gets all the calls that share a commit, or a plan's next few."""
    return lambda write_all: Handler(
        task,
        write=lambda tx, call: write_all(tx, [call])[0],
        write_all=write_all,
        vet=vet,
        work=work,
        concurrent=concurrent,
    )
