"""What both clients share: their arguments, and `hub.job.get(...)` for `hub.call("job.get", ...)`."""

from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from tockwork.location import Folder, Location

Returned = TypeVar("Returned")


class Namespace(Generic[Returned]):
    """The tasks whose names begin alike, as methods."""

    def __init__(self, call: Callable[..., Returned], name: str) -> None:
        self._call = call
        self._name = name

    def __getattr__(self, verb: str) -> Callable[..., Returned]:
        if verb.startswith("_"):
            raise AttributeError(verb)
        return partial(self._call, f"{self._name}.{verb}")


class BaseClient(Generic[Returned]):
    call: Callable[..., Returned]

    def __init__(
        self,
        *,
        home: Folder | None = None,
        url: str | None = None,
        token: str | None = None,
        role: str | None = None,
        timeout: float | None = None,
    ) -> None:
        """`role` lowers the token's role. `timeout` is the most seconds to wait for an answer."""
        self.location = Location(home, url, token)
        self._role = role
        self._timeout = timeout

    def __getattr__(self, name: str) -> Namespace[Returned]:
        if name.startswith("_"):
            raise AttributeError(name)
        return Namespace(self.call, name)
