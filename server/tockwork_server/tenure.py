"""How long a Hub lasts, and all that follows from it. `hub.py` chooses one of the two."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from tockwork_server.errors import Conflict

T = TypeVar("T")

# Why work that a Hub leaves alone does not go on, and what mends that.
LEFT_ALONE = "The Hub that runs now lasts for one command, and takes up only that command's work."
HOW_TO_START = "Start one that stays, with the command 'tockwork serve'."


class Tenure:
    """The usual one: the Hub stays until it is stopped, and takes up all the work that it finds."""

    shares_work = True  # with other nodes, and so it may also fire and be the master
    stands_by = True  # while another Hub has its base folder
    end_is_news = True  # the standby that takes over from it posts a notice
    use_of_folder = "writes and fires"

    floor = 0  # it leaves the jobs up to this id alone, unless one is cancelled
    pinned_to: str | None = None  # the node for which its jobs wait, whichever they ask for

    def __init__(self) -> None:
        self._adopted: set[int] = set()

    def begin(self, last_job: int, own_node: str | None) -> None:
        """Called before the node joins. `own_node` is how a job would ask for it."""

    def require_room_beside(self, name: str, url: str | None) -> None:
        """Refuse to start, if it cannot while this other node is up."""

    def to_run(self, services: Sequence[T], duties: Sequence[T]) -> Sequence[T]:
        return (*services, *duties)

    def takes_up_from(self, started: float) -> float:
        return 0

    def owns(self, *, by_id: bool, by_name: bool) -> bool:
        """Whether work is its own, given that it matches the node's id, or its name."""
        return by_name

    def leaves_alone(self, job: int) -> bool:
        return job <= self.floor and job not in self._adopted

    def adopt(self, jobs: Iterable[int]) -> None:
        self._adopted.update(jobs)


class Temporary(Tenure):
    """The Hub lasts for one command, and takes up only the work that the command starts."""

    shares_work = stands_by = end_is_news = False
    use_of_folder = "has it for the length of one command"

    def begin(self, last_job: int, own_node: str | None) -> None:
        self.floor, self.pinned_to = last_job, own_node  # lest a node that joins take its jobs

    def require_room_beside(self, name: str, url: str | None) -> None:
        raise Conflict(
            f"The node {name!r} is serving this database, at {url}. "
            "Call it, with TOCKWORK_URL and TOCKWORK_TOKEN."
        )

    def to_run(self, services: Sequence[T], duties: Sequence[T]) -> Sequence[T]:
        return services

    def takes_up_from(self, started: float) -> float:
        return started

    def owns(self, *, by_id: bool, by_name: bool) -> bool:
        return by_id  # which is new at each start


def as_flag(tenure: Tenure) -> bool:
    """`transient`, as a node's row and a base folder's address have it."""
    return isinstance(tenure, Temporary)


def of_flag(transient: bool) -> type[Tenure]:
    return Temporary if transient else Tenure
