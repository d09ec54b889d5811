"""The client for asyncio."""

from collections.abc import AsyncIterator, Coroutine
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from tockwork import wire
from tockwork.base import BaseClient
from tockwork.location import PAUSE
from tockwork.stubs import AsyncNamespaces
from tockwork.wire import Result

if TYPE_CHECKING:
    from tockwork.async_connections import AsyncConnections


class AsyncClient(BaseClient[Coroutine[Any, Any, Result]], AsyncNamespaces):
    """Calls a Hub's tasks, many at once if need be. It never sends a call twice."""

    _more_headers: tuple[tuple[str, str], ...] = ()

    async def call(self, task: str, /, **args: Any) -> Result:
        import asyncio

        body = wire.encode(task, args)
        search = self.location.seek()
        while (address := next(search)) is None:
            await asyncio.sleep(PAUSE)
        url, token = address
        headers = wire.headers(token, self._role) | dict(self._more_headers)
        status, answer = await self._connections.post(url, task, body, headers)
        return wire.decode(url, status, answer)

    async def items(self, task: str, /, **args: Any) -> AsyncIterator[Any]:
        """Each item of a task that lists. A page is fetched when it is needed."""
        while True:
            page = await self.call(task, **args)
            for item in page["items"]:
                yield item
            if not page.get("next"):
                return
            args["cursor"] = page["next"]

    async def close(self) -> None:
        await self._connections.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    @cached_property
    def _connections(self) -> "AsyncConnections":
        from tockwork.async_connections import AsyncConnections  # asyncio and ssl are slow

        return AsyncConnections(self._timeout)
