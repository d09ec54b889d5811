"""tockwork as its users call it: over HTTP, with the client that finds the Hub by its folder."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.queues.driver import Queue, Trial, main
from tockwork import AsyncClient


@asynccontextmanager
async def connect(trial: Trial) -> AsyncIterator[Queue]:
    async with AsyncClient(home=Path(trial.store)) as hub:

        async def is_busy() -> bool:
            for state in ("queued", "running"):
                if (await hub.call("job.list", state=state, limit=1))["items"]:
                    return True
            return False

        async def succeeded() -> int:
            count = 0
            async for job in hub.items("job.list", limit=1000):
                if job["id"] <= before:
                    break
                count += job["state"] == "succeeded"
            return count

        newest = (await hub.call("job.list", limit=1))["items"]
        before = newest[0]["id"] if newest else 0
        yield Queue(
            lambda args: hub.call("job.submit", command="job", args=args),
            is_busy,
            succeeded,
            lambda count: hub.call("job.submit_many", jobs=[{"command": "job"}] * count),
        )


if __name__ == "__main__":
    main(connect)
