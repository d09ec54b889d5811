"""A Hub that runs in a thread of a command's own process."""

import asyncio
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial

from tockwork_server.http.app import serving
from tockwork_server.hub import Hub


@contextmanager
def in_thread(hub: Hub) -> Iterator[None]:
    ready: Future[None] = Future()
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    ask_to_stop = partial(runner.get_loop().call_soon_threadsafe, hub.shutdown.ask)

    def run() -> None:
        try:
            with runner:
                runner.run(_serve(hub, ready))
        except Exception as error:
            if ready.done():
                raise
            ready.set_exception(error)

    thread = threading.Thread(target=run, name="hub", daemon=True)
    thread.start()
    try:
        ready.result()
        yield
    finally:
        with suppress(RuntimeError):  # its loop is closed if it has stopped already
            ask_to_stop()
        thread.join()


async def _serve(hub: Hub, ready: Future[None]) -> None:
    async with serving(hub):
        ready.set_result(None)
        await hub.shutdown.asked.wait()
