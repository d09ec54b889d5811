"""What differs between the systems that a job's folder can be handed to."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tockwork_server.jobs.model import Job, Outcome
from tockwork_server.runners.spool.folder import State
from tockwork_server.runners.spool.program import Program

BACKGROUND = "background"  # the `setting` of a job that chooses no system


class Entry(NamedTuple):
    """A job as its system lists it."""

    id: str
    state: str  # in the system's own word, which only that system reads
    reason: str = ""
    is_over: bool = False
    is_ending: bool = False
    has_succeeded: bool = False


class System(ABC):
    name: str  # a job's `runner`
    setting: str  # what a user writes to choose it
    whereabouts: str  # of a job, in words, with {id}
    listing: str  # bash that lists the user's jobs
    is_batch: bool  # it queues jobs, serves all of a route's hosts, and may know why one ended
    id_variable: str | None = None  # in which a job finds its id, unless that is its process group

    def options(self, directives: Mapping[str, str], job_name: str | None = None) -> list[str]:
        """For `Program.options`. Raises Invalid for a directive that cannot be given."""
        return []

    def has_time_limit(self, options: Sequence[str]) -> bool:
        return False

    def is_reached_from_here(self) -> bool:
        """Whether this machine can submit to it, so that a job needs no host."""
        return False

    @abstractmethod
    def files(self, folder: str, job: Job, program: Program) -> dict[str, str]:
        """The texts of `submit`, `script` and any others."""

    @abstractmethod
    def entries(self, listed: str) -> dict[str, Entry]:
        """By the job's folder."""

    @abstractmethod
    def accepted_as(self, state: State) -> str | None:
        """The job's id, if the answer to its submission has that."""

    @abstractmethod
    def refusal(self, state: State) -> str:
        """Why a submission has ended without an id."""

    @abstractmethod
    def why_pending(self, id: str, entry: Entry | None, trouble: str | None) -> str:
        """`trouble` is why the last listing failed."""

    @abstractmethod
    def cancelling(self, unwanted: dict[str, Entry], unknown: Collection[tuple[str, Entry]]) -> str:
        """Bash that ends these jobs, and those of the unknown ones whose folders are gone."""

    @abstractmethod
    def outcome(self, id: str, state: State, entry: Entry | None, log: Path) -> Outcome:
        """Of a job that is over."""
