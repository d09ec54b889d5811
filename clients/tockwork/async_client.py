"""The client for asyncio."""

from collections.abc import AsyncIterator, Coroutine
from io import BytesIO
from typing import TYPE_CHECKING, Any, Self

from tockwork import wire
from tockwork.base import BaseClient
from tockwork.location import PAUSE
from tockwork.stubs import AsyncNamespaces
from tockwork.wire import Result

if TYPE_CHECKING:
    import aiohttp


class AsyncClient(BaseClient[Coroutine[Any, Any, Result]], AsyncNamespaces):
    """Calls a Hub's tasks, many at once if need be. It never sends a call twice."""

    _session: "aiohttp.ClientSession | None" = None
    _more_headers: tuple[tuple[str, str], ...] = ()

    async def call(self, task: str, /, **args: Any) -> Result:
        import asyncio

        import aiohttp

        data = wire.encode(task, args)
        body = BytesIO(data) if len(data) > 2**20 else data  # aiohttp warns of more as plain bytes
        search = self.location.seek()
        while (address := next(search)) is None:
            await asyncio.sleep(PAUSE)
        url, token = address
        headers = wire.headers(token, self._role) | dict(self._more_headers)
        try:
            async with self._http().post(
                f"{url}/task", data=body, headers=headers, allow_redirects=False
            ) as response:
                answer = await response.read()
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise wire.unreachable(url, error) from error
        except (aiohttp.ClientError, TimeoutError) as error:
            raise await asyncio.to_thread(wire.broken_off, url, task, error) from error
        return wire.decode(url, response.status, answer)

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
        session, self._session = self._session, None
        if session is not None:
            await session.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def _http(self) -> "aiohttp.ClientSession":
        import ssl

        import aiohttp

        if self._session is None:
            # aiohttp's own context has the certificates that were trusted when it was imported.
            is_https = (self.location.url or "").startswith("https:")
            trust = ssl.create_default_context() if is_https else True
            self._session = aiohttp.ClientSession(
                # With a limit, long waits would hold up the call that ends them.
                connector=aiohttp.TCPConnector(
                    limit=0, ssl=trust, keepalive_timeout=wire.IDLE_SECONDS
                ),
                timeout=aiohttp.ClientTimeout(
                    sock_connect=wire.CONNECT_SECONDS, sock_read=self._timeout
                ),
            )
        return self._session
