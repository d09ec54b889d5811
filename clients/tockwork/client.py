"""The blocking client."""

import time
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from tockwork import wire
from tockwork.base import BaseClient
from tockwork.location import PAUSE
from tockwork.stubs import Namespaces
from tockwork.wire import Result

if TYPE_CHECKING:
    from tockwork.connections import Connections


class Client(BaseClient[Result], Namespaces):
    """Calls a Hub's tasks. Threads may share one. It never sends a call twice."""

    def call(self, task: str, /, **args: Any) -> Result:
        body = wire.encode(task, args)
        search = self.location.seek()
        while (address := next(search)) is None:
            time.sleep(PAUSE)
        url, token = address
        status, answer = self._connections.post(url, task, body, wire.headers(token, self._role))
        return wire.decode(url, status, answer)

    def items(self, task: str, /, **args: Any) -> Iterator[Any]:
        """Each item of a task that lists. A page is fetched when it is needed."""
        while True:
            page = self.call(task, **args)
            yield from page["items"]
            if not page.get("next"):
                return
            args["cursor"] = page["next"]

    def close(self) -> None:
        self._connections.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def _connections(self) -> "Connections":
        from tockwork.connections import Connections  # http.client brings ssl, which is slow

        return Connections(self._timeout)
