"""The rows of the tables, in the order of their columns. tables.py says what those mean."""

from typing import Any, NamedTuple


class StoredPlan(NamedTuple):
    name: str
    description: str | None
    total: int
    author: str
    role: str
    updated: float
    document: Any = None  # a listing leaves it out


class RunRow(NamedTuple):
    id: int
    name: str | None
    state: str
    error: str | None
    atomic: bool
    total: int
    done: int
    calls: int
    characters: int
    author: str
    role: str
    started_by: str
    job: int | None
    ancestors: list[str | None]
    quiet: bool
    driver: str
    lease: float
    epoch: int
    turn: int
    created: float
    ended: float | None


class StepRow(NamedTuple):
    run: int
    number: int
    id: str | None
    task: str
    subject: str | None
    state: str | None
    error: str | None
    items_done: int
    items_total: int | None
    size: int
    begun: dict[str, Any] | None
    result: Any


class NewProposal(NamedTuple):
    proposer: str
    reason: str
    request: str
    document: dict[str, Any]
    digest: str
    created: float
    expires: float


class Proposal(NamedTuple):
    """Without its document, and with how it and its run stand."""

    id: int
    proposer: str
    reason: str
    request: str
    digest: str
    notice: int
    created: float
    expires: float
    decision: str | None
    decided: float | None
    decided_by: str | None
    run: int | None
    state: str  # its decision, or else pending or expired
    run_state: str | None
    run_error: str | None
